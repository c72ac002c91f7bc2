/**
 * A term's event numbers, as Rice-coded gaps with runs. Logs have both extremes: a key that is in every event of a
 * file costs a few bytes, and scattered values come within a bit of their entropy.
 *
 * Bits are packed lowest first. Gaps come in groups of up to 32, each group after its own 5-bit width k. A gap counts
 * the events passed over: `gap >> k` zero bits, a one, then its low k bits. A gap of zero stands for a run of
 * consecutive events, whose length follows: n zero bits, a one, then the n bits below its highest.
 */

import type { ByteWriter } from '../base/bytes.js';
import { addEvent, addRange, type EventSet } from './event-set.js';

const GROUP_SIZE = 32;
const LONG_RUN = 32;
const WIDTH_BITS = 5;
/** With the 7 bits that may be pending, this many still fit an int32. */
const MAX_PUT_BITS = 24;
/** A group's zero bits add up to less than 3 a gap; widths and run lengths have at most 24 bits. */
const MAX_GROUP_BYTES = GROUP_SIZE * 12;

const gaps = new Int32Array(GROUP_SIZE);
const runs = new Int32Array(GROUP_SIZE);

/** Writes lists of postings one after another, each from a new byte. */
export class PostingsWriter {
  private view: DataView = new DataView(new ArrayBuffer(0));
  /** The bits of the last byte, which is not full yet. */
  private pending = 0;
  private pendingBits = 0;

  constructor(private readonly out: ByteWriter) {}

  /** Writes `events[from..to)`, which rise. */
  write(events: Uint32Array, from: number, to: number): void {
    let expected = 0;
    for (let next = from; next < to; ) {
      let count = 0;
      let sum = 0;
      for (; count < GROUP_SIZE && next < to; count++) {
        const gap = (events[next] - expected) | 0;
        const run = gap === 0 ? runLength(events, next, to) : 1;
        gaps[count] = gap;
        runs[count] = run;
        sum += gap;
        next += run;
        expected += gap + run;
      }
      this.writeGroup(count, 31 - Math.clz32((sum / count) | 1));
    }
    if (this.pendingBits > 0) this.out.length++;
    this.pending = this.pendingBits = 0;
  }

  private writeGroup(count: number, width: number): void {
    const { out } = this;
    out.reserve(MAX_GROUP_BYTES);
    if (this.view.byteLength !== out.bytes.length) this.view = new DataView(out.bytes.buffer);
    this.put(width, WIDTH_BITS);
    for (let i = 0; i < count; i++) {
      this.putCode(gaps[i] >>> width, gaps[i], width);
      if (gaps[i] !== 0) continue;
      const runBits = 31 - Math.clz32(runs[i]);
      this.putCode(runBits, runs[i], runBits);
    }
  }

  /** `zeros` zero bits, a one, then the low `bits` of `value`. */
  private putCode(zeros: number, value: number, bits: number): void {
    const low = value & ((1 << bits) - 1);
    if (zeros + 1 + bits <= MAX_PUT_BITS) this.put(((low << 1) | 1) << zeros, zeros + 1 + bits);
    else this.putLongCode(zeros, low, bits);
  }

  private putLongCode(zeros: number, low: number, bits: number): void {
    for (let left = zeros; left > 0; left -= MAX_PUT_BITS) this.put(0, Math.min(left, MAX_PUT_BITS));
    this.put(1, 1);
    this.put(low, bits);
  }

  /** Stores four bytes however many are full, which spares a branch that could not be predicted. */
  private put(value: number, bits: number): void {
    const word = this.pending | (value << this.pendingBits);
    const wordBits = this.pendingBits + bits;
    this.view.setInt32(this.out.length, word, true);
    this.out.length += wordBits >> 3;
    this.pending = word >> (wordBits & 24);
    this.pendingBits = wordBits & 7;
  }
}

/** How many events from `from` on are consecutive. Events rise, so the two ends of a stretch vouch for all of it. */
function runLength(events: Uint32Array, from: number, to: number): number {
  let last = from;
  while (last + LONG_RUN < to && events[last + LONG_RUN] === events[last] + LONG_RUN) last += LONG_RUN;
  while (last + 1 < to && events[last + 1] === events[last] + 1) last++;
  return last + 1 - from;
}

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

  /** Counts zero bits, and passes the one after them. */
  takeZeros(): number {
    for (let zeros = 0; this.position < this.bytes.length * 8; zeros += MAX_PUT_BITS) {
      const word = this.peek() & 0xffffff;
      const low = 31 - Math.clz32(word & -word);
      this.position += word === 0 ? MAX_PUT_BITS : low + 1;
      if (word !== 0) return zeros + low;
    }
    throw new RangeError('Postings end in the middle of a number.');
  }
}

/** Adds the `count` events whose postings are at `start`. */
export function readPostings(bytes: Uint8Array, start: number, count: number, into: EventSet): void {
  const reader = new BitReader(bytes, start);
  let event = 0;
  let width = 0;
  for (let left = count, gapsRead = 0; left > 0; gapsRead++) {
    if (gapsRead % GROUP_SIZE === 0) width = reader.take(WIDTH_BITS);
    const gap = (reader.takeZeros() << width) | reader.take(width);
    if (gap > 0) {
      addEvent(into, event + gap);
      event += gap + 1;
      left--;
    } else {
      const runBits = reader.takeZeros();
      const run = (1 << runBits) | reader.take(runBits);
      addRange(into, event, event + run);
      event += run;
      left -= run;
    }
  }
}
