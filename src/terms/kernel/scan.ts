/** Posts the terms of a text, by the rules of `../tokenizer.ts`. */

import { MAX_TOKEN_BYTES } from '../key-kinds';
import { addAddressBefore, mayStartAddress } from './address';
import { isAsciiWord } from './ascii';
import { foldedToken } from './keys';
import { addFoldedToken, addToken, expectTerms } from './postings';
import { scanUnicode } from './unicode';

/**
 * A byte's class is the AND of the entries for its two nibbles. Bits 0 to 2 are digits and the two rows of letters in
 * each case, and bit 7 is the dot.
 */
// biome-ignore format: a table
const NIBBLE_CLASSES: usize = memory.data<u8>([
  0x05, 0x07, 0x07, 0x07, 0x07, 0x07, 0x07, 0x07, 0x07, 0x07, 0x06, 0x02, 0x02, 0x02, 0x82, 0x02,
  0x00, 0x00, 0x80, 0x01, 0x02, 0x04, 0x02, 0x04, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
], 16);
const WORD_CLASSES: i8 = 0x07;

/** For each size up to 16, the mask of a token's head. */
const HEAD_MASKS: usize = memory.data(17 << 4, 16);
for (let size: usize = 1; size <= 16; size++) memory.fill(HEAD_MASKS + (size << 4), 0xff, size);

/** Classifies 64 bytes at a time into a bit mask, whose edges are the starts and ends of tokens. */
export function scanText(start: usize, end: usize): void {
  expectTerms(end - start + 1);
  for (let block = start; block < end; ) {
    let other: u64 = 0;
    let dot: u64 = 0;
    let high: u64 = 0;
    for (let at: usize = 0; at < 64; at += 16) {
      const bytes = v128.load(block + at);
      const classes = inline.always(classesOf(bytes));
      const isOther = i8x16.eq(v128.and(classes, i8x16.splat(WORD_CLASSES)), i8x16.splat(0));
      other = (other >> 16) | ((i8x16.bitmask(isOther) as u64) << 48);
      dot = (dot >> 16) | ((i8x16.bitmask(classes) as u64) << 48);
      high = (high >> 16) | ((i8x16.bitmask(bytes) as u64) << 48);
    }
    const inText = select<u64>(((1 as u64) << ((end - block) as u64)) - 1, -1, end - block < 64);
    const word = ~other & inText;
    let after = block + 64;
    if (word === -1) while (after < end && isAsciiWord(load<u8>(after))) after++;
    if ((high & inText) !== 0 || (word === -1 && after < end && load<u8>(after) >= 0x80)) {
      scanUnicode(block, end);
      return;
    }
    if (word === -1) {
      addLongToken(block, (after - block) as u32);
      block = after;
      continue;
    }
    const ends = ~word & (word << 1);
    addTokens(block, word & ~(word << 1), ends);
    for (let dots = mayStartAddress(ends & dot & inText); dots !== 0; dots &= dots - 1) {
      addAddressBefore(block + (ctz(dots) as usize), block, end);
    }
    // If a token runs past the block, the next block starts with it.
    block += 64 - (clz(~word) as usize);
  }
}

function classesOf(bytes: v128): v128 {
  const byLow = i8x16.swizzle(v128.load(NIBBLE_CLASSES), v128.and(bytes, i8x16.splat(0x0f)));
  return v128.and(byLow, i8x16.swizzle(v128.load(NIBBLE_CLASSES, 16), i8x16.shr_u(bytes, 4)));
}

function addTokens(block: usize, allStarts: u64, allEnds: u64): void {
  for (let starts = allStarts, ends = allEnds; ends !== 0; starts &= starts - 1, ends &= ends - 1) {
    const first = block + (ctz(starts) as usize);
    const size = (ctz(ends) - ctz(starts)) as u32;
    if (size <= 16) inline.always(addToken(headOf(first, size), size));
    else addLongToken(first, size);
  }
}

/** Digits already have the bit that turns a letter to lower case. */
function headOf(first: usize, size: u32): v128 {
  return v128.and(v128.or(v128.load(first), i8x16.splat(0x20)), v128.load((size as usize) << 4, HEAD_MASKS));
}

function addLongToken(first: usize, size: u32): void {
  for (let at: u32 = 0; at < min(size, MAX_TOKEN_BYTES); at += 16) {
    v128.store(foldedToken + at, v128.or(v128.load(first + at), i8x16.splat(0x20)));
  }
  addFoldedToken(size);
}
