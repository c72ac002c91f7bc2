/** Sorts the entries of `key-list.ts` by their keys, with a stable radix sort that takes the highest bits first. */

import { Region } from '../../base/kernel/region';
import { firstBytes } from './ascii';
import {
  ENTRY_BYTES,
  INLINE_BYTES,
  LONG_KEY_BYTES,
  LONG_KEY_LENGTH,
  longKeyOf,
  REF,
  setEntry,
  TAIL,
  TRUNCATED,
} from './key-list';

const FEW_BYTES: usize = 16 * ENTRY_BYTES;
/** With more bits in a digit, a pass would write to more places than the processor's cache has lines. */
const MAX_DIGIT_BITS: u32 = 10;
const OFFSETS_BYTES: usize = 4 << MAX_DIGIT_BITS;
/** A table of offsets for each level of recursion. A digit has 3 bits or more, except at the end of a number. */
const OFFSETS: usize = memory.data((OFFSETS_BYTES as i32) * 34, 16);

const spareRegion = new Region();

export function sortEntries(start: usize, end: usize): void {
  spareRegion.reserve(end - start);
  sortInline(start, end, OFFSETS);
  sortLongKeys(start, end, INLINE_BYTES);
}

/** Whether two entries have the same inline bytes and length. */
function haveSameInlineKey(a: usize, b: usize): bool {
  return ((load<u64>(a) ^ load<u64>(b)) | ((load<u32>(a, TAIL) ^ load<u32>(b, TAIL)) as u64)) === 0;
}

/** Breaks ties between truncated keys: loads their next bytes, from `firstDepth`, and sorts them again. */
function sortLongKeys(start: usize, end: usize, firstDepth: u32): void {
  let depth = firstDepth;
  for (let first = start; first < end; ) {
    let after = first + ENTRY_BYTES;
    if (load<u8>(first, TAIL) === TRUNCATED)
      while (after < end && haveSameInlineKey(first, after)) after += ENTRY_BYTES;
    if (after - first > ENTRY_BYTES) {
      for (let entry = first; entry < after; entry += ENTRY_BYTES) {
        const key = longKeyOf(entry);
        const left = load<u32>(key, LONG_KEY_LENGTH) - depth;
        const bytes = firstBytes(v128.load(key + depth, LONG_KEY_BYTES), min(left, INLINE_BYTES));
        setEntry(entry, bytes, left > INLINE_BYTES ? TRUNCATED : left, load<u32>(entry, REF));
      }
      sortInline(first, after, OFFSETS);
      // If all the keys tie, this loops instead of recursing, so that a long common prefix cannot overflow the stack.
      if (after - first === end - start) {
        depth += INLINE_BYTES;
        continue;
      }
      sortLongKeys(first, after, depth + INLINE_BYTES);
    }
    first = after;
  }
}

function sortInline(start: usize, end: usize, offsets: usize): void {
  if (end - start <= FEW_BYTES) {
    insertionSort(start, end);
    return;
  }
  const first = v128.load(start);
  let differences = i8x16.splat(0);
  for (let at = start; at < end; at += ENTRY_BYTES) differences = v128.or(differences, v128.xor(v128.load(at), first));
  const inHead = i64x2.extract_lane(differences, 0) as u64;
  const inTail = i32x4.extract_lane(differences, 3) as u32;
  if (inHead === 0 && inTail === 0) return;

  // The digit is the highest bits that differ: about as many as it takes to tell the entries apart.
  const differing = inHead !== 0 ? 64 - (clz(inHead) as u32) : 32 - clz(inTail);
  const bits = min(min(28 - clz((end - start) as u32), MAX_DIGIT_BITS), differing);
  distribute(start, end, offsets, inHead !== 0 ? 0 : REF, differing - bits + (inHead !== 0 ? 0 : 32), bits);

  // Adjacent small groups share one insertion sort, which never moves an entry out of its group.
  let unsorted = start;
  let group = start;
  for (let offset = offsets; offset < offsets + (4 << bits); offset += 4) {
    const after = start + load<usize>(offset);
    if (after - group > FEW_BYTES) {
      insertionSort(unsorted, group);
      sortInline(group, after, offsets + OFFSETS_BYTES);
      unsorted = after;
    }
    group = after;
  }
  insertionSort(unsorted, end);
}

/** Groups the entries by some bits of the u64 at `field`. Afterwards `offsets` holds the end of each group. */
function distribute(start: usize, end: usize, offsets: usize, field: usize, shift: u64, bits: u32): void {
  const mask = ((1 << bits) - 1) as usize;
  memory.fill(offsets, 0, 4 << bits);
  for (let at = start; at < end; at += ENTRY_BYTES) {
    const offset = offsets + ((((load<u64>(at + field) >> shift) as usize) & mask) << 2);
    store<usize>(offset, load<usize>(offset) + ENTRY_BYTES);
  }
  let next: usize = 0;
  for (let offset = offsets; offset < offsets + (4 << bits); offset += 4) {
    const bytes = load<usize>(offset);
    store<usize>(offset, next);
    next += bytes;
  }
  const spare = spareRegion.start;
  for (let at = start; at < end; at += ENTRY_BYTES) {
    const offset = offsets + ((((load<u64>(at + field) >> shift) as usize) & mask) << 2);
    const target = load<usize>(offset);
    v128.store(spare + target, v128.load(at));
    store<usize>(offset, target + ENTRY_BYTES);
  }
  memory.copy(start, spare, end - start);
}

function insertionSort(start: usize, end: usize): void {
  for (let next = start + ENTRY_BYTES; next < end; next += ENTRY_BYTES) {
    const entry = v128.load(next);
    const head = load<u64>(next);
    const tail = load<u32>(next, TAIL);
    let at = next;
    for (; at > start; at -= ENTRY_BYTES) {
      const other = load<u64>(at - ENTRY_BYTES);
      if (((other < head) as u32) | (((other === head) as u32) & ((load<u32>(at - 4) <= tail) as u32))) break;
      v128.store(at, v128.load(at - ENTRY_BYTES));
    }
    v128.store(at, entry);
  }
}
