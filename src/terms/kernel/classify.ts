/**
 * Finds the runs of ASCII letters and digits in a text.
 *
 *   offset  type  field of a found token
 *        0  v128  head   in lower case, padded with zeros; all zeros if it has 16 bytes or more
 *       16  u32   first  where it is
 *       20  u32   size
 *       24  u32   guess  the hash of its head, and later the term that it probably is
 */

import { hashOf } from './terms';

export const TOKEN_BYTES: usize = 32;
export const FIRST: usize = 16;
export const SIZE: usize = 20;
export const GUESS: usize = 24;

export const HAS_HIGH_BYTES: u32 = 1;
export const HAS_ESCAPES: u32 = 2;
export const MAY_HAVE_ADDRESS: u32 = 4;

/** Of the last text. Bytes just past its end may set them too, which costs only time. */
export let traits: u32 = 0;

/** For each size up to 64, the mask of a token's head. */
const HEAD_MASKS: usize = memory.data(65 << 4, 16);
for (let size: usize = 1; size < 16; size++) memory.fill(HEAD_MASKS + (size << 4), 0xff, size);

/**
 * A byte's class is what its two nibbles' entries have in common. Bits 0 to 2 are digits and the two rows of letters
 * in each case, 3 to 5 are "%", "\" and escape, and 7 is the dot.
 */
// biome-ignore format: a table
const NIBBLE_CLASSES: usize = memory.data<u8>([
  0x05, 0x07, 0x07, 0x07, 0x07, 0x0f, 0x07, 0x07, 0x07, 0x07, 0x06, 0x22, 0x12, 0x02, 0x82, 0x02,
  0x00, 0x20, 0x88, 0x01, 0x02, 0x14, 0x02, 0x04, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
], 16);
const WORD_CLASSES: i8 = 0x07;
const ESCAPE_CLASSES: i8 = 0x38;

/**
 * Classifies 64 bytes at a time into a bit mask, whose edges are the starts and ends of tokens. Writes them from
 * `found` on, and returns where they end.
 */
export function findTokens(start: usize, end: usize, found: usize): usize {
  const byLowNibble = v128.load(NIBBLE_CLASSES);
  const byHighNibble = v128.load(NIBBLE_CLASSES, 16);
  // Digits already have the bit that turns a letter to lower case.
  const lowerCase = i8x16.splat(0x20);
  let allBytes = i8x16.splat(0);
  let allClasses = i8x16.splat(0);
  let dots: u64 = 0;

  for (let block = start; block < end; ) {
    let other: u64 = 0;
    let dot: u64 = 0;
    for (let at: usize = 0; at < 64; at += 16) {
      const bytes = v128.load(block + at);
      const lowClasses = i8x16.swizzle(byLowNibble, v128.and(bytes, i8x16.splat(0x0f)));
      const classes = v128.and(lowClasses, i8x16.swizzle(byHighNibble, i8x16.shr_u(bytes, 4)));
      const isOther = i8x16.eq(v128.and(classes, i8x16.splat(WORD_CLASSES)), i8x16.splat(0));
      other = (other >> 16) | ((i8x16.bitmask(isOther) as u64) << 48);
      dot = (dot >> 16) | ((i8x16.bitmask(classes) as u64) << 48);
      allBytes = v128.or(allBytes, bytes);
      allClasses = v128.or(allClasses, classes);
    }
    const word = ~other & select<u64>(((1 as u64) << ((end - block) as u64)) - 1, -1, end - block < 64);
    let starts = word & ~(word << 1);
    let ends = ~word & (word << 1);
    dots += popcnt(ends & dot);

    for (; ends !== 0; starts &= starts - 1, ends &= ends - 1, found += TOKEN_BYTES) {
      const first = block + (ctz(starts) as usize);
      const size = (ctz(ends) - ctz(starts)) as usize;
      const head = v128.and(v128.or(v128.load(first), lowerCase), v128.load(size << 4, HEAD_MASKS));
      v128.store(found, head);
      store<u32>(found, first, FIRST);
      store<u32>(found, size, SIZE);
      store<u32>(found, inline.always(hashOf(head)), GUESS);
    }

    if (starts === 1) {
      block = addLongToken(block, end, found);
      found += TOKEN_BYTES;
    } else {
      // If a token runs past the block, the next block starts with it. With no start left, `ctz` gives 64.
      block += ctz(starts) as usize;
    }
  }
  traits =
    select(HAS_HIGH_BYTES, 0, i8x16.bitmask(allBytes) !== 0) |
    select(HAS_ESCAPES, 0, v128.any_true(v128.and(allClasses, i8x16.splat(ESCAPE_CLASSES)))) |
    select(MAY_HAVE_ADDRESS, 0, dots >= 3);
  return found;
}

/** For a token that fills a block. Returns where it ends. */
function addLongToken(first: usize, end: usize, found: usize): usize {
  let after = first + 64;
  while (after < end && isAsciiWord(load<u8>(after))) after++;
  v128.store(found, i8x16.splat(0));
  v128.store(found, i32x4(first as i32, (after - first) as i32, 0, 0), FIRST);
  return after;
}

export function isDigit(byte: u32): bool {
  return byte - 0x30 < 10;
}

export function isAsciiWord(byte: u32): bool {
  return isDigit(byte) || (byte | 0x20) - 0x61 < 26;
}
