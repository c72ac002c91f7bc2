/** A cursor over lexicon blocks, whose format `../lexicon.ts` describes. A kernel instance has only one cursor. */

import { Region } from '../../../base/kernel/region';
import { EVEN_HEX_KEY, MAX_TOKEN_BYTES, ODD_HEX_KEY } from '../../../terms/key-kinds';
import { LONG_SHARED, LONG_SUFFIX, PREFIX, SUFFIX } from '../layout';

const blocks = new Region();
const key = new Region();
const text = new Region();
const DIGITS: usize = memory.data(MAX_TOKEN_BYTES + 16);

let next: usize = 0;
let nextPostings: u32 = 0;
let count: u32 = 0;
let at: u32 = 0;
let bytes: u32 = 0;

/** The current term as five u32: its key's address and size, and its postings' count, offset and size. */
const TERM: usize = memory.data(20, 4);

/** Resets the cursor, and returns the address at which the caller writes `size` bytes of blocks. */
export function openBlocks(size: usize, postingsAt: u32): usize {
  blocks.clear();
  key.clear();
  next = blocks.add(size);
  nextPostings = postingsAt;
  return next;
}

/** Returns the address at which the caller writes the text that `seekKey` or `seekFitting` looks for. */
export function soughtText(size: usize): usize {
  text.clear();
  return text.add(size);
}

export function currentTerm(): usize {
  store<u32>(TERM, key.start);
  store<u32>(TERM, key.size, 4);
  store<u32>(TERM, count, 8);
  store<u32>(TERM, at, 12);
  store<u32>(TERM, bytes, 16);
  return TERM;
}

export function nextTerm(): bool {
  if (next >= blocks.start + blocks.size) return false;
  const first = load<u32>(next);
  if (first & 1) {
    next += 3;
    count = 1;
    at = (first >> 6) & 0x3ffff;
    bytes = 0;
    takeSuffix(((first >> 1) & 3) + 1, ((first >> 3) & 7) + 1);
    return true;
  }
  next++;
  const shared = ((first >> 1) & 7) === LONG_SHARED ? takeVarint() : (first >> 1) & 7;
  takeSuffix(shared, ((first >> 4) & 15) === LONG_SUFFIX ? takeVarint() : (first >> 4) & 15);

  const sizes = takeVarint();
  const isSingle = (sizes & 1) === 1;
  count = isSingle ? 1 : (sizes & 6) === 0 ? takeVarint() : ((sizes & 6) >> 1) + 1;
  at = isSingle ? sizes >> 1 : nextPostings;
  bytes = isSingle ? 0 : sizes >> 3;
  nextPostings += bytes;
  if (!isSingle && bytes === 0) {
    at = takeVarint();
    bytes = takeVarint();
  }
  return true;
}

/** Advances to the first key that is not less than the text. Returns 0 if they are equal, and -1 if there is none. */
export function seekKey(): i32 {
  while (true) {
    const shared = memory.compare(key.start, text.start, min(key.size, text.size));
    const order = shared !== 0 ? shared : (key.size as i32) - (text.size as i32);
    if (order >= 0 && key.size > 0) return order;
    if (!nextTerm()) return -1;
  }
}

/** Advances until the token has the text as a prefix, suffix or infix. A `size` other than 0 is its exact length. */
export function seekFitting(place: i32, size: usize): bool {
  while (!fits(place, size)) if (!nextTerm()) return false;
  return true;
}

function fits(place: i32, size: usize): bool {
  const kind = load<u8>(key.start) as i32;
  const isPacked = kind === EVEN_HEX_KEY || kind === ODD_HEX_KEY;
  const length = isPacked ? (key.size - 1) * 2 - ((kind === ODD_HEX_KEY) as usize) : key.size;
  if (length < text.size || (size !== 0 && length !== size)) return false;
  const token = isPacked ? unpackHex() : key.start;
  const last = place === PREFIX ? token : token + length - text.size;
  for (let from = place === SUFFIX ? last : token; from <= last; from++)
    if (sharedWithText(from) === text.size) return true;
  return false;
}

function sharedWithText(from: usize): usize {
  let shared: usize = 0;
  while (shared < text.size && load<u8>(from + shared) === load<u8>(text.start + shared)) shared++;
  return shared;
}

function unpackHex(): usize {
  const spelling = i8x16(48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 97, 98, 99, 100, 101, 102);
  for (let i: usize = 1; i < key.size; i += 8) {
    const packed = v128.load8x8_u(key.start + i);
    const nibbles = v128.or(i16x8.shr_u(packed, 4), i16x8.shl(v128.and(packed, i16x8.splat(15)), 8));
    v128.store(DIGITS + (i - 1) * 2, v128.swizzle(spelling, nibbles));
  }
  return DIGITS;
}

function takeSuffix(shared: usize, size: usize): void {
  key.size = shared;
  const to = key.add(size);
  for (let i: usize = 0; i < size; i += 16) v128.store(to + i, v128.load(next + i));
  next += size;
}

function takeVarint(): u32 {
  let value: u32 = 0;
  for (let shift: u32 = 0, byte: u32 = 0x80; byte >= 0x80; shift += 7) {
    byte = load<u8>(next++);
    value |= (byte & 0x7f) << shift;
  }
  return value;
}
