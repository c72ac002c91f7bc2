/** Splits a JSON object into its strings, literals and arrays. It accepts only what `formats/json` reads to the end. */

import { ARRAY, BARE, QUOTED } from '../../../event/skeleton-codes';
import { addHole, closingQuote, holesEnd, nameEnd, QUOTE, rewindHoles, SPACE } from './holes';

const MAX_DEPTH: u32 = 32;
const COMMA: u32 = 0x2c;
const OPEN_ARRAY: u32 = 0x5b;
const CLOSE_ARRAY: u32 = 0x5d;
const OPEN_OBJECT: u32 = 0x7b;
const CLOSE_OBJECT: u32 = 0x7d;

export function splitJson(start: usize, end: usize): bool {
  return load<u8>(start) === OPEN_OBJECT && object(start, end, 0) === end;
}

/** This and the other parts return the address after their text, or 0 at a syntax error. */
function object(open: usize, end: usize, depth: u32): usize {
  let at = skipSpace(open + 1, end);
  if (load<u8>(at) === CLOSE_OBJECT) return at + 1;
  while (load<u8>(at) === QUOTE) {
    at = closingQuote(at + 1, end);
    if (at === 0) return 0;
    at = skipSpace(at + 1, end);
    if (load<u8>(at) !== 0x3a) return 0;
    at = inline.always(value(skipSpace(at + 1, end), end, depth));
    if (at === 0) return 0;
    at = skipSpace(at, end);
    if (load<u8>(at) !== COMMA) return load<u8>(at) === CLOSE_OBJECT ? at + 1 : 0;
    at = skipSpace(at + 1, end);
  }
  return 0;
}

/** An array is one value. */
function array(open: usize, end: usize, depth: u32): usize {
  const holesBefore = holesEnd;
  let at = skipSpace(open + 1, end);
  for (let hasItem = load<u8>(at) !== CLOSE_ARRAY; hasItem; ) {
    at = value(at, end, depth);
    if (at === 0) return 0;
    rewindHoles(holesBefore);
    at = skipSpace(at, end);
    hasItem = load<u8>(at) === COMMA;
    if (hasItem) at = skipSpace(at + 1, end);
  }
  if (load<u8>(at) !== CLOSE_ARRAY) return 0;
  addHole(open, at + 1, ARRAY, depth);
  return at + 1;
}

function value(start: usize, end: usize, depth: u32): usize {
  const first = load<u8>(start) as u32;
  if (first === QUOTE) {
    const close = closingQuote(start + 1, end);
    if (close === 0) return 0;
    addHole(start + 1, close, QUOTED, depth);
    return close + 1;
  }
  if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
    if (depth === MAX_DEPTH) return 0;
    return first === OPEN_OBJECT ? object(start, end, depth + 1) : array(start, end, depth + 1);
  }
  const after = nameEnd(start, 0x2b);
  if (after === start) return 0;
  addHole(start, after, BARE, depth);
  return after;
}

function skipSpace(start: usize, end: usize): usize {
  let at = start;
  while (load<u8>(at) <= SPACE && at < end) at++;
  return at;
}
