/**
 * Counts a text's line feeds, and looks for needles in it, with SIMD. `../sieve.ts` calls this.
 *
 * Invariant: if a decoding of an event (`terms/decodings.ts`) has a needle, some block of the event is a hit. So
 * whatever could spell a part of one is a hit too: an escape, a colour code, or a letter that folds to ASCII.
 */

import {
  EDGE_BYTES,
  ENDS_WORD,
  FINE_BLOCK_BYTES,
  HIT,
  IN_PERCENT,
  IN_UNICODE,
  MAX_NEEDLES,
  NEEDLE_SLOT_BYTES,
  PIECE_BYTES,
  STARTS_WORD,
} from '../verdicts';

const text = memory.data(PIECE_BYTES + 3 * EDGE_BYTES, 64) + EDGE_BYTES;
const verdicts = memory.data((PIECE_BYTES / FINE_BLOCK_BYTES) * 2, 16);
const needles = memory.data(MAX_NEEDLES * NEEDLE_SLOT_BYTES, 16);
/** The flags of each byte. Those of 0x80 stand for every `\u` escape beyond ASCII. */
const escapes = memory.data(256, 16);

// V8 would build a constant vector again in each round of a loop, so these are loaded from memory.
/** Each of the bytes that `mayHide` knows, at the position of its own low four bits. */
const SUSPECTS = memory.data<u8>([0xb0, 0, 0, 0x23, 0, 0x25, 0, 0, 0, 0, 0xaa, 0x1b, 0x5c, 0, 0, 0]);
const LOW_BITS = memory.data<u8>([15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15]);
const LINE_FEED = memory.data<u8>([0x0a]);
const CASE_BIT = memory.data<u8>([0x20]);
/** A lane counts up to 255 line feeds. */
const STRIDE_BYTES: usize = 1024;

let hasSuspects = false;

export function textBuffer(): usize {
  return text;
}

export function verdictBuffer(): usize {
  return verdicts;
}

export function needleBuffer(): usize {
  return needles;
}

export function escapeBuffer(): usize {
  return escapes;
}

/** The text's edges must hold the bytes around it, or zeros. Returns whether any block is a hit. */
export function sieve(bytes: usize, blockBytes: usize, needleCount: usize): bool {
  let all: u32 = 0;
  for (let from: usize = 0; from < bytes; from += blockBytes) {
    const start = text + from;
    const end = text + min<usize>(from + blockBytes, bytes);
    let verdict = survey(start, end);
    for (let i: usize = 0; i < needleCount && (verdict & HIT) === 0; i++)
      if (hasNeedle(start, end, needles + i * NEEDLE_SLOT_BYTES)) verdict |= HIT;
    if (needleCount === 0) verdict &= ~HIT;
    store<u16>(verdicts + (from / blockBytes) * 2, verdict);
    all |= verdict;
  }
  return (all & HIT) !== 0;
}

/** Counts the line feeds, and makes the block a hit if it may hide a needle. */
function survey(start: usize, end: usize): u32 {
  let verdict: u32 = 0;
  for (let at = start; at < end; at += STRIDE_BYTES) {
    const stop = min<usize>(at + STRIDE_BYTES, end);
    verdict += countLineFeeds(at, stop);
    for (let part = at; hasSuspects && part < stop && (verdict & HIT) === 0; part += 16) {
      for (
        let found: u32 = i8x16.bitmask(suspectsIn(v128.load(part), v128.load(SUSPECTS), v128.load(LOW_BITS)));
        found !== 0;
        found &= found - 1
      )
        if (mayHide(part + ctz(found))) verdict |= HIT;
    }
  }
  return verdict;
}

/** Also sets `hasSuspects`. The loop has no call and no branch, so that V8 keeps its vectors in registers. */
function countLineFeeds(start: usize, end: usize): u32 {
  const suspects = v128.load(SUSPECTS);
  const low = v128.load(LOW_BITS);
  const lineFeed = v128.load8_splat(LINE_FEED);
  let counts = i8x16.splat(0);
  let any = counts;
  for (let at = start; at < end; at += 64) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    counts = i8x16.sub(counts, i8x16.add(i8x16.eq(a, lineFeed), i8x16.eq(b, lineFeed)));
    counts = i8x16.sub(counts, i8x16.add(i8x16.eq(c, lineFeed), i8x16.eq(d, lineFeed)));
    any = v128.or(any, v128.or(suspectsIn(a, suspects, low), suspectsIn(b, suspects, low)));
    any = v128.or(any, v128.or(suspectsIn(c, suspects, low), suspectsIn(d, suspects, low)));
  }
  hasSuspects = v128.any_true(any);
  return sumOf(counts);
}

function suspectsIn(bytes: v128, suspects: v128, low: v128): v128 {
  return i8x16.eq(i8x16.swizzle(suspects, v128.and(bytes, low)), bytes);
}

function sumOf(counts: v128): u32 {
  const sums = i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(counts));
  return (
    i32x4.extract_lane(sums, 0) +
    i32x4.extract_lane(sums, 1) +
    i32x4.extract_lane(sums, 2) +
    i32x4.extract_lane(sums, 3)
  );
}

function mayHide(at: usize): bool {
  const byte = load<u8>(at);
  if (byte === 0x5c) {
    const code = load<u8>(at, 1) === 0x75 ? hexAt(at + 2, 4) : -1;
    // U+0130 folds to "i", and U+212A to "k".
    return code === 0x130 || code === 0x212a || (code >= 0 && hasFlag(min(code, 0x80), IN_UNICODE));
  }
  if (byte === 0x25) {
    const code = hexAt(at + 1, 2);
    return code >= 0 && hasFlag(code, IN_PERCENT);
  }
  // "#033", which is rsyslog's ESC.
  if (byte === 0x23) return load<u32>(at) === 0x33333023;
  // The last bytes of U+0130 and U+212A.
  if (byte === 0xb0) return load<u8>(at - 1) === 0xc4;
  if (byte === 0xaa) return load<u8>(at - 1) === 0x84;
  return byte === 0x1b;
}

function hasFlag(code: i32, flag: i32): bool {
  return (load<u8>(escapes + code) & flag) !== 0;
}

/** -1 if the digits are not all hexadecimal. */
function hexAt(at: usize, digits: usize): i32 {
  let code = 0;
  for (let i: usize = 0; i < digits; i++) {
    const byte = load<u8>(at + i) as u32;
    if (byte - 0x30 < 10) code = code * 16 + (byte - 0x30);
    else if ((byte | 0x20) - 0x61 < 6) code = code * 16 + ((byte | 0x20) - 0x57);
    else return -1;
  }
  return code;
}

function hasNeedle(start: usize, end: usize, needle: usize): bool {
  const length = load<u8>(needle) as usize;
  const firsts = v128.load8_splat(needle, 2);
  const middles = v128.load8_splat(needle + (length >> 1), 2);
  const lasts = v128.load8_splat(needle + length, 1);
  const caseBit = v128.load8_splat(CASE_BIT);
  for (let at = start; at < end; at += 64) {
    const low = v128.or(endsAt(at, length, firsts, lasts, caseBit), endsAt(at + 16, length, firsts, lasts, caseBit));
    const high = v128.or(
      endsAt(at + 32, length, firsts, lasts, caseBit),
      endsAt(at + 48, length, firsts, lasts, caseBit),
    );
    if (!v128.any_true(v128.or(low, high))) continue;
    let found: u64 = 0;
    for (let part: usize = 0; part < 64; part += 16) {
      const inMiddle = i8x16.eq(v128.or(v128.load(at + part + (length >> 1)), caseBit), middles);
      found |= (i8x16.bitmask(v128.and(endsAt(at + part, length, firsts, lasts, caseBit), inMiddle)) as u64) << part;
    }
    for (; found !== 0; found &= found - 1)
      if (inline.always(isAt(at + (ctz(found) as usize), needle, length))) return true;
  }
  return false;
}

/** Case is ignored by setting the bit 0x20 of every byte, which the needle's bytes have already. */
function endsAt(at: usize, length: usize, firsts: v128, lasts: v128, caseBit: v128): v128 {
  return v128.and(
    i8x16.eq(v128.or(v128.load(at), caseBit), firsts),
    i8x16.eq(v128.or(v128.load(at + length - 1), caseBit), lasts),
  );
}

function isAt(at: usize, needle: usize, length: usize): bool {
  for (let i: usize = 1; i < length; i++) if ((load<u8>(at + i) | 0x20) !== load<u8>(needle + i, 2)) return false;
  const flags = load<u8>(needle, 1);
  if ((flags & ENDS_WORD) !== 0 && isWordByte(at + length)) return false;
  return (flags & STARTS_WORD) === 0 || !isWordByte(at - 1) || endsEscape(at);
}

function isWordByte(at: usize): bool {
  const byte = load<u8>(at) as u32;
  return byte - 0x30 < 10 || (byte | 0x20) - 0x61 < 26;
}

/** Whether what comes before may be an escape such as `\n`, `%20`, `#012` or `\u0020`. */
function endsEscape(at: usize): bool {
  return (
    load<u8>(at - 2) === 0x5c || load<u8>(at - 3) === 0x25 || load<u8>(at - 4) === 0x23 || load<u8>(at - 6) === 0x5c
  );
}
