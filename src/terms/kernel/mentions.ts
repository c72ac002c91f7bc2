/**
 * A *mention* ties a key to one event, or to a stretch of rising event numbers. Sorting the mentions, and keeping
 * those of one key in the order of their making, gives the lexicon and each term's events.
 *
 * Most of a lexicon is ids that occur once. A table of them would be far larger than the processor's cache, whereas
 * mentions are written, sorted and read in order. So a mention holds its own key, laid out to compare as two numbers:
 *
 *   offset  type  field
 *        0  u64   the key's first 8 bytes, big-endian, padded with zeros
 *        8  u32   where   an event's number; or, by its flags, an offset in `stretches` or in `longKeys`
 *       12  u32   the key's next 3 bytes, above its length, or above `GOES_ON`
 *
 * A longer key is in `longKeys`: a u32 `where`, a u32 length, then all of its bytes. A stretch is a u32 count and a
 * u32 base, then that many u16 to add to the base; or, if the base is `WIDE`, that many u32.
 */

import { Region } from '../../base/kernel/region';
import { ADDRESS_KEY, EVEN_HEX_KEY, LONG_KEY, MAX_TOKEN_BYTES, ODD_HEX_KEY } from '../key-kinds';

export const MENTION_BYTES: usize = 16;
export const WHERE: usize = 8;
export const TAIL: usize = 12;
export const HELD_BYTES: u32 = 11;
export const GOES_ON: u32 = 0xff;

export const IN_STRETCH: u32 = 1 << 31;
export const IN_LONG_KEY: u32 = 1 << 30;
export const LONG_KEY_LENGTH: usize = 4;
export const LONG_KEY_BYTES: usize = 8;

export const STRETCH_BASE: usize = 4;
export const STRETCH_EVENTS: usize = 8;
export const WIDE: u32 = -1;

export const mentions = new Region();
export const stretches = new Region();
export const longKeys = new Region();

/** Where a token of more than 16 bytes is put, in lower case. One byte before it is kept for its kind. */
export const foldedToken: usize = memory.data(MAX_TOKEN_BYTES + 64, 16) + 16;
const shortKey: usize = memory.data(16, 16);

/** Zeroes all but the first `count` bytes. */
export function firstBytes(bytes: v128, count: u32): v128 {
  const positions = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.and(bytes, i8x16.lt_s(positions, i8x16.splat(count as i8)));
}

/** Fills in a mention. `key` is its first bytes, padded with zeros, and `length` is at most `HELD_BYTES` or `GOES_ON`. */
export function setMention(mention: usize, key: v128, length: u32, where: u32): void {
  v128.store(mention, i8x16.shuffle(key, key, 7, 6, 5, 4, 3, 2, 1, 0, 0, 0, 0, 0, 0, 10, 9, 8));
  store<u32>(mention, where, WHERE);
  store<u8>(mention, length, TAIL);
}

/** The bytes that a mention holds. What follows them is noise. */
export function heldKey(mention: v128): v128 {
  return i8x16.shuffle(mention, mention, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 0, 0, 0, 0, 0);
}

export function longKeyOf(mention: usize): usize {
  return longKeys.start + (load<u32>(mention, WHERE) & ~IN_LONG_KEY);
}

/** Padded, so that a wide one after it can be seen as a `Uint32Array`. */
export function narrowStretchBytes(count: u32): usize {
  return STRETCH_EVENTS + (((count + 1) >> 1) << 2);
}

/** Makes room for a stretch, and returns its `where`. */
export function addStretch(count: u32, base: u32): u32 {
  const offset = stretches.size as u32;
  const stretch = stretches.add(base === WIDE ? STRETCH_EVENTS + (count << 2) : narrowStretchBytes(count));
  store<u32>(stretch, count);
  store<u32>(stretch, base, STRETCH_BASE);
  return offset | IN_STRETCH;
}

export function stretchAt(where: u32): usize {
  return stretches.start + (where & ~IN_STRETCH);
}

/** Mentions any key. Up to 16 bytes after it are read and ignored. */
export function mentionKey(key: usize, length: u32, where: u32): void {
  const mention = mentions.add(MENTION_BYTES);
  if (length <= HELD_BYTES) {
    setMention(mention, firstBytes(v128.load(key), length), length, where);
    return;
  }
  setMention(mention, v128.load(key), GOES_ON, (longKeys.size as u32) | IN_LONG_KEY);
  const entry = longKeys.add(LONG_KEY_BYTES + length);
  store<u32>(entry, where);
  store<u32>(entry, length, LONG_KEY_LENGTH);
  for (let at: usize = 0; at < length; at += 16) v128.store(entry + at, v128.load(key + at), LONG_KEY_BYTES);
}

/** Mentions an address's key, or a token of up to 16 bytes in lower case. Either is padded with zeros. */
export function mentionShort(head: v128, where: u32): void {
  const isAddress = i8x16.extract_lane_u(head, 0) === ADDRESS_KEY;
  const size = select<u32>(5, ctz(~i8x16.bitmask(i8x16.ne(head, i8x16.splat(0)))), isAddress);
  const isHex = !isAddress && areHex(head);
  if (!isHex && size > HELD_BYTES) {
    v128.store(shortKey, head);
    mentionKey(shortKey, size, where);
    return;
  }
  const kind = i8x16.splat(hexKind(size) as i8);
  const packed = i8x16.shuffle(packHex(head), kind, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14);
  const key = v128.bitselect(packed, head, i32x4.splat(-(isHex as i32)));
  const length = select<u32>(1 + ((size + 1) >> 1), size, isHex);
  setMention(mentions.add(MENTION_BYTES), key, length, where);
}

/** Mentions the token in `foldedToken`, which has more than 16 bytes. Past `MAX_TOKEN_BYTES` they are not read. */
export function mentionFolded(size: u32, where: u32): void {
  if (size > (MAX_TOKEN_BYTES as u32)) {
    store<u8>(foldedToken - 1, LONG_KEY);
    mentionKey(foldedToken - 1, MAX_TOKEN_BYTES + 1, where);
    return;
  }
  v128.store(foldedToken + size, i8x16.splat(0));
  for (let at: usize = 0; at < size; at += 16) {
    if (areHex(v128.load(foldedToken + at))) continue;
    mentionKey(foldedToken, size, where);
    return;
  }
  for (let at: usize = 0; at < size; at += 16) {
    store<i64>(foldedToken + (at >> 1), i64x2.extract_lane(packHex(v128.load(foldedToken + at)), 0));
  }
  store<u8>(foldedToken - 1, hexKind(size));
  mentionKey(foldedToken - 1, 1 + ((size + 1) >> 1), where);
}

function hexKind(size: u32): u32 {
  return select<u32>(ODD_HEX_KEY, EVEN_HEX_KEY, size & 1);
}

/** Of the bytes that a token can hold, only the digits and a to f are no higher than f. */
function areHex(bytes: v128): bool {
  return !v128.any_true(i8x16.sub_sat_u(bytes, i8x16.splat(0x66)));
}

/** Sixteen digits, or zeros, as eight bytes and then zeros. */
function packHex(digits: v128): v128 {
  const isLetter = i8x16.gt_s(digits, i8x16.splat(0x39));
  const values = i8x16.add(v128.and(digits, i8x16.splat(0x0f)), v128.and(isLetter, i8x16.splat(9)));
  const pairs = v128.and(v128.or(i16x8.shl(values, 4), i16x8.shr_u(values, 8)), i16x8.splat(0xff));
  return i8x16.narrow_i16x8_u(pairs, i16x8.splat(0));
}
