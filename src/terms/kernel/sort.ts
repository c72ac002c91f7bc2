/** Sorts mentions by their keys, and keeps those of one key in order. A radix sort, highest bits first. */

import { Region } from '../../base/kernel/region';
import {
  firstBytes,
  GOES_ON,
  HELD_BYTES,
  LONG_KEY_BYTES,
  LONG_KEY_LENGTH,
  longKeyOf,
  MENTION_BYTES,
  setMention,
  TAIL,
  WHERE,
} from './mentions';

const FEW_BYTES: usize = 16 * MENTION_BYTES;
/** With more, a pass would write to more places than the processor's cache has lines. */
const MAX_DIGIT_BITS: u32 = 10;
const OFFSETS_BYTES: usize = 4 << MAX_DIGIT_BITS;
/** A table for each level. A digit has 3 bits or more, unless it ends one of the key's two numbers. */
const OFFSETS: usize = memory.data((OFFSETS_BYTES as i32) * 34, 16);

const spareRegion = new Region();

export function sortMentions(start: usize, end: usize): void {
  spareRegion.room(end - start);
  sortHeld(start, end, OFFSETS);
  sortLongKeys(start, end, HELD_BYTES);
}

/** Whether two mentions hold the same bytes and length. */
export function holdSame(a: usize, b: usize): bool {
  return ((load<u64>(a) ^ load<u64>(b)) | ((load<u32>(a, TAIL) ^ load<u32>(b, TAIL)) as u64)) === 0;
}

/** Where keys agree in all that their mentions hold, gives those their next bytes, from `depth`, and sorts again. */
function sortLongKeys(start: usize, end: usize, firstDepth: u32): void {
  let depth = firstDepth;
  for (let first = start; first < end; ) {
    let after = first + MENTION_BYTES;
    if (load<u8>(first, TAIL) === GOES_ON) while (after < end && holdSame(first, after)) after += MENTION_BYTES;
    if (after - first > MENTION_BYTES) {
      for (let mention = first; mention < after; mention += MENTION_BYTES) {
        const key = longKeyOf(mention);
        const left = load<u32>(key, LONG_KEY_LENGTH) - depth;
        const bytes = firstBytes(v128.load(key + depth, LONG_KEY_BYTES), min(left, HELD_BYTES));
        setMention(mention, bytes, left > HELD_BYTES ? GOES_ON : left, load<u32>(mention, WHERE));
      }
      sortHeld(first, after, OFFSETS);
      // A loop, not a call, for bytes that all the keys share, however many those are.
      if (after - first === end - start) {
        depth += HELD_BYTES;
        continue;
      }
      sortLongKeys(first, after, depth + HELD_BYTES);
    }
    first = after;
  }
}

function sortHeld(start: usize, end: usize, offsets: usize): void {
  if (end - start <= FEW_BYTES) {
    insertionSort(start, end);
    return;
  }
  const first = v128.load(start);
  let differences = i8x16.splat(0);
  for (let at = start; at < end; at += MENTION_BYTES)
    differences = v128.or(differences, v128.xor(v128.load(at), first));
  const inHead = i64x2.extract_lane(differences, 0) as u64;
  const inTail = i32x4.extract_lane(differences, 3) as u32;
  if (inHead === 0 && inTail === 0) return;

  // The digit is the highest bits that differ: about as many as it takes to tell the mentions apart.
  const differing = inHead !== 0 ? 64 - (clz(inHead) as u32) : 32 - clz(inTail);
  const bits = min(min(28 - clz((end - start) as u32), MAX_DIGIT_BITS), differing);
  distribute(start, end, offsets, inHead !== 0 ? 0 : WHERE, differing - bits + (inHead !== 0 ? 0 : 32), bits);

  // Small groups that are neighbours are left for one insertion sort, which moves no mention out of its group.
  let unsorted = start;
  let group = start;
  for (let offset = offsets; offset < offsets + (4 << bits); offset += 4) {
    const after = start + load<usize>(offset);
    if (after - group > FEW_BYTES) {
      insertionSort(unsorted, group);
      sortHeld(group, after, offsets + OFFSETS_BYTES);
      unsorted = after;
    }
    group = after;
  }
  insertionSort(unsorted, end);
}

/** Groups the mentions by some bits of the u64 at `field`. `offsets` is left with where each group ends. */
function distribute(start: usize, end: usize, offsets: usize, field: usize, shift: u64, bits: u32): void {
  const mask = ((1 << bits) - 1) as usize;
  memory.fill(offsets, 0, 4 << bits);
  for (let at = start; at < end; at += MENTION_BYTES) {
    const offset = offsets + ((((load<u64>(at + field) >> shift) as usize) & mask) << 2);
    store<usize>(offset, load<usize>(offset) + MENTION_BYTES);
  }
  let next: usize = 0;
  for (let offset = offsets; offset < offsets + (4 << bits); offset += 4) {
    const bytes = load<usize>(offset);
    store<usize>(offset, next);
    next += bytes;
  }
  const spare = spareRegion.start;
  for (let at = start; at < end; at += MENTION_BYTES) {
    const offset = offsets + ((((load<u64>(at + field) >> shift) as usize) & mask) << 2);
    const target = load<usize>(offset);
    v128.store(spare + target, v128.load(at));
    store<usize>(offset, target + MENTION_BYTES);
  }
  memory.copy(start, spare, end - start);
}

function insertionSort(start: usize, end: usize): void {
  for (let next = start + MENTION_BYTES; next < end; next += MENTION_BYTES) {
    const mention = v128.load(next);
    const head = load<u64>(next);
    const tail = load<u32>(next, TAIL);
    let at = next;
    for (; at > start; at -= MENTION_BYTES) {
      const other = load<u64>(at - MENTION_BYTES);
      if (((other < head) as u32) | (((other === head) as u32) & ((load<u32>(at - 4) <= tail) as u32))) break;
      v128.store(at, v128.load(at - MENTION_BYTES));
    }
    v128.store(at, mention);
  }
}
