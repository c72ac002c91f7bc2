/** A list that stays sorted as items are added and removed. It is stored in blocks, so a change moves few items. */

const MAX_BLOCK_ITEMS = 2048;

export class SortedList<T> {
  size = 0;
  private readonly blocks: T[][] = [[]];

  constructor(private readonly compare: (a: T, b: T) => number) {}

  add(item: T): void {
    const at = this.blockFor(item);
    const block = this.blocks[at];
    block.splice(this.indexIn(block, item), 0, item);
    if (block.length > MAX_BLOCK_ITEMS) this.blocks.splice(at + 1, 0, block.splice(MAX_BLOCK_ITEMS / 2));
    this.size++;
  }

  /** Removes one item that compares equal to this one. There must be such an item. */
  remove(item: T): void {
    const at = this.blockFor(item);
    const block = this.blocks[at];
    block.splice(this.indexIn(block, item), 1);
    if (block.length === 0 && this.blocks.length > 1) this.blocks.splice(at, 1);
    this.size--;
  }

  at(index: number): T {
    let [block, left] = [0, index];
    while (left >= this.blocks[block].length) left -= this.blocks[block++].length;
    return this.blocks[block][left];
  }

  toArray(): T[] {
    // `flat` is many times slower.
    return ([] as T[]).concat(...this.blocks);
  }

  private blockFor(item: T): number {
    return firstNotBelow(this.blocks.length - 1, (i) => this.compare(this.blocks[i].at(-1) as T, item));
  }

  private indexIn(block: readonly T[], item: T): number {
    return firstNotBelow(block.length, (i) => this.compare(block[i], item));
  }
}

/** Binary search: the first index at which `orderAt` is not negative, or `count` if there is none. */
export function firstNotBelow(count: number, orderAt: (index: number) => number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (orderAt(middle) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
