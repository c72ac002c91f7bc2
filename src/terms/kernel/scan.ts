/** Finds the tokens and addresses of a text, by the rules of `../tokenizer.ts`. */

import { ADDRESS_KEY, LONG_KEY, MAX_TOKEN_BYTES } from '../key-kinds';
import { Region } from './region';
import { firstBytes, hit, intern, internShort, reserveHits } from './terms';

/** From the tokenizer: the code point with its case folded, above its 2-bit class. */
declare function describeCodePoint(codePoint: u32): u32;

const SEPARATOR: u32 = 0;
const MARK: u32 = 2;
const ALONE: u32 = 3;
const DESCRIBED: u32 = 1 << 31;
const DOT: u32 = 0x2e;

const descriptions = new Region();
/** The token being folded. One byte before it is kept for the mark of a long token. */
const token: usize = memory.data(MAX_TOKEN_BYTES + 64, 16) + 16;

/** Records the hits of `start..end` for the current event, and tells whether the text may hide further words. */
export function scanText(start: usize, end: usize): bool {
  reserveHits(end - start + 1);
  let high = i8x16.splat(0);
  let escapes = i8x16.splat(0);
  for (let at = start; at < end; at += 16) {
    const bytes = firstBytes(v128.load(at), min(end - at, 16) as u32);
    high = v128.or(high, bytes);
    escapes = v128.or(escapes, v128.or(equal(bytes, 0x5c), v128.or(equal(bytes, 0x25), equal(bytes, 0x1b))));
  }
  if (i8x16.bitmask(high) === 0) scanAscii(start, end);
  else scanUnicode(start, end);
  return v128.any_true(escapes) && hidesWords(start, end);
}

/** Classifies 64 bytes at a time into a bit mask, whose edges are the starts and ends of tokens. */
function scanAscii(start: usize, end: usize): void {
  for (let block = start; block < end; ) {
    let word = wordMask(block) | (wordMask(block + 16) << 16);
    word |= (wordMask(block + 32) << 32) | (wordMask(block + 48) << 48);
    if (end - block < 64) word &= ((1 as u64) << ((end - block) as u64)) - 1;
    let starts = word & ~(word << 1);
    let ends = ~word & (word << 1);
    for (; ends !== 0; starts &= starts - 1, ends &= ends - 1) {
      const first = block + (ctz(starts) as usize);
      addAsciiToken(first, (ctz(ends) - ctz(starts)) as u32, end);
    }
    if (starts === 0) {
      block += 64;
    } else if (starts !== 1) {
      // A token runs past the block, so the next block starts with it.
      block += ctz(starts) as usize;
    } else {
      let after = block + 64;
      while (after < end && isAsciiWord(load<u8>(after))) after++;
      addAsciiToken(block, (after - block) as u32, end);
      block = after;
    }
  }
}

function addAsciiToken(first: usize, length: u32, textEnd: usize): void {
  // Digits already have the bit that turns a letter to lower case.
  const lowerCase = i8x16.splat(0x20);
  if (length <= 16) {
    hit(inline.always(internShort(firstBytes(v128.or(v128.load(first), lowerCase), length), length)));
    if (load<u8>(first + length) === DOT && length <= 3) addAddressAt(first, textEnd);
    return;
  }
  for (let at: u32 = 0; at < min(length, MAX_TOKEN_BYTES); at += 16) {
    v128.store(token + at, v128.or(v128.load(first + at), lowerCase));
  }
  addFoldedToken(length);
}

function addFoldedToken(length: u32): void {
  if (length === 0) return;
  if (length <= (MAX_TOKEN_BYTES as u32)) {
    hit(intern(token, length));
  } else {
    store<u8>(token - 1, LONG_KEY);
    hit(intern(token - 1, MAX_TOKEN_BYTES + 1));
  }
}

/** The caller has seen that no ASCII letter or digit stands before `first`. */
function addAddressAt(first: usize, end: usize): void {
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

/** One character at a time. A byte that is not UTF-8 separates tokens, as the U+FFFD that it decodes to does. */
function scanUnicode(start: usize, end: usize): void {
  let length: u32 = 0;
  for (let at = start; at < end; ) {
    const lead = load<u8>(at) as u32;
    let description: u32 = SEPARATOR;
    let size: usize = 1;
    if (lead >= 0x80) {
      size = sequenceSize(at, end);
      if (size > 1) description = describe(decode(at, size));
    } else if (isAsciiWord(lead)) {
      description = ((lead | 0x20) << 2) | 1;
      if (isDigit(lead) && (at === start || !isAsciiWord(load<u8>(at - 1)))) addAddressAt(at, end);
    }
    at += size;

    const kind = description & 3;
    if (kind === SEPARATOR || kind === ALONE) {
      addFoldedToken(length);
      length = 0;
      if (kind === ALONE) addFoldedToken(encode(description >> 2, token));
    } else if ((kind !== MARK || length > 0) && length <= (MAX_TOKEN_BYTES as u32)) {
      length += encode(description >> 2, token + length);
    }
  }
  addFoldedToken(length);
}

function describe(codePoint: u32): u32 {
  const entry = descriptions.reserve(0x110000 << 2) + ((codePoint as usize) << 2);
  if (load<u32>(entry) === 0) store<u32>(entry, describeCodePoint(codePoint) | DESCRIBED);
  return load<u32>(entry) & ~DESCRIBED;
}

/** The size of the well-formed UTF-8 sequence at `at`, or 1 if there is none. */
function sequenceSize(at: usize, end: usize): usize {
  const lead = load<u8>(at) as u32;
  if (lead < 0xc2 || lead > 0xf4) return 1;
  const size: usize = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (at + size > end) return 1;
  for (let i: usize = 1; i < size; i++) if ((load<u8>(at + i) & 0xc0) !== 0x80) return 1;
  const codePoint = decode(at, size);
  if (size === 3 && (codePoint < 0x800 || (codePoint & 0xf800) === 0xd800)) return 1;
  return size === 4 && (codePoint < 0x10000 || codePoint > 0x10ffff) ? 1 : size;
}

function decode(at: usize, size: usize): u32 {
  let codePoint = (load<u8>(at) as u32) & (0x7f >> (size as u32));
  for (let i: usize = 1; i < size; i++) codePoint = (codePoint << 6) | (load<u8>(at + i) & 0x3f);
  return codePoint;
}

function encode(codePoint: u32, to: usize): u32 {
  if (codePoint < 0x80) {
    store<u8>(to, codePoint);
    return 1;
  }
  const size: u32 = codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
  store<u8>(to, (0xff00 >> size) | (codePoint >> (6 * (size - 1))));
  for (let i: u32 = 1; i < size; i++) store<u8>(to + i, 0x80 | ((codePoint >> (6 * (size - 1 - i))) & 0x3f));
  return size;
}

/** Whether decoding could change the tokens. An escaped quote, slash or backslash is a separator either way. */
function hidesWords(start: usize, end: usize): bool {
  for (let at = start; at + 1 < end; at++) {
    const byte = load<u8>(at);
    if (byte !== 0x1b && byte !== 0x25 && byte !== 0x5c) continue;
    const next = load<u8>(at + 1) as u32;
    if (byte === 0x1b) return true;
    if (byte === 0x25 && isHexDigit(next) && isHexDigit(load<u8>(at + 2))) return true;
    if (byte === 0x5c && isEscapeLetter(next)) return true;
  }
  return false;
}

/** One of b, f, n, r, t and u. */
function isEscapeLetter(byte: u32): bool {
  return byte === 0x62 || byte === 0x66 || byte === 0x6e || byte === 0x72 || byte === 0x74 || byte === 0x75;
}

function wordMask(at: usize): u64 {
  const bytes = v128.load(at);
  const letters = inRange(v128.or(bytes, i8x16.splat(0x20)), 0x61, 26);
  return i8x16.bitmask(v128.or(letters, inRange(bytes, 0x30, 10))) as u64;
}

/** Shifts the range down to the lowest signed values, so that one comparison tests both of its ends. */
export function inRange(bytes: v128, first: u8, count: u8): v128 {
  return i8x16.lt_s(i8x16.add(bytes, i8x16.splat((0x80 - first) as i8)), i8x16.splat((0x80 + count) as i8));
}

function equal(bytes: v128, byte: i8): v128 {
  return i8x16.eq(bytes, i8x16.splat(byte));
}

function isDigit(byte: u32): bool {
  return byte - 0x30 < 10;
}

function isHexDigit(byte: u32): bool {
  return isDigit(byte) || (byte | 0x20) - 0x61 < 6;
}

function isAsciiWord(byte: u32): bool {
  return isDigit(byte) || (byte | 0x20) - 0x61 < 26;
}
