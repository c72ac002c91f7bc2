/**
 * Writes a term's event numbers, as Rice-coded gaps with runs. Logs have both extremes: a key that is in every event of a
 * file costs a few bytes, and scattered values come within a bit of their entropy.
 *
 * Bits are packed lowest first. The first event has as many as `eventBitsOf` says. The others follow in groups
 * of 32, or fewer at the end, each group after its own 5-bit width k. A gap counts the events skipped: `gap >> k`
 * zero bits, a one, then its low k bits.
 *
 * With a width of 31 the group is runs of consecutive events instead, until they come to 32 events or more. A run is
 * its gap plus one, and its length, each as n zero bits, a one, then the n bits below its highest.
 */

import { GROUP_SIZE, RUNS, WIDTH_BITS } from '../layout';

const GROUP_BYTES: usize = GROUP_SIZE << 2;
const FOLLOWERS_FOR_RUNS = 20;

let out: usize = 0;
/** The bits of the last byte, which is not full yet. */
let pending: u64 = 0;
let pendingBits: u32 = 0;

/** An upper bound: no number has more than 24 bits, and a group's zero bits average less than 2 a gap. */
export function maxPostingsBytes(count: usize): usize {
  return count * 4 + 16;
}

/** Encodes the ascending u32 events of `first..end` at `to`, and returns the number of bytes written. */
export function writePostings(first: usize, end: usize, eventBits: u32, to: usize): usize {
  out = to;
  pending = 0;
  pendingBits = 0;
  put(load<u32>(first), eventBits);
  for (let next = first + 4; next < end; ) {
    const groupEnd = min(next + GROUP_BYTES, end);
    if (groupEnd - next === GROUP_BYTES && countFollowers(next) >= FOLLOWERS_FOR_RUNS) {
      put(RUNS, WIDTH_BITS);
      while (next < groupEnd) next = writeRun(next, end);
    } else {
      writeGaps(next, groupEnd);
      next = groupEnd;
    }
  }
  return out - to + ((pendingBits > 0) as usize);
}

/** Counts the events of a whole group that directly follow the previous event. */
function countFollowers(first: usize): i32 {
  let counts = i32x4.splat(0);
  for (let at = first; at < first + GROUP_BYTES; at += 16) {
    counts = i32x4.sub(counts, i32x4.eq(i32x4.sub(v128.load(at), v128.load(at - 4)), i32x4.splat(1)));
  }
  const halves = i64x2.extract_lane(counts, 0) + i64x2.extract_lane(counts, 1);
  return (halves + (halves >> 32)) as i32;
}

/** Writes one run, and returns its end. Events ascend, so a range's two ends show whether it has a gap. */
function writeRun(first: usize, end: usize): usize {
  let last = first;
  while (last + GROUP_BYTES < end && load<u32>(last, GROUP_BYTES) === load<u32>(last) + GROUP_SIZE) last += GROUP_BYTES;
  while (last + 4 < end && load<u32>(last, 4) === load<u32>(last) + 1) last += 4;
  putGamma(load<u32>(first) - load<u32>(first - 4));
  putGamma((((last - first) >> 2) as u32) + 1);
  return last + 4;
}

function putGamma(value: u32): void {
  const bits = 31 - clz(value);
  put(1 << bits, bits + 1);
  put(value ^ (1 << bits), bits);
}

/** This always stores eight bytes, however few are complete, to avoid an unpredictable branch. */
function put(value: u32, bits: u32): void {
  pending |= (value as u64) << (pendingBits as u64);
  pendingBits += bits;
  store<u64>(out, pending);
  out += pendingBits >> 3;
  pending >>= (pendingBits & ~7) as u64;
  pendingBits &= 7;
}

function writeGaps(first: usize, end: usize): void {
  const count = ((end - first) >> 2) as u32;
  const width = 31 - clz(((load<u32>(end - 4) - load<u32>(first - 4) - count) / count) | 1);
  put(width, WIDTH_BITS);
  // This loop is `put` with its state in registers.
  const lowMask = (1 << width) - 1;
  let at = out;
  let word = pending;
  let bits = pendingBits;
  for (let next = first, expected = load<u32>(first - 4) + 1; next < end; next += 4) {
    const gap = load<u32>(next) - expected;
    expected += gap + 1;
    for (bits += gap >> width; bits >= 32; bits -= 32, at += 4, word = 0) store<u64>(at, word);
    word |= ((((gap & lowMask) << 1) | 1) as u64) << (bits as u64);
    bits += width + 1;
    store<u64>(at, word);
    at += bits >> 3;
    word >>= (bits & ~7) as u64;
    bits &= 7;
  }
  out = at;
  pending = word;
  pendingBits = bits;
}
