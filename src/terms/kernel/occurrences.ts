/**
 * An *occurrence* ties a key to one event, or to a list of ascending event numbers. A stable sort of the occurrences
 * by key gives the lexicon, and each term's events in order.
 *
 * Most of a lexicon is ids that occur once. A hash table of them would be far larger than the processor's cache,
 * whereas occurrences are written, sorted and read in order. So each has its key inline, to compare as two numbers:
 *
 *   offset  type  field
 *        0  u64   the key's first 8 bytes, big-endian, padded with zeros
 *        8  u32   ref: an event's number; or, by its flags, an offset in `eventLists` or in `longKeys`
 *       12  u32   the key's next 3 bytes, and in the low byte its length or `TRUNCATED`
 *
 * A longer key is in `longKeys`: a u32 `ref`, a u32 length, then all of its bytes. An event list is a u32 count
 * and a u32 base, then that many u16 to add to the base; or, if the base is `WIDE`, that many u32.
 */

import { Region } from '../../base/kernel/region';
import { ADDRESS_KEY, EVEN_HEX_KEY, LONG_KEY, MAX_TOKEN_BYTES, ODD_HEX_KEY } from '../key-kinds';

export const OCCURRENCE_BYTES: usize = 16;
export const REF: usize = 8;
export const TAIL: usize = 12;
export const INLINE_BYTES: u32 = 11;
export const TRUNCATED: u32 = 0xff;

export const IN_EVENT_LIST: u32 = 1 << 31;
export const IN_LONG_KEY: u32 = 1 << 30;
export const LONG_KEY_LENGTH: usize = 4;
export const LONG_KEY_BYTES: usize = 8;

export const LIST_BASE: usize = 4;
export const LIST_EVENTS: usize = 8;
export const WIDE: u32 = -1;

export const occurrences = new Region();
export const eventLists = new Region();
export const longKeys = new Region();

/** The buffer for a token of more than 16 bytes, in lower case. The byte before it is reserved for the key's kind. */
export const foldedToken: usize = memory.data(MAX_TOKEN_BYTES + 64, 16) + 16;
const shortKey: usize = memory.data(16, 16);

/** Zeroes all but the first `count` bytes. */
export function firstBytes(bytes: v128, count: u32): v128 {
  const positions = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.and(bytes, i8x16.lt_s(positions, i8x16.splat(count as i8)));
}

/** Writes an occurrence. `key` is its first bytes, zero-padded. `length` is `TRUNCATED` or up to `INLINE_BYTES`. */
export function setOccurrence(occurrence: usize, key: v128, length: u32, ref: u32): void {
  v128.store(occurrence, i8x16.shuffle(key, key, 7, 6, 5, 4, 3, 2, 1, 0, 0, 0, 0, 0, 0, 10, 9, 8));
  store<u32>(occurrence, ref, REF);
  store<u8>(occurrence, length, TAIL);
}

/** The key's bytes that are inline in an occurrence, in their natural order. The bytes after them are garbage. */
export function inlineKey(occurrence: v128): v128 {
  return i8x16.shuffle(occurrence, occurrence, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 0, 0, 0, 0, 0);
}

export function longKeyOf(occurrence: usize): usize {
  return longKeys.start + (load<u32>(occurrence, REF) & ~IN_LONG_KEY);
}

/** The size of a list of u16. It is padded, so that a wide list after it is aligned for a `Uint32Array`. */
export function narrowListBytes(count: u32): usize {
  return LIST_EVENTS + (((count + 1) >> 1) << 2);
}

/** Allocates an event list, and returns a `ref` to it. */
export function addList(count: u32, base: u32): u32 {
  const offset = eventLists.size as u32;
  const list = eventLists.add(base === WIDE ? LIST_EVENTS + (count << 2) : narrowListBytes(count));
  store<u32>(list, count);
  store<u32>(list, base, LIST_BASE);
  return offset | IN_EVENT_LIST;
}

export function listAt(ref: u32): usize {
  return eventLists.start + (ref & ~IN_EVENT_LIST);
}

/** Adds an occurrence of any key. Up to 16 bytes after the key are read and ignored. */
export function addOccurrence(key: usize, length: u32, ref: u32): void {
  const occurrence = occurrences.add(OCCURRENCE_BYTES);
  if (length <= INLINE_BYTES) {
    setOccurrence(occurrence, firstBytes(v128.load(key), length), length, ref);
    return;
  }
  setOccurrence(occurrence, v128.load(key), TRUNCATED, (longKeys.size as u32) | IN_LONG_KEY);
  const entry = longKeys.add(LONG_KEY_BYTES + length);
  store<u32>(entry, ref);
  store<u32>(entry, length, LONG_KEY_LENGTH);
  for (let at: usize = 0; at < length; at += 16) v128.store(entry + at, v128.load(key + at), LONG_KEY_BYTES);
}

/** Adds an occurrence of an address's key, or of a lower-case token of up to 16 bytes. `head` is zero-padded. */
export function addShortKey(head: v128, ref: u32): void {
  const isAddress = i8x16.extract_lane_u(head, 0) === ADDRESS_KEY;
  const size = select<u32>(5, ctz(~i8x16.bitmask(i8x16.ne(head, i8x16.splat(0)))), isAddress);
  const isHex = !isAddress && areHex(head);
  if (!isHex && size > INLINE_BYTES) {
    v128.store(shortKey, head);
    addOccurrence(shortKey, size, ref);
    return;
  }
  const kind = i8x16.splat(hexKind(size) as i8);
  const packed = i8x16.shuffle(packHex(head), kind, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14);
  const key = v128.bitselect(packed, head, i32x4.splat(-(isHex as i32)));
  const length = select<u32>(1 + ((size + 1) >> 1), size, isHex);
  setOccurrence(occurrences.add(OCCURRENCE_BYTES), key, length, ref);
}

/** Adds an occurrence of the token in `foldedToken`. Bytes past `MAX_TOKEN_BYTES` are not read. */
export function addFoldedKey(size: u32, ref: u32): void {
  if (size > (MAX_TOKEN_BYTES as u32)) {
    store<u8>(foldedToken - 1, LONG_KEY);
    addOccurrence(foldedToken - 1, MAX_TOKEN_BYTES + 1, ref);
    return;
  }
  v128.store(foldedToken + size, i8x16.splat(0));
  for (let at: usize = 0; at < size; at += 16) {
    if (areHex(v128.load(foldedToken + at))) continue;
    addOccurrence(foldedToken, size, ref);
    return;
  }
  for (let at: usize = 0; at < size; at += 16) {
    store<i64>(foldedToken + (at >> 1), i64x2.extract_lane(packHex(v128.load(foldedToken + at)), 0));
  }
  store<u8>(foldedToken - 1, hexKind(size));
  addOccurrence(foldedToken - 1, 1 + ((size + 1) >> 1), ref);
}

function hexKind(size: u32): u32 {
  return select<u32>(ODD_HEX_KEY, EVEN_HEX_KEY, size & 1);
}

/** Of the bytes that a token can hold, only the digits and a to f are no higher than f. */
function areHex(bytes: v128): bool {
  return !v128.any_true(i8x16.sub_sat_u(bytes, i8x16.splat(0x66)));
}

/** Packs up to sixteen zero-padded hex digits into the first eight bytes. The other eight are zero. */
function packHex(digits: v128): v128 {
  const isLetter = i8x16.gt_s(digits, i8x16.splat(0x39));
  const values = i8x16.add(v128.and(digits, i8x16.splat(0x0f)), v128.and(isLetter, i8x16.splat(9)));
  const pairs = v128.and(v128.or(i16x8.shl(values, 4), i16x8.shr_u(values, 8)), i16x8.splat(0xff));
  return i8x16.narrow_i16x8_u(pairs, i16x8.splat(0));
}
