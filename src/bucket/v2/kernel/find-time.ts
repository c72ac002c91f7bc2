/** Finds the timestamp that shows an event's own time, and numbers the ways in which a block writes such timestamps. */

import { equalTo, firstBytes, isAsciiWord, isDigit } from '../../../terms/kernel/ascii';
import { DATE_STYLES, MICRO_DIGITS, NO_DATE } from '../codes';
import { clock, dateLength, dateOf, fraction, isPrintable, setMoment } from './clock';

const MAX_SEARCH_BYTES: usize = 2048;
const MAX_PATTERNS: u32 = 63;

/** A pattern is 16 bytes: u8 date style, u8 sign before the fraction, u8 digits, u8 size of the zone; at 8, the zone. */
const PATTERNS: usize = memory.data((MAX_PATTERNS + 1) << 4, 16);
let patternCount: u32 = 0;

/** The timestamp that was found last. All three are 0 if there was none. */
export let timeStart: usize = 0;
export let clockStart: usize = 0;
export let timeEnd: usize = 0;
let style: u32 = NO_DATE;
let lastStyle: u32 = 1;
let afterStyle: u64 = 0;
let zone: u64 = 0;

export function clearPatterns(): void {
  patternCount = 0;
}

export function patternAt(number: u32): usize {
  return PATTERNS + (number << 4);
}

/** The number of the last timestamp's pattern, from 1. It is 0 if the block has too many. */
export function patternNumber(hasDate: bool): u32 {
  const pattern = i64x2(afterStyle | ((hasDate ? style : NO_DATE) as u64), zone);
  for (let number: u32 = 1; number <= patternCount; number++) {
    if (!v128.any_true(v128.xor(v128.load(patternAt(number)), pattern))) return number;
  }
  if (patternCount === MAX_PATTERNS) return 0;
  v128.store(patternAt(++patternCount), pattern);
  return patternCount;
}

export function findTime(start: usize, end: usize, wall: i64): void {
  timeStart = clockStart = timeEnd = 0;
  if (!isPrintable(wall)) return;
  setMoment(wall);
  for (let block = start, last = min(end, start + MAX_SEARCH_BYTES); block < last; block += 16) {
    const colons = v128.and(equalTo(v128.load(block, 2), 0x3a), equalTo(v128.load(block, 5), 0x3a));
    for (let found = i8x16.bitmask(colons); found !== 0; found &= found - 1) {
      const at = block + (ctz(found) as usize);
      if (load<u64>(at) === clock && at + 8 <= end && takeTime(start, at, end)) return;
    }
  }
}

/** Whether a value may end before this byte, or start after it, without cutting a word or an address. */
export function isEdge(byte: u32): bool {
  return byte < 0x80 && byte !== 0x2e && !isAsciiWord(byte);
}

function takeTime(start: usize, at: usize, end: usize): bool {
  style = hasDate(lastStyle, start, at) ? lastStyle : NO_DATE;
  for (let other: u32 = 1; style === NO_DATE && other < (DATE_STYLES as u32); other++) {
    if (hasDate(other, start, at)) style = lastStyle = other;
  }
  const first = at - dateLength(style);
  const afterFraction = takeFraction(at + 8);
  const last = afterFraction + zoneLength(afterFraction);
  if (last > end || !isEdge(load<u8>(last)) || (first > start && !isEdge(load<u8>(first - 1)))) return false;
  zone = i64x2.extract_lane(firstBytes(v128.load(afterFraction), (last - afterFraction) as u32), 0);
  afterStyle |= ((last - afterFraction) as u64) << 24;
  timeStart = first;
  clockStart = at;
  timeEnd = last;
  return true;
}

function hasDate(candidate: u32, start: usize, at: usize): bool {
  const length = dateLength(candidate);
  if (at - start < length) return false;
  return !v128.any_true(firstBytes(v128.xor(v128.load(at - length), v128.load(dateOf(candidate))), length));
}

function takeFraction(at: usize): usize {
  afterStyle = 0;
  const sign = load<u8>(at) as u32;
  if (sign !== 0x2e && sign !== 0x2c) return at;
  let digits: u32 = 0;
  let number: u32 = 0;
  for (; digits < 9 && isDigit(load<u8>(at + 1 + digits)); digits++) {
    if (digits < (MICRO_DIGITS as u32)) number = number * 10 + load<u8>(at + 1 + digits) - 0x30;
  }
  if (digits === 0 || number !== fraction(min<u32>(digits, MICRO_DIGITS))) return at;
  afterStyle = ((sign << 8) | (digits << 16)) as u64;
  return at + 1 + digits;
}

/** `Z`, or an offset such as `+01:00` or ` -0500`. */
function zoneLength(start: usize): usize {
  if (load<u8>(start) === 0x5a) return 1;
  let at = start + ((load<u8>(start) === 0x20) as usize);
  if ((load<u8>(at) !== 0x2b && load<u8>(at) !== 0x2d) || !areTwoDigits(at + 1)) return 0;
  at += 3 + ((load<u8>(at, 3) === 0x3a) as usize);
  return areTwoDigits(at) ? at + 2 - start : 0;
}

function areTwoDigits(at: usize): bool {
  return isDigit(load<u8>(at)) && isDigit(load<u8>(at, 1));
}
