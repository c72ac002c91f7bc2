/**
 * Records the terms of texts, by the rules of `../tokenizer.ts`.
 *
 * The table of terms is far larger than the processor's cache, and waiting for it token by token would take most of
 * the time. So texts are queued, and short loops that never branch fetch what all of their tokens will need at once.
 */

import { MAX_TOKEN_BYTES } from '../key-kinds';
import { hitAddresses } from './address';
import {
  FIRST,
  findTokens,
  GUESS,
  HAS_ESCAPES,
  HAS_HIGH_BYTES,
  isDigit,
  MAY_HAVE_ADDRESS,
  SIZE,
  TOKEN_BYTES,
  traits,
} from './classify';
import { Region } from './region';
import {
  addHit,
  currentEvent,
  foldedToken,
  guessTerm,
  hitCount,
  hits,
  internFolded,
  internShort,
  RECORD_SHIFT,
  records,
  reserveHits,
  setHitCount,
  slotShift,
  slots,
} from './terms';
import { scanUnicode } from './unicode';

/** Enough tokens to keep the memory busy, and few enough to stay in the cache. */
const QUEUE_TOKEN_BYTES: usize = 512 * TOKEN_BYTES;
const MAX_QUEUED_TEXTS: u32 = 64;

/** For each queued text, four u32: its start, its end, where its tokens end, and its traits. */
const texts: usize = memory.data(MAX_QUEUED_TEXTS << 4, 16);
const tokenRegion = new Region();
let textCount: u32 = 0;
let tokenBytes: usize = 0;

/** Tells whether the text may hide further words. */
export function queueText(start: usize, end: usize): bool {
  const tokens = tokenRegion.reserve(tokenBytes + ((end - start + 2) >> 1) * TOKEN_BYTES, tokenBytes);
  tokenBytes = findTokens(start, end, tokens + tokenBytes) - tokens;
  v128.store(texts + ((textCount++ as usize) << 4), i32x4(start as i32, end as i32, tokenBytes as i32, traits));
  return (traits & HAS_ESCAPES) !== 0 && hidesWords(start, end);
}

export function isQueueFull(): bool {
  return tokenBytes >= QUEUE_TOKEN_BYTES || textCount === MAX_QUEUED_TEXTS;
}

/** Closes the queue, whose texts must then go to `hitText` in turn. */
export function guessTerms(): void {
  const end = tokenRegion.start + tokenBytes;
  const table = slots;
  const shift = slotShift;
  for (let found = tokenRegion.start; found < end; found += TOKEN_BYTES) {
    store<u32>(found, inline.always(guessTerm(load<u32>(found, GUESS), table, shift)), GUESS);
  }
  const recordsAt = records;
  let fetched: u32 = 0;
  for (let found = tokenRegion.start; found < end; found += TOKEN_BYTES) {
    fetched |= load<u32>(recordsAt + ((load<u32>(found, GUESS) as usize) << RECORD_SHIFT));
  }
  // WASM has no prefetch, and a load whose value goes nowhere would be left out.
  store<u32>(foldedToken, fetched);
  textCount = 0;
  tokenBytes = 0;
}

/** Records the hits of the queued text with this number, for the current event. */
export function hitText(number: u32): void {
  const text = texts + ((number as usize) << 4);
  const start = load<usize>(text);
  const end = load<usize>(text, 4);
  const tokens = tokenRegion.start + (number === 0 ? 0 : load<usize>(text - 16, 8));
  const tokensEnd = tokenRegion.start + load<usize>(text, 8);
  const ownTraits = load<u32>(text, 12);
  reserveHits(end - start + 1);
  if (ownTraits & HAS_HIGH_BYTES) {
    scanUnicode(start, end);
    return;
  }
  hitTokens(tokens, tokensEnd);
  if (ownTraits & MAY_HAVE_ADDRESS) hitAddresses(tokens, tokensEnd, end);
}

/** Follows up each guess. A token is looked up in earnest only if its guess is wrong, as it is for a new term. */
function hitTokens(tokens: usize, tokensEnd: usize): void {
  const event = currentEvent;
  const hitsAt = hits;
  let recordsAt = records;
  let count = hitCount;
  for (let found = tokens; found < tokensEnd; found += TOKEN_BYTES) {
    let term = load<u32>(found, GUESS);
    if (v128.any_true(v128.xor(v128.load(recordsAt + ((term as usize) << RECORD_SHIFT)), v128.load(found)))) {
      term = internAscii(found);
      recordsAt = records;
    }
    count = inline.always(addHit(term, recordsAt, hitsAt, count, event));
  }
  setHitCount(count);
}

function internAscii(found: usize): u32 {
  const length = load<u32>(found, SIZE);
  if (length < 16) return internShort(v128.load(found), length);
  const first = load<usize>(found, FIRST);
  for (let at: u32 = 0; at < min(length, MAX_TOKEN_BYTES); at += 16) {
    v128.store(foldedToken + at, v128.or(v128.load(first + at), i8x16.splat(0x20)));
  }
  return internFolded(length);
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

function isHexDigit(byte: u32): bool {
  return isDigit(byte) || (byte | 0x20) - 0x61 < 6;
}
