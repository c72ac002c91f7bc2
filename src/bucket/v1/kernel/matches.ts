/**
 * Parses text into literals and copies, for `deflate.ts`.
 *
 * Logs are long repeats between values that repeat nowhere. A short copy costs more bits than its literals, and looking
 * for the best one costs more time than it saves, so this takes the better of two long ones, and stretches it both ways.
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
/** By the hash of the 8 bytes there, the last two places in the text, as u32. */
const PLACES: usize = memory.data(TABLE_BYTES, 16);

/** Of the last call's steps, a u32 for each value of their distance code. */
export const DISTANCE_COUNTS: usize = memory.data(32 << 2, 16);
/** Where the last call stopped in the text. */
export let parsedTo: usize = 0;

export function forgetText(): void {
  memory.fill(PLACES, 0, TABLE_BYTES);
}

/** Records a place, and returns the two before it that hash alike, the later in the low half. */
function visit(at: usize): u64 {
  const entry = (((load<u64>(at) * 0x9e3779b97f4a7c15) >> (64 - HASH_BITS)) as usize) << 3;
  const places = load<u64>(entry, PLACES);
  store<u64>(entry, (places << 32) | (at as u64), PLACES);
  return places;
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
    const places = visit(at);
    let earlier = places as usize;
    const word = load<u32>(at);
    if (load<u32>(earlier) !== word || at - earlier > WINDOW_BYTES) {
      store<u32>(next, word & 0xff);
      next += 4;
      at++;
      continue;
    }
    const older = (places >> 32) as usize;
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
    // Where a copy ends is where another line's may start.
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

/** A distance code is the place of the highest bit of the distance less one, and the bit below that. */
function copyStep(length: u32, distance: u32): u32 {
  const gap = distance - 1;
  const extraBits = 30 - clz(gap | 2);
  const code = extraBits * 2 + (gap >> extraBits);
  return (256 + length - MIN_COPY) | ((code + 1) << DISTANCE_SHIFT) | ((gap & ((1 << extraBits) - 1)) << EXTRA_SHIFT);
}
