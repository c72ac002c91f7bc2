/**
 * Parses text into literals and copies (LZ77), for `deflate.ts`.
 *
 * Logs are long repeats between values that never repeat. A short copy costs more bits than its literals, and a search
 * for the best copy costs more time than it saves. So this takes the longer of two candidates, and extends it both
 * ways.
 */

const WINDOW_BYTES: usize = 32 * 1024;
export const MAX_COPY: u32 = 258;
export const MIN_COPY: u32 = 3;

/** A step is a u32: a literal, or 256 plus a copy's length less `MIN_COPY`; then a copy's distance code and extra bits. */
export const SYMBOL_MASK: u32 = 0x1ff;
export const DISTANCE_SHIFT: u32 = 9;
export const EXTRA_SHIFT: u32 = 16;
/** One more than the distance code, so that a literal's is 0. */
export const DISTANCE_MASK: u32 = 0x1f;

const HASH_BITS: u64 = 14;
const TABLE_BYTES: i32 = 8 << (HASH_BITS as i32);
/** For each hash of 8 bytes, the last two positions in the text that had it, as u32. */
const POSITIONS: usize = memory.data(TABLE_BYTES, 16);

/** How often each distance code occurs in the steps of the last `findSteps`, as u32. */
export const DISTANCE_COUNTS: usize = memory.data(32 << 2, 16);
/** The position in the text at which the last `findSteps` stopped. */
export let parsedTo: usize = 0;

export function clearHistory(): void {
  memory.fill(POSITIONS, 0, TABLE_BYTES);
}

/** Records a position, and returns the last two that had the same hash, with the later one in the low half. */
function visit(at: usize): u64 {
  const entry = (((load<u64>(at) * 0x9e3779b97f4a7c15) >> (64 - HASH_BITS)) as usize) << 3;
  const positions = load<u64>(entry, POSITIONS);
  store<u64>(entry, (positions << 32) | (at as u64), POSITIONS);
  return positions;
}

/**
 * Writes steps from `steps` on, for the text from `from` to about `stop`, and returns where they end. The text is
 * `start..end`, and more than a window of memory stands before it, so that an empty entry is too far back to use.
 */
export function findSteps(start: usize, from: usize, stop: usize, end: usize, steps: usize): usize {
  memory.fill(DISTANCE_COUNTS, 0, 32 << 2);
  let next = steps;
  let at = from;
  let literalsFrom = from;
  for (const last = min(stop, end - 8); at < last; ) {
    const positions = visit(at);
    let earlier = positions as usize;
    const word = load<u32>(at);
    if (load<u32>(earlier) !== word || at - earlier > WINDOW_BYTES) {
      store<u32>(next, word & 0xff);
      next += 4;
      at++;
      continue;
    }
    const older = (positions >> 32) as usize;
    const other = select<usize>(older, earlier, at - older <= WINDOW_BYTES);
    const sameAtEarlier = sameOf32(at, earlier);
    const sameAtOther = sameOf32(at, other);
    earlier = select<usize>(other, earlier, sameAtOther > sameAtEarlier);
    let ahead = max(sameAtEarlier, sameAtOther);
    for (let same = ahead; same === 32 && ahead < MAX_COPY; ahead += same) same = sameOf32(at + ahead, earlier + ahead);
    const sameBehind = (clz(load<u64>(at - 8) ^ load<u64>(earlier - 8)) as usize) >> 3;
    const behind = min(sameBehind, min(at - literalsFrom, earlier - start));
    const length = min(min(ahead, (end - at) as u32) + (behind as u32), MAX_COPY);
    const step = copyStep(length, (at - earlier) as u32);
    at -= behind;
    next -= behind << 2;
    const count = ((step >> DISTANCE_SHIFT) & DISTANCE_MASK) << 2;
    store<u32>(count, load<u32>(count, DISTANCE_COUNTS) + 1, DISTANCE_COUNTS);
    store<u32>(next, step);
    next += 4;
    at += length;
    literalsFrom = at;
    // A copy in a later line is likely to start near where this one ends, so that position is recorded too.
    visit(max(at - 6, start));
  }
  for (; at < stop; at++, next += 4) store<u32>(next, load<u8>(at));
  parsedTo = at;
  return next;
}

function sameOf32(a: usize, b: usize): u32 {
  const low = i8x16.bitmask(i8x16.eq(v128.load(a), v128.load(b)));
  const high = i8x16.bitmask(i8x16.eq(v128.load(a, 16), v128.load(b, 16)));
  return ctz(~(low | (high << 16)));
}

/** A distance code is the position of the highest bit of `distance - 1`, and the bit below that one. */
function copyStep(length: u32, distance: u32): u32 {
  const gap = distance - 1;
  const extraBits = 30 - clz(gap | 2);
  const code = extraBits * 2 + (gap >> extraBits);
  return (256 + length - MIN_COPY) | ((code + 1) << DISTANCE_SHIFT) | ((gap & ((1 << extraBits) - 1)) << EXTRA_SHIFT);
}
