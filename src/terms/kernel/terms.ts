/**
 * Interns terms in an open-addressing table, and records each first use of a term in an event as a *hit*.
 *
 * A term's record is 32 bytes, so that one cache line settles a look-up:
 *
 *   offset  type  field
 *        0  v128  head       its first 16 bytes, padded with zeros
 *       16  u32   length
 *       20  u32   lastEvent  the last event that hit it, counted from 1
 *       24  u32   hits
 *       28  u32   tail       where all its bytes are in `longTerms`, if the head does not hold them
 *
 * A slot of the table holds a term's number, counted from 1, above the low 8 bits of its hash. The hash's high bits
 * pick the slot.
 */

import { LONG_KEY, MAX_TOKEN_BYTES } from '../key-kinds';
import { Region } from './region';

export const RECORD_SHIFT: usize = 5;
export const LENGTH: usize = 16;
const LAST_EVENT: usize = 20;
export const HITS: usize = 24;
const TAIL: usize = 28;

const TAG_BITS: u32 = 8;
const TAG_MASK: u32 = 0xff;
const FIRST_SLOT_COUNT: u32 = 1 << 12;

const recordRegion = new Region();
const slotRegion = new Region();
const hitRegion = new Region();
const longTerms = new Region();

/** Where a token is put to be interned. One byte before it is kept for the mark of a long token. */
export const foldedToken: usize = memory.data(MAX_TOKEN_BYTES + 64, 16) + 16;

export let records: usize = 0;
export let termCount: u32 = 0;
export let termBytes: usize = 0;
export let hits: usize = 0;
export let hitCount: u32 = 0;

export let slots: usize = 0;
export let slotShift: u32 = 0;
export let currentEvent: u32 = 0;

let slotMask: u32 = 0;
let longTermBytes: usize = 0;

/** Forgets all terms. The expected counts only save the copying that growth would take. */
export function resetTerms(expectedTerms: u32, expectedHits: u32): void {
  // The next bucket is likely to be like the last.
  const slotCount = max(FIRST_SLOT_COUNT, 2 << (32 - clz(termCount)));
  termCount = 0;
  termBytes = 0;
  hitCount = 0;
  longTermBytes = 0;
  reserveRecords(expectedTerms);
  hits = hitRegion.reserve((expectedHits as usize) << 2);
  slotRegion.reserve((expectedTerms as usize) << 4);
  resizeTable(slotCount);
}

/** Before the first record is one that no text matches, so that an empty slot needs no test of its own. */
function reserveRecords(count: u32): void {
  const start = recordRegion.reserve(
    ((count + 1) as usize) << RECORD_SHIFT,
    ((termCount + 1) as usize) << RECORD_SHIFT,
  );
  v128.store(start, i8x16.splat(-1));
  records = start + (1 << RECORD_SHIFT);
}

export function startEvent(event: u32): void {
  currentEvent = event + 1;
}

export function reserveHits(count: usize): void {
  hits = hitRegion.reserve(((hitCount as usize) + count) << 2, (hitCount as usize) << 2);
}

export function hit(term: u32): void {
  hitCount = inline.always(addHit(term, records, hits, hitCount, currentEvent));
}

/** Takes the globals as arguments, which a loop keeps in registers, and returns the new count. It never branches. */
export function addHit(term: u32, records: usize, hits: usize, hitCount: u32, event: u32): u32 {
  const record = records + ((term as usize) << RECORD_SHIFT);
  const isFirstUse = (load<u32>(record, LAST_EVENT) !== event) as u32;
  store<u32>(record, event, LAST_EVENT);
  store<u32>(record, load<u32>(record, HITS) + isFirstUse, HITS);
  store<u32>(hits + ((hitCount as usize) << 2), term);
  return hitCount + isFirstUse;
}

export function setHitCount(count: u32): void {
  hitCount = count;
}

/** The term in the slot where this hash belongs, if its tag fits; else -1. It is mostly the one wanted. */
export function guessTerm(hash: u32, slots: usize, slotShift: u32): u32 {
  const slot = load<u32>(slots + (((hash >> slotShift) as usize) << 2));
  return select<u32>(slot >> TAG_BITS, 0, ((slot ^ hash) & TAG_MASK) === 0) - 1;
}

/** The number of a term of up to 16 bytes, given padded with zeros. */
export function internShort(head: v128, length: u32): u32 {
  const hash = inline.always(hashOf(head));
  let index = hash >> slotShift;
  for (; slotAt(index) !== 0; index = (index + 1) & slotMask) {
    const slot = slotAt(index);
    if (((slot ^ hash) & TAG_MASK) !== 0) continue;
    const term = (slot >> TAG_BITS) - 1;
    const record = records + ((term as usize) << RECORD_SHIFT);
    if (!v128.any_true(v128.xor(v128.load(record), head)) && load<u32>(record, LENGTH) === length) return term;
  }
  return addTerm(head, length, hash, index);
}

/** The number of the term at `bytes`, of any length. Up to 16 bytes after it are read and ignored. */
export function intern(bytes: usize, length: u32): u32 {
  if (length <= 16) return internShort(firstBytes(v128.load(bytes), length), length);
  const hash = hashOfLong(bytes, length);
  let index = hash >> slotShift;
  for (; slotAt(index) !== 0; index = (index + 1) & slotMask) {
    const slot = slotAt(index);
    const known = (slot >> TAG_BITS) - 1;
    if (((slot ^ hash) & TAG_MASK) !== 0 || lengthOf(known) !== length) continue;
    if (memory.compare(bytesOf(known), bytes, length) === 0) return known;
  }
  const tail = longTermBytes;
  longTermBytes += length;
  memory.copy(longTerms.reserve(longTermBytes, tail) + tail, bytes, length);
  return addTerm(v128.load(bytes), length, hash, index, tail as u32);
}

export function internFolded(length: u32): u32 {
  if (length <= (MAX_TOKEN_BYTES as u32)) return intern(foldedToken, length);
  store<u8>(foldedToken - 1, LONG_KEY);
  return intern(foldedToken - 1, MAX_TOKEN_BYTES + 1);
}

export function lengthOf(term: u32): u32 {
  return load<u32>(records + ((term as usize) << RECORD_SHIFT), LENGTH);
}

export function bytesOf(term: u32): usize {
  const record = records + ((term as usize) << RECORD_SHIFT);
  return load<u32>(record, LENGTH) <= 16 ? record : longTerms.start + load<u32>(record, TAIL);
}

/** Zeroes all but the first `count` bytes. */
function firstBytes(bytes: v128, count: u32): v128 {
  const positions = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.and(bytes, i8x16.lt_s(positions, i8x16.splat(count as i8)));
}

function slotAt(index: u32): u32 {
  return load<u32>(slots + ((index as usize) << 2));
}

function addTerm(head: v128, length: u32, hash: u32, index: u32, tail: u32 = 0): u32 {
  if (((termCount + 2) as usize) << RECORD_SHIFT > recordRegion.capacity) reserveRecords(termCount + 1);
  const term = termCount++;
  const record = records + ((term as usize) << RECORD_SHIFT);
  v128.store(record, head);
  v128.store(record, i32x4(length, 0, 0, tail), LENGTH);
  termBytes += length;
  store<u32>(slots + ((index as usize) << 2), (termCount << TAG_BITS) | (hash & TAG_MASK));
  if (termCount > slotMask >> 1) resizeTable((slotMask + 1) << 1);
  return term;
}

function resizeTable(slotCount: u32): void {
  slots = slotRegion.reserve((slotCount as usize) << 2);
  slotMask = slotCount - 1;
  slotShift = clz(slotMask);
  memory.fill(slots, 0, (slotCount as usize) << 2);
  for (let term: u32 = 0; term < termCount; term++) {
    const length = lengthOf(term);
    const hash = length <= 16 ? hashOf(v128.load(bytesOf(term))) : hashOfLong(bytesOf(term), length);
    let index = hash >> slotShift;
    while (slotAt(index) !== 0) index = (index + 1) & slotMask;
    store<u32>(slots + ((index as usize) << 2), ((term + 1) << TAG_BITS) | (hash & TAG_MASK));
  }
}

export function hashOf(bytes: v128): u32 {
  const low = (i64x2.extract_lane(bytes, 0) as u64) * 0x9e3779b97f4a7c15;
  const high = (i64x2.extract_lane(bytes, 1) as u64) * 0xc2b2ae3d27d4eb4f;
  return ((low + high) >> 32) as u32;
}

function hashOfLong(bytes: usize, length: u32): u32 {
  let hash = length;
  // Each piece's last bytes reach only the top of its hash, and the rotation spreads them.
  for (let at: u32 = 0; at < length; at += 16) {
    hash = (rotl<u32>(hash, 15) ^ hashOf(v128.load(bytes + min(at, length - 16)))) * 0x9e3779b1;
  }
  return hash;
}
