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
/** Keys wait, to be counted this many at a time. */
const BATCH = 64;
const MAX_WAITING_TEXT = 16 * 1024;

export class StringCounts implements StringCountsState {
  size = 0;
  text: Uint16Array = new Uint16Array(1024);
  ends: Int32Array = new Int32Array(65);
  counts: Float64Array = new Float64Array(64);
  /** The hash table, with open addressing. A slot is two numbers: a key's hash, and its index plus 1. */
  private slots = new Int32Array(256);
  /** A random seed, so that nobody can craft a log whose values collide. */
  private readonly seed = (Math.random() * 2 ** 30) | 0;
  private waiting = 0;
  private waitingText: Uint16Array = new Uint16Array(1024);
  private readonly waitingEnds = new Int32Array(BATCH + 1);
  private readonly waitingHashes = new Int32Array(BATCH);
  private readonly waitingCounts = new Float64Array(BATCH);
  private readonly touched = new Int32Array(BATCH);

  constructor(private readonly memory: ReducerContext['memory']) {}

  add(key: string, times = 1): void {
    const start = this.reserve(key.length);
    const text = this.waitingText;
    let hash = this.seed;
    for (let i = 0; i < key.length; i++) {
      const code = key.charCodeAt(i);
      text[start + i] = code;
      hash = mix(hash, code);
    }
    this.wait(start + key.length, hash, times);
  }

  state(): StringCountsState {
    this.settle();
    const { size } = this;
    const text = this.text.slice(0, this.ends[size]);
    return { size, text, ends: this.ends.slice(0, size + 1), counts: this.counts.slice(0, size) };
  }

  merge({ size, text, ends, counts }: StringCountsState): void {
    for (let i = 0; i < size; i++) {
      let end = this.reserve(ends[i + 1] - ends[i]);
      let hash = this.seed;
      for (let at = ends[i]; at < ends[i + 1]; at++) {
        this.waitingText[end++] = text[at];
        hash = mix(hash, text[at]);
      }
      this.wait(end, hash, counts[i]);
    }
  }

  /** Counts the waiting keys. Call it before reading the table. */
  settle(): void {
    const { slots, ends, text, counts, waiting, waitingEnds, waitingHashes, waitingCounts, touched } = this;
    // Each loop's loads are independent, so their cache misses overlap. The look-ups then find what they need cached.
    for (let i = 0; i < waiting; i++) touched[i] = Math.max(slots[firstSlot(waitingHashes[i], slots) + 1] - 1, 0);
    for (let i = 0; i < waiting; i++) touched[i] = ends[touched[i]] + (counts[touched[i]] < 0 ? 1 : 0);
    for (let i = 0; i < waiting; i++) touched[i] = text[touched[i]];
    this.waiting = 0;
    for (let i = 0; i < waiting; i++)
      this.count(waitingEnds[i], waitingEnds[i + 1] - waitingEnds[i], waitingHashes[i], waitingCounts[i]);
  }

  keyAt(i: number): string {
    return Buffer.from(this.text.buffer).toString('utf16le', this.ends[i] * 2, this.ends[i + 1] * 2);
  }

  private reserve(length: number): number {
    const start = this.waitingEnds[this.waiting];
    if (start + length > this.waitingText.length)
      this.waitingText = grown(this.waitingText, new Uint16Array((start + length) * 2));
    return start;
  }

  private wait(end: number, hash: number, count: number): void {
    this.waitingHashes[this.waiting] = hash;
    this.waitingCounts[this.waiting] = count;
    this.waitingEnds[++this.waiting] = end;
    if (this.waiting === BATCH || end > MAX_WAITING_TEXT) this.settle();
  }

  private count(start: number, length: number, hash: number, count: number): void {
    const { text, slots, ends, waitingText } = this;
    let slot = firstSlot(hash, slots);
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & (slots.length - 1)) {
      const known = slots[slot + 1] - 1;
      if (slots[slot] !== hash || ends[known + 1] - ends[known] !== length) continue;
      let same = 0;
      for (const from = ends[known]; same < length && text[from + same] === waitingText[start + same]; ) same++;
      if (same < length) continue;
      this.counts[known] += count;
      return;
    }
    this.memory.add(BYTES_PER_KEY + length * 3);
    const at = ends[this.size];
    if (at + length >= text.length) this.text = grown(text, new Uint16Array((at + length) * 2));
    for (let i = 0; i < length; i++) this.text[at + i] = waitingText[start + i];
    this.counts[this.size++] = count;
    ends[this.size] = at + length;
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

function mix(hash: number, code: number): number {
  return Math.imul(((hash << 5) | (hash >>> 27)) ^ code, 0x9e3779b1);
}

/** Picks a slot from the hash's highest bits, which are the best mixed. */
function firstSlot(hash: number, slots: Int32Array): number {
  return (hash >>> (Math.clz32(slots.length) + 1)) & ~1;
}

function grown<Numbers extends Uint16Array | Int32Array | Float64Array>(old: Numbers, larger: Numbers): Numbers {
  larger.set(old);
  return larger;
}
