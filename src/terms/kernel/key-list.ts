/**
 * The list of a bucket's distinct keys, which `sort.ts` puts in the lexicon's order. Each entry has the start of its
 * key inline, so that most comparisons are of two numbers:
 *
 *   offset  type  field
 *        0  u64   the key's first 8 bytes, big-endian, padded with zeros
 *        8  u32   ref: the caller's number for the key; or, with `IN_LONG_KEY`, an offset in `longKeys`
 *       12  u32   the key's next 3 bytes, and in the low byte its length or `TRUNCATED`
 *
 * A longer key is in `longKeys`: a u32 `ref`, a u32 length, then all of its bytes.
 */

import { Region } from '../../base/kernel/region';
import { firstBytes } from './ascii';

export const ENTRY_BYTES: usize = 16;
export const REF: usize = 8;
export const TAIL: usize = 12;
export const INLINE_BYTES: u32 = 11;
export const TRUNCATED: u32 = 0xff;

export const IN_LONG_KEY: u32 = 1 << 30;
export const LONG_KEY_LENGTH: usize = 4;
export const LONG_KEY_BYTES: usize = 8;

export const entries = new Region();
export const longKeys = new Region();

/** Writes an entry. `key` is its first bytes, zero-padded. `length` is `TRUNCATED` or up to `INLINE_BYTES`. */
export function setEntry(entry: usize, key: v128, length: u32, ref: u32): void {
  v128.store(entry, i8x16.shuffle(key, key, 7, 6, 5, 4, 3, 2, 1, 0, 0, 0, 0, 0, 0, 10, 9, 8));
  store<u32>(entry, ref, REF);
  store<u8>(entry, length, TAIL);
}

/** The key's bytes that are inline in an entry, in their natural order. The bytes after them are garbage. */
export function inlineKey(entry: v128): v128 {
  return i8x16.shuffle(entry, entry, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 0, 0, 0, 0, 0);
}

export function longKeyOf(entry: usize): usize {
  return longKeys.start + (load<u32>(entry, REF) & ~IN_LONG_KEY);
}

/** Up to 16 bytes after the key are read and ignored. */
export function listKey(key: usize, length: u32, ref: u32): void {
  if (length <= INLINE_BYTES) setEntry(entries.add(ENTRY_BYTES), firstBytes(v128.load(key), length), length, ref);
  else listLongKey(key, length, ref);
}

/** Keeps a key in `longKeys` whatever its length, and returns its offset there. */
export function listLongKey(key: usize, length: u32, ref: u32): u32 {
  const offset = longKeys.size as u32;
  const inline = firstBytes(v128.load(key), min(length, INLINE_BYTES));
  setEntry(entries.add(ENTRY_BYTES), inline, length > INLINE_BYTES ? TRUNCATED : length, offset | IN_LONG_KEY);
  const stored = longKeys.add(LONG_KEY_BYTES + length);
  store<u32>(stored, ref);
  store<u32>(stored, length, LONG_KEY_LENGTH);
  for (let at: usize = 0; at < length; at += 16) v128.store(stored + at, v128.load(key + at), LONG_KEY_BYTES);
  return offset;
}
