/** Splits `CLIENT IDENT USER [TIME] "REQUEST" STATUS BYTES`, any quoted values after it, and the rest of the line. */

import { BARE, MESSAGE, QUOTED, TIME } from '../../../event/skeleton-codes';
import { digitsEnd, equalTo, isDigit } from '../../../terms/kernel/ascii';
import { addHole, closingQuote, findByte, QUOTE, SPACE, within } from './holes';

const SPACE_AND_QUOTE: u32 = SPACE | (QUOTE << 8);
const MAX_POSITION: u32 = 12;

/** The event must be one line. */
export function splitAccess(start: usize, end: usize): bool {
  let at = start;
  for (let position: u32 = 0; position < 3; position++) {
    const after = plainWordEnd(at);
    if (after === at || load<u8>(after) !== SPACE) return false;
    addHole(at, after, BARE, position);
    at = after + 1;
  }
  if (load<u8>(at) !== 0x5b || !isDigit(load<u8>(at, 1))) return false;
  const bracket = findByte(at, end, 0x5d);
  if (bracket === end || !isTimeLength(at + 1, bracket) || load<u16>(bracket, 1) !== SPACE_AND_QUOTE) return false;
  addHole(at + 1, bracket, TIME, 3);
  at = quoted(bracket + 1, end, 4);
  if (at === 0 || load<u8>(at) !== SPACE || digitsEnd(at + 1) !== at + 4 || load<u8>(at, 4) !== SPACE) return false;
  addHole(at + 1, at + 4, BARE, 5);
  const size = at + 5;
  at = load<u8>(size) === 0x2d ? size + 1 : digitsEnd(size);
  if (at === size) return false;
  addHole(size, at, BARE, 6);
  for (let position: u32 = 7; at !== 0 && position < MAX_POSITION && load<u16>(at) === SPACE_AND_QUOTE; position++) {
    at = quoted(at, end, position);
  }
  if (at === 0 || at === end) return at === end;
  addHole(at + 1, end, MESSAGE, MAX_POSITION);
  return load<u8>(at) === SPACE;
}

/** A word of printable ASCII, with none of the signs by which other forms of the line differ: `"`, `(` and `,`. */
function plainWordEnd(start: usize): usize {
  let at = start;
  while (true) {
    const bytes = v128.load(at);
    const signs = v128.or(v128.or(equalTo(bytes, QUOTE), equalTo(bytes, 0x28)), equalTo(bytes, 0x2c));
    const others = i8x16.bitmask(v128.andnot(within(bytes, 0x21, 0x7e), signs)) ^ 0xffff;
    if (others !== 0) return at + (ctz(others) as usize);
    at += 16;
  }
}

/** From 19 to 32 characters, all of them ASCII. */
function isTimeLength(start: usize, end: usize): bool {
  return end - start - 19 <= 13 && i8x16.bitmask(v128.or(v128.load(start), v128.load(end - 16))) === 0;
}

/** Takes a space and a quoted value, and returns the address after them, or 0. */
function quoted(space: usize, end: usize, position: u32): usize {
  const close = closingQuote(space + 2, end);
  if (close === 0) return 0;
  addHole(space + 2, close, QUOTED, position);
  return close + 1;
}
