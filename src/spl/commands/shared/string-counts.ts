/**
 * A hash table that counts strings, held in typed arrays. A `Map` is slower: hashing a substring of an event calls into
 * V8's runtime, each look-up misses the cache several times, and cloning it for a thread costs as much as filling it.
 */

import type { ReducerContext } from '../../stats/reducer.js';

/** Key `i` is `text[ends[i]..ends[i + 1])`. */
export interface StringCountsState {
  readonly size: number;
  readonly text: Uint16Array;
  readonly ends: Int32Array;
  readonly counts: Float64Array;
}

/** The overhead of one key, including the spare capacity that doubling leaves. */
const BYTES_PER_KEY = 56;

export class StringCounts implements StringCountsState {
  size = 0;
  text: Uint16Array = new Uint16Array(1024);
  ends: Int32Array = new Int32Array(65);
  counts: Float64Array = new Float64Array(64);
  /** The hash table, with open addressing. A slot is two numbers: a key's hash, and its index plus 1. */
  private slots = new Int32Array(256);
  /** A random seed, so that nobody can craft a log whose values collide. */
  private readonly seed = (Math.random() * 2 ** 30) | 0;

  constructor(private readonly memory: ReducerContext['memory']) {}

  add(key: string, times = 1): void {
    const start = this.reserve(key.length);
    const { text } = this;
    for (let i = 0; i < key.length; i++) text[start + i] = key.charCodeAt(i);
    this.countLast(start, key.length, times);
  }

  state(): StringCountsState {
    const { size } = this;
    const text = this.text.slice(0, this.ends[size]);
    return { size, text, ends: this.ends.slice(0, size + 1), counts: this.counts.slice(0, size) };
  }

  merge({ size, text, ends, counts }: StringCountsState): void {
    for (let i = 0; i < size; i++) {
      const length = ends[i + 1] - ends[i];
      const start = this.reserve(length);
      for (let at = 0; at < length; at++) this.text[start + at] = text[ends[i] + at];
      this.countLast(start, length, counts[i]);
    }
  }

  keyAt(i: number): string {
    return Buffer.from(this.text.buffer).toString('utf16le', this.ends[i] * 2, this.ends[i + 1] * 2);
  }

  private reserve(length: number): number {
    const start = this.ends[this.size];
    if (start + length > this.text.length) this.text = grown(this.text, new Uint16Array((start + length) * 2));
    return start;
  }

  /** Counts the key that was just written after the stored keys. If it is new, it stays there. */
  private countLast(start: number, length: number, count: number): void {
    const { text, slots, ends } = this;
    let hash = this.seed;
    for (let i = 0; i < length; i++) hash = Math.imul(((hash << 5) | (hash >>> 27)) ^ text[start + i], 0x9e3779b1);
    let slot = firstSlot(hash, slots);
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & (slots.length - 1)) {
      const known = slots[slot + 1] - 1;
      if (slots[slot] !== hash || ends[known + 1] - ends[known] !== length) continue;
      let same = 0;
      for (const from = ends[known]; same < length && text[from + same] === text[start + same]; ) same++;
      if (same < length) continue;
      this.counts[known] += count;
      return;
    }
    this.memory.add(BYTES_PER_KEY + length * 3);
    this.counts[this.size++] = count;
    ends[this.size] = start + length;
    slots[slot] = hash;
    slots[slot + 1] = this.size;
    if (this.size === this.counts.length) this.grow();
  }

  private grow(): void {
    this.counts = grown(this.counts, new Float64Array(this.size * 2));
    this.ends = grown(this.ends, new Int32Array(this.size * 2 + 1));
    const old = this.slots;
    const slots = new Int32Array(old.length * 2);
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = firstSlot(old[from], slots);
      while (slots[slot + 1] !== 0) slot = (slot + 2) & (slots.length - 1);
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.slots = slots;
  }
}

/** Picks a slot from the hash's highest bits, which are the best mixed. */
function firstSlot(hash: number, slots: Int32Array): number {
  return (hash >>> (Math.clz32(slots.length) + 1)) & ~1;
}

function grown<Numbers extends Uint16Array | Int32Array | Float64Array>(old: Numbers, larger: Numbers): Numbers {
  larger.set(old);
  return larger;
}
