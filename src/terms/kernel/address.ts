/** Finds IPv4 addresses, each of which is a term besides its four tokens. */

import { ADDRESS_KEY } from '../key-kinds';
import { FIRST, isAsciiWord, isDigit, SIZE, TOKEN_BYTES } from './classify';
import { hit, internShort } from './terms';

const DOT: u32 = 0x2e;

/** Looks closer only where three short tokens in a row are each followed by a dot. */
export function hitAddresses(tokens: usize, tokensEnd: usize, textEnd: usize): void {
  let dotted: u32 = 0;
  for (let found = tokens; found < tokensEnd; found += TOKEN_BYTES) {
    const length = load<u32>(found, SIZE);
    const mayBeOctet = ((length <= 3) as u32) & ((load<u8>(load<usize>(found, FIRST) + length) === DOT) as u32);
    dotted = (dotted + 1) * mayBeOctet;
    if (dotted >= 3) addAddressAt(load<usize>(found - 2 * TOKEN_BYTES, FIRST), textEnd);
  }
}

/** The caller has seen that no ASCII letter or digit stands before `first`. */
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
  hit(internShort(i64x2(key, 0), 5));
}
