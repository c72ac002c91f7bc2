/** Looks for ASCII text in the values of a column, as `match/text-match.ts` would in ASCII values. */

import { equalTo, isAsciiWord, isLetter } from '../../../terms/kernel/ascii';
import { MATCH_CASE, OPEN_AFTER, OPEN_BEFORE } from '../codes';
import { columnAt } from './columns';
import { PICKS } from './row-sets';

/**
 * Picks each of the values `from..to` that has the needle, and returns how many it picked. Unless case counts, the needle
 * is in lower case. A `size` other than 0 is that of the word that the needle must start.
 */
export function findInValues(number: u32, from: u32, to: u32, needle: usize, length: u32, flags: u32, size: u32): u32 {
  const text = columnAt(number).text;
  const offsets = columnAt(number).offsets;
  const end = text + load<u32>(offsets + (to << 2));
  const first = load<u8>(needle) | 0x20;
  const last = load<u8>(needle + length - 1) | 0x20;
  const third = length / 3;
  const inner = load<u8>(needle + third) | 0x20;
  const small = i8x16.splat(0x20);
  let value = from;
  let picked: u32 = 0;
  for (let block = text + load<u32>(offsets + (from << 2)); block + length < end; ) {
    const starts = equalTo(v128.or(v128.load(block), small), first);
    const ends = equalTo(v128.or(v128.load(block + length - 1), small), last);
    const inners = equalTo(v128.or(v128.load(block + third), small), inner);
    let next = block + 16;
    for (let found = i8x16.bitmask(v128.and(v128.and(starts, ends), inners)); found !== 0; found &= found - 1) {
      const at = block + (ctz(found) as usize);
      if (at + length >= end || !isAt(at, needle, length, flags)) continue;
      while (text + load<u32>(offsets + (value << 2), 4) <= at) value++;
      const valueEnd = text + load<u32>(offsets + (value << 2), 4) - 1;
      const isFirst = at === text + load<u32>(offsets + (value << 2));
      if (at + length > valueEnd || !hasEdges(at, length, flags | (isFirst ? OPEN_BEFORE : 0), size)) continue;
      store<u8>(value, 1, PICKS);
      picked++;
      next = valueEnd + 1;
      break;
    }
    block = next;
  }
  return picked;
}

function isAt(at: usize, needle: usize, length: u32, flags: u32): bool {
  const fold = flags & MATCH_CASE ? 0 : 0x20;
  for (let i: u32 = 0; i < length; i++) {
    const byte = load<u8>(at + i) as u32;
    if ((byte | select<u32>(fold, 0, isLetter(byte))) !== load<u8>(needle + i)) return false;
  }
  return true;
}

function hasEdges(at: usize, length: u32, flags: u32, size: u32): bool {
  if (!(flags & OPEN_BEFORE) && cutsWord(at)) return false;
  if (size === 0) return (flags & OPEN_AFTER) !== 0 || !cutsWord(at + length);
  let end = at + length;
  while (end - at <= size && isAsciiWord(load<u8>(end))) end++;
  return end - at === size;
}

function cutsWord(at: usize): bool {
  return isAsciiWord(load<u8>(at - 1)) && isAsciiWord(load<u8>(at));
}

/** The first of the values `from..to` that has a byte outside ASCII, or `to`. */
export function nextUnicodeValue(number: u32, from: u32, to: u32): u32 {
  const text = columnAt(number).text;
  const offsets = columnAt(number).offsets;
  const end = load<u32>(offsets + (to << 2));
  let at = load<u32>(offsets + (from << 2));
  while (at < end && i8x16.bitmask(v128.load(text + at)) === 0) at += 16;
  at += ctz(i8x16.bitmask(v128.load(text + at)));
  if (at >= end) return to;
  let value = from;
  while (load<u32>(offsets + (value << 2), 4) <= at) value++;
  return value;
}
