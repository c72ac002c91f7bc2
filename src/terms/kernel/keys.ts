/** Makes the key of a token, as `../keys.ts` does. */

import { ADDRESS_KEY, EVEN_HEX_KEY, LONG_KEY, MAX_TOKEN_BYTES, MIN_ID_DIGITS, ODD_HEX_KEY } from '../key-kinds';

/** The buffer for a token in lower case. The byte before it is reserved for the key's kind. */
export const foldedToken: usize = memory.data(MAX_TOKEN_BYTES + 64, 16) + 16;

/** An address has a buffer of its own, since it may start while a token is half folded. */
const ADDRESS: usize = memory.data(16, 16);

/** The last key that was made. */
export let key: usize = 0;
export let keyLength: u32 = 0;

/** A *head* is an address's key, or a token of up to 16 bytes in lower case, padded with zeros. */
function sizeOfHead(head: v128): u32 {
  return ctz(~i8x16.bitmask(i8x16.ne(head, i8x16.splat(0))));
}

export function isIdHead(token: v128, size: u32): bool {
  return ((areHex(token) as u32) & (hasDigit(token) as u32) & ((size >= (MIN_ID_DIGITS as u32)) as u32)) !== 0;
}

export function makeKeyOfHead(head: v128): void {
  const isAddress = i8x16.extract_lane_u(head, 0) === ADDRESS_KEY;
  v128.store(isAddress ? ADDRESS : foldedToken, head);
  if (isAddress) setKey(ADDRESS, 5);
  else makeKey(sizeOfHead(head));
}

/** Turns `foldedToken` into its key, and returns whether it is an id. Bytes past `MAX_TOKEN_BYTES` are not read. */
export function makeKey(size: u32): bool {
  if (size > (MAX_TOKEN_BYTES as u32)) {
    store<u8>(foldedToken - 1, LONG_KEY);
    setKey(foldedToken - 1, MAX_TOKEN_BYTES + 1);
    return false;
  }
  v128.store(foldedToken + size, i8x16.splat(0));
  setKey(foldedToken, size);
  let hasDecimal = false;
  for (let at: usize = 0; at < size; at += 16) {
    if (!areHex(v128.load(foldedToken + at))) return false;
    if (hasDigit(v128.load(foldedToken + at))) hasDecimal = true;
  }
  for (let at: usize = 0; at < size; at += 16) {
    store<i64>(foldedToken + (at >> 1), i64x2.extract_lane(packHex(v128.load(foldedToken + at)), 0));
  }
  store<u8>(foldedToken - 1, select<u32>(ODD_HEX_KEY, EVEN_HEX_KEY, size & 1));
  setKey(foldedToken - 1, 1 + ((size + 1) >> 1));
  return hasDecimal && size >= (MIN_ID_DIGITS as u32);
}

function setKey(start: usize, length: u32): void {
  key = start;
  keyLength = length;
}

/** Of the bytes that a token can hold, only the digits and a to f are no higher than f. */
function areHex(bytes: v128): bool {
  return !v128.any_true(i8x16.sub_sat_u(bytes, i8x16.splat(0x66)));
}

/** Among hex digits in lower case, only the decimal ones have this bit. */
function hasDigit(digits: v128): bool {
  return v128.any_true(v128.and(digits, i8x16.splat(0x10)));
}

/** Packs up to sixteen zero-padded hex digits into the first eight bytes. The other eight are zero. */
function packHex(digits: v128): v128 {
  const isLetter = i8x16.gt_s(digits, i8x16.splat(0x39));
  const values = i8x16.add(v128.and(digits, i8x16.splat(0x0f)), v128.and(isLetter, i8x16.splat(9)));
  const pairs = v128.and(v128.or(i16x8.shl(values, 4), i16x8.shr_u(values, 8)), i16x8.splat(0xff));
  return i8x16.narrow_i16x8_u(pairs, i16x8.splat(0));
}
