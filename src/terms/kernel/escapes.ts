/** Finds the signs in an event that call for special care: line feeds, and the escapes of `../decodings.ts`. */

import { equalTo, isHexDigit } from './ascii';

export const HAS_LINES: u32 = 1;
/** The event may have a decoding. */
export const HAS_ESCAPES: u32 = 2;
/** A decoding may have other tokens. An escaped quote, slash or backslash is a separator either way. */
export const HAS_HIDDEN_WORDS: u32 = 4;
/** The event has a colour code, or a backslash before a byte that is not printable ASCII. */
export const HAS_CONTROLS: u32 = 8;

export function signsOf(start: usize, end: usize): u32 {
  let signs: u32 = 0;
  for (let block = start; block < end; block += 16) {
    const bytes = v128.load(block);
    const controls = v128.or(equalTo(bytes, 0x0a), equalTo(bytes, 0x1b));
    const marks = v128.or(v128.or(equalTo(bytes, 0x23), equalTo(bytes, 0x25)), equalTo(bytes, 0x5c));
    for (let found = i8x16.bitmask(v128.or(controls, marks)); found !== 0; found &= found - 1) {
      const at = block + (ctz(found) as usize);
      if (at >= end) break;
      signs |= signAt(at);
    }
  }
  return signs;
}

function signAt(at: usize): u32 {
  const hides = HAS_ESCAPES | HAS_HIDDEN_WORDS;
  const sign = load<u8>(at);
  const next = load<u8>(at, 1) as u32;
  const third = load<u8>(at, 2) as u32;
  if (sign === 0x0a) return HAS_LINES;
  if (sign === 0x1b) return hides | HAS_CONTROLS;
  if (sign === 0x25) return isHexDigit(next) && isHexDigit(third) ? hides : 0;
  if (sign === 0x23) return next === 0x30 && (third === 0x31 || third === 0x33) ? hides : 0;
  if (next - 0x20 >= 0x5f) return HAS_ESCAPES | HAS_CONTROLS;
  return isEscapeLetter(next) ? hides : HAS_ESCAPES;
}

/** One of b, f, n, r, t and u. */
function isEscapeLetter(byte: u32): bool {
  return byte === 0x62 || byte === 0x66 || byte === 0x6e || byte === 0x72 || byte === 0x74 || byte === 0x75;
}
