/**
 * A term's event numbers, as Rice-coded gaps with runs. Logs have both extremes: a key that is in every event of a
 * file costs a few bytes, and scattered values come within a bit of their entropy.
 *
 * Bits are packed lowest first. The first event is a 5-bit size and then that many bits. The others follow in groups
 * of 32, or fewer at the end, each group after its own 5-bit width k. A gap counts the events passed over: `gap >> k`
 * zero bits, a one, then its low k bits.
 *
 * With a width of 31 the group is runs of consecutive events instead, until they come to 32 events or more. A run is
 * its gap plus one, and its length, each as n zero bits, a one, then the n bits below its highest.
 * `kernel/postings.ts` writes them.
 */

import { addEvent, addRange, type EventSet } from './event-set.js';
import { GROUP_SIZE, RUNS, WIDTH_BITS } from './layout.js';

/** As many as one peek is sure to give. */
const PEEK_BITS = 24;

class BitReader {
  private position: number;

  constructor(
    private readonly bytes: Uint8Array,
    start: number,
  ) {
    this.position = start * 8;
  }

  /** The next 25 bits or more. */
  private peek(): number {
    const { bytes } = this;
    const at = this.position >>> 3;
    let word = 0;
    if (at + 4 <= bytes.length) word = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    else for (let i = at; i < bytes.length; i++) word |= bytes[i] << ((i - at) * 8);
    return word >> (this.position & 7);
  }

  take(bits: number): number {
    const value = this.peek() & ((1 << bits) - 1);
    this.position += bits;
    return value;
  }

  takeGamma(): number {
    const bits = this.takeZeros();
    return (1 << bits) | this.take(bits);
  }

  /** Counts zero bits, and passes the one after them. */
  takeZeros(): number {
    for (let zeros = 0; this.position < this.bytes.length * 8; zeros += PEEK_BITS) {
      const word = this.peek() & 0xffffff;
      const low = 31 - Math.clz32(word & -word);
      this.position += word === 0 ? PEEK_BITS : low + 1;
      if (word !== 0) return zeros + low;
    }
    throw new RangeError('Postings end in the middle of a number.');
  }
}

/** Adds the `count` events whose postings are at `start`. */
export function readPostings(bytes: Uint8Array, start: number, count: number, into: EventSet): void {
  const reader = new BitReader(bytes, start);
  let event = reader.take(reader.take(WIDTH_BITS));
  addEvent(into, event++);
  for (let left = count - 1; left > 0; ) {
    const width = reader.take(WIDTH_BITS);
    for (const stop = Math.max(left - GROUP_SIZE, 0); left > stop; ) {
      if (width === RUNS) {
        event += reader.takeGamma() - 1;
        const run = reader.takeGamma();
        addRange(into, event, event + run);
        event += run;
        left -= run;
      } else {
        event += (reader.takeZeros() << width) | reader.take(width);
        addEvent(into, event++);
        left--;
      }
    }
  }
}
