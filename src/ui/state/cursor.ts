/** The selected item of a list, and which items are visible. */

export interface Movable {
  move(by: number): void;
  /** Moves by a number of screens, which may be a fraction. */
  turn(pages: number): void;
  toEnd(direction: 1 | -1): void;
}

export class Cursor implements Movable {
  index = 0;
  top = 0;
  /** How many items were visible when the list was last drawn. */
  shown = 1;

  constructor(private readonly count: () => number) {}

  /** Selects an item, or the first one if `index` is the -1 of a failed search. */
  select(index: number): void {
    this.index = Math.max(index, 0);
  }

  move(by: number): void {
    this.index = Math.max(Math.min(this.index + by, this.count() - 1), 0);
  }

  turn(pages: number): void {
    const by = Math.sign(pages) * Math.max(Math.floor(Math.abs(pages) * this.shown), 1);
    this.top = Math.max(this.top + by, 0);
    this.move(by);
  }

  toEnd(direction: 1 | -1): void {
    this.move(direction * this.count());
  }

  /** Scrolls as little as needed to show the selected item and fill the height. The last item returned may be cut. */
  visible(height: number, heightOf: (index: number) => number = () => 1): number[] {
    const count = this.count();
    this.move(0);
    if (count === 0) return [];
    const topFor = (last: number): number => {
      let top = last;
      for (let used = heightOf(last); top > 0 && used + heightOf(top - 1) <= height; ) used += heightOf(--top);
      return top;
    };
    this.top = Math.max(Math.min(this.top, this.index), topFor(this.index));
    if (count - this.top <= height) this.top = Math.min(this.top, topFor(count - 1));
    const indexes: number[] = [];
    let used = 0;
    for (let i = this.top; i < count && used < height; used += heightOf(i++)) indexes.push(i);
    this.shown = Math.max(indexes.length - (used > height ? 1 : 0), 1);
    return indexes;
  }
}

/** The scroll position of a text that has no selected line. */
export class Scroll implements Movable {
  private top = 0;
  private height = 1;

  move(by: number): void {
    this.top = Math.max(this.top + by, 0);
  }

  turn(pages: number): void {
    this.move(Math.round(pages * Math.max(this.height - 1, 1)));
  }

  toEnd(direction: 1 | -1): void {
    this.top = direction === 1 ? Number.MAX_SAFE_INTEGER : 0;
  }

  visible<Line>(lines: readonly Line[], height: number): { lines: Line[]; below: number } {
    this.height = height;
    this.top = Math.max(Math.min(this.top, lines.length - height), 0);
    return { lines: lines.slice(this.top, this.top + height), below: Math.max(lines.length - this.top - height, 0) };
  }
}
