/** The values that a grammar has found in the present event, and the scans that the grammars share. */

import { equalTo } from '../../../terms/kernel/ascii';
import { clockStart, patternNumber, timeEnd, timeStart } from './find-time';

export const SPACE: u32 = 0x20;
export const QUOTE: u32 = 0x22;
export const BACKSLASH: u32 = 0x5c;

const MAX_HOLES: u32 = 1024;
/** A hole is three u32: its start, its end, and its tag. A tag is a u16 position, a u8 role and a u8 time pattern. */
export const HOLE_BYTES: usize = 12;
export const HOLES: usize = memory.data((MAX_HOLES + 1) * (HOLE_BYTES as u32), 16);
const HOLES_LIMIT: usize = HOLES + MAX_HOLES * HOLE_BYTES;

export let holesEnd: usize = HOLES;

export function clearHoles(): void {
  holesEnd = HOLES;
}

/** Forgets the holes that were added since `holesEnd` had this value. */
export function rewindHoles(end: usize): void {
  holesEnd = end;
}

export function hasTooManyHoles(): bool {
  return holesEnd === HOLES_LIMIT;
}

/** `position` tells apart the columns of values that have the same role and key. */
export function addHole(start: usize, end: usize, role: u32, position: u32): void {
  let tag = position | (role << 16);
  if (end === timeEnd && (start === timeStart || start === clockStart)) tag |= patternNumber(start === timeStart) << 24;
  const hole = holesEnd;
  store<u32>(hole, start);
  store<u32>(hole, end, 4);
  store<u32>(hole, tag, 8);
  holesEnd = min(hole + HOLE_BYTES, HOLES_LIMIT);
}

/** The first of this byte from `start`, or `end`. */
export function findByte(start: usize, end: usize, byte: u32): usize {
  for (let at = start; at < end; at += 16) {
    const found = i8x16.bitmask(equalTo(v128.load(at), byte));
    if (found !== 0) return min(at + (ctz(found) as usize), end);
  }
  return end;
}

/** The first quote from `start` that no backslash escapes, or 0. */
export function closingQuote(start: usize, end: usize): usize {
  for (let at = start; at < end; ) {
    const bytes = v128.load(at);
    const found = i8x16.bitmask(v128.or(equalTo(bytes, QUOTE), equalTo(bytes, BACKSLASH)));
    if (found === 0) {
      at += 16;
      continue;
    }
    at += ctz(found) as usize;
    if (load<u8>(at) === QUOTE) return at < end ? at : 0;
    at += 2;
  }
  return 0;
}

/** All ones in each lane whose byte is from `first` to `last`. */
export function within(bytes: v128, first: u32, last: u32): v128 {
  return i8x16.le_u(i8x16.sub(bytes, i8x16.splat(first as i8)), i8x16.splat((last - first) as i8));
}

/** The end of the run of letters, digits, dots, dashes, underscores and `extra` at `start`. A line feed ends every event. */
export function nameEnd(start: usize, extra: u32): usize {
  let at = start;
  while (true) {
    const bytes = v128.load(at);
    const words = v128.or(within(v128.or(bytes, i8x16.splat(0x20)), 0x61, 0x7a), within(bytes, 0x30, 0x39));
    const signs = v128.or(v128.or(within(bytes, 0x2d, 0x2e), equalTo(bytes, 0x5f)), equalTo(bytes, extra));
    const others = i8x16.bitmask(v128.or(words, signs)) ^ 0xffff;
    if (others !== 0) return at + (ctz(others) as usize);
    at += 16;
  }
}

/** The first space or control character from `start`. */
export function wordEnd(start: usize): usize {
  let at = start;
  while (true) {
    const found = i8x16.bitmask(i8x16.le_u(v128.load(at), i8x16.splat(SPACE as i8)));
    if (found !== 0) return at + (ctz(found) as usize);
    at += 16;
  }
}
