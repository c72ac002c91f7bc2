/** A set of event ids, as bits. A writer's sequence numbers are dense, so a million ids take little memory. */

import type { EventId } from './events.js';

const PAGE_BITS = 1024;

export class IdSet {
  size = 0;
  private readonly writers = new Map<number, Map<number, Uint8Array>>();

  constructor(ids: Iterable<EventId> = []) {
    for (const [writer, sequence] of ids) this.add(writer, sequence);
  }

  has(writer: number, sequence: number): boolean {
    const page = this.writers.get(writer)?.get(Math.floor(sequence / PAGE_BITS));
    const bit = sequence % PAGE_BITS;
    return page !== undefined && (page[bit >> 3] & (1 << (bit & 7))) !== 0;
  }

  add(writer: number, sequence: number): void {
    if (this.has(writer, sequence)) return;
    const pages = this.writers.get(writer) ?? new Map<number, Uint8Array>();
    const number = Math.floor(sequence / PAGE_BITS);
    const page = pages.get(number) ?? new Uint8Array(PAGE_BITS / 8);
    this.writers.set(writer, pages.set(number, page));
    const bit = sequence % PAGE_BITS;
    page[bit >> 3] |= 1 << (bit & 7);
    this.size++;
  }

  *[Symbol.iterator](): Generator<EventId> {
    for (const [writer, pages] of this.writers) {
      for (const number of pages.keys()) {
        for (let sequence = number * PAGE_BITS; sequence < (number + 1) * PAGE_BITS; sequence++)
          if (this.has(writer, sequence)) yield [writer, sequence];
      }
    }
  }
}
