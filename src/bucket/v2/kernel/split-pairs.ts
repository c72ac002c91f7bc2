/** Splits a line that is two or more `key=value` pairs with one space between them, perhaps after its timestamp. */

import { BARE, LOOSE, QUOTED, TIME } from '../../../event/skeleton-codes';
import { equalTo, isDigit } from '../../../terms/kernel/ascii';
import { timeEnd, timeStart } from './find-time';
import { addHole, BACKSLASH, closingQuote, nameEnd, QUOTE, SPACE, within, wordEnd } from './holes';

const MAX_KEY_BYTES: usize = 64;
const EQUALS: u32 = 0x3d;

/** The event must be one line. */
export function splitPairs(start: usize, end: usize): bool {
  let at = start;
  if (timeStart === start && load<u8>(timeEnd) === SPACE) {
    addHole(start, timeEnd, TIME, 0);
    at = timeEnd + 1;
  }
  for (let pairs = 1; at < end; pairs++) {
    const equals = nameEnd(at, 0x40);
    if (load<u8>(equals) !== EQUALS || equals - at - 1 >= MAX_KEY_BYTES || isDigit(load<u8>(at))) return false;
    if (load<u8>(equals, 1) === QUOTE) {
      at = closingQuote(equals + 2, end);
      if (at === 0) return false;
      addHole(equals + 2, at++, QUOTED, 0);
    } else {
      at = firstRisk(equals + 1);
      const isPlain = load<u8>(at) <= SPACE;
      if (!isPlain) at = wordEnd(at);
      addHole(equals + 1, at, isPlain || isHarmless(equals + 1, at) ? BARE : LOOSE, 0);
    }
    if (at === end) return pairs > 1;
    if (load<u8>(at++) !== SPACE) return false;
  }
  return false;
}

/** The first space, control character, `=`, or sign that could open a stretch that runs on past the value. */
function firstRisk(start: usize): usize {
  let at = start;
  while (true) {
    const bytes = v128.load(at);
    const quotes = v128.or(equalTo(bytes, QUOTE), equalTo(bytes, 0x27));
    const openers = v128.or(v128.or(within(bytes, 0x3c, EQUALS), within(bytes, 0x5b, BACKSLASH)), equalTo(bytes, 0x7c));
    const found = i8x16.bitmask(v128.or(v128.or(quotes, openers), within(bytes, 0, SPACE)));
    if (found !== 0) return at + (ctz(found) as usize);
    at += 16;
  }
}

/** An `=`, as in a URL's query, starts no pair of the line's own unless one of `,;)]}` has ended the value. */
function isHarmless(start: usize, end: usize): bool {
  for (let at = firstRisk(start); at < end; at = firstRisk(at + 1)) if (load<u8>(at) !== EQUALS) return false;
  for (let at = start; at < end; at++) {
    const byte = load<u8>(at);
    if (byte === 0x2c || byte === 0x3b || byte === 0x29 || byte === 0x5d || byte === 0x7d) return false;
  }
  return true;
}
