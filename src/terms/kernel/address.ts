/** Finds IPv4 addresses, each of which is a term besides its four tokens. */

import { ADDRESS_KEY } from '../key-kinds';
import { isAsciiWord, isDigit } from './ascii';
import { addWord } from './postings';

const DOT: u32 = 0x2e;

/** Takes the mask of a block's dots that end a token, and keeps those that two more dots may follow closely. */
export function mayStartAddress(dots: u64): u64 {
  return dots & justBefore(dots & justBefore(dots));
}

function justBefore(dots: u64): u64 {
  return (dots >> 2) | (dots >> 3) | (dots >> 4) | ((0xf as u64) << 60);
}

/** Adds the address whose first dot is at `dot`, if there is one. No token starts before `block`. */
export function addAddressBefore(dot: usize, block: usize, end: usize): void {
  let first = dot;
  while (first > block && isDigit(load<u8>(first - 1))) first--;
  if (first === block || !isAsciiWord(load<u8>(first - 1))) addAddressAt(first, end);
}

/** Adds the address that starts at `first`, if any. The caller checks that no ASCII letter or digit precedes it. */
export function addAddressAt(first: usize, end: usize): void {
  let key = ADDRESS_KEY as u64;
  let at = first;
  for (let octet: u64 = 1; octet <= 4; octet++) {
    if (octet > 1 && (at >= end || load<u8>(at++) !== DOT)) return;
    const digits = at;
    let value: u32 = 0;
    while (at < end && at - digits < 3 && isDigit(load<u8>(at))) value = value * 10 + load<u8>(at++) - 0x30;
    if (at === digits || value > 255) return;
    key |= (value as u64) << (octet << 3);
  }
  if (at < end && isAsciiWord(load<u8>(at))) return;
  addWord(i64x2(key, 0));
}
