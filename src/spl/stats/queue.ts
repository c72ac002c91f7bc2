/** A first-in, first-out queue. `Array.prototype.shift` would move every item of a long array. */
export class Queue<T> {
  private items: T[] = [];
  private start = 0;

  get length(): number {
    return this.items.length - this.start;
  }

  get first(): T | undefined {
    return this.items[this.start];
  }

  toArray(): T[] {
    return this.items.slice(this.start);
  }

  push(item: T): void {
    this.items.push(item);
  }

  /** Removes and returns the oldest item. The queue must not be empty. */
  shift(): T {
    const item = this.items[this.start++];
    if (this.start * 2 >= this.items.length) {
      this.items = this.items.slice(this.start);
      this.start = 0;
    }
    return item;
  }
}
