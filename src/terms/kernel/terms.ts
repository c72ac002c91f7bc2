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
 * A slot of the table holds 8 bits of the hash above a 24-bit term number, counted from 1.
 */

import { Region } from './region';

export const RECORD_SHIFT: usize = 5;
export const LENGTH: usize = 16;
const LAST_EVENT: usize = 20;
export const HITS: usize = 24;
const TAIL: usize = 28;

const NUMBER_MASK: u32 = 0xffffff;
const FIRST_SLOT_COUNT: u32 = 1 << 12;

const recordRegion = new Region();
const slotRegion = new Region();
const hitRegion = new Region();
const longTerms = new Region();

export let records: usize = 0;
export let termCount: u32 = 0;
export let termBytes: usize = 0;
export let hits: usize = 0;
export let hitCount: u32 = 0;

let slots: usize = 0;
let slotMask: u32 = 0;
let longTermBytes: usize = 0;
let currentEvent: u32 = 0;

/** Forgets all terms. The expected counts only save the copying that growth would take. */
export function resetTerms(expectedTerms: u32, expectedHits: u32): void {
  termCount = 0;
  termBytes = 0;
  hitCount = 0;
  longTermBytes = 0;
  records = recordRegion.reserve((expectedTerms as usize) << RECORD_SHIFT);
  hits = hitRegion.reserve((expectedHits as usize) << 2);
  slotRegion.reserve((expectedTerms as usize) << 4);
  resizeTable(max(FIRST_SLOT_COUNT, (slotMask + 1) >> 1));
}

export function startEvent(event: u32): void {
  currentEvent = event + 1;
}

export function reserveHits(count: usize): void {
  hits = hitRegion.reserve(((hitCount as usize) + count) << 2, (hitCount as usize) << 2);
}

export function hit(term: u32): void {
  const record = records + ((term as usize) << RECORD_SHIFT);
  if (load<u32>(record, LAST_EVENT) === currentEvent) return;
  store<u32>(record, currentEvent, LAST_EVENT);
  store<u32>(record, load<u32>(record, HITS) + 1, HITS);
  store<u32>(hits + ((hitCount++ as usize) << 2), term);
}

/** The number of a term of up to 16 bytes, given padded with zeros. */
export function internShort(head: v128, length: u32): u32 {
  const hash = hashOf(head, length);
  let index = hash & slotMask;
  while (true) {
    const slot = load<u32>(slots + ((index as usize) << 2));
    if (slot === 0) return addTerm(head, length, hash, index);
    if ((slot ^ hash) <= NUMBER_MASK) {
      const term = (slot & NUMBER_MASK) - 1;
      const record = records + ((term as usize) << RECORD_SHIFT);
      if (!v128.any_true(v128.xor(v128.load(record), head)) && load<u32>(record, LENGTH) === length) return term;
    }
    index = (index + 1) & slotMask;
  }
}

/** The number of the term at `bytes`, of any length. Up to 16 bytes after it are read and ignored. */
export function intern(bytes: usize, length: u32): u32 {
  if (length <= 16) return internShort(firstBytes(v128.load(bytes), length), length);
  const hash = hashOfLong(bytes, length);
  let index = hash & slotMask;
  for (let slot: u32; (slot = load<u32>(slots + ((index as usize) << 2))) !== 0; index = (index + 1) & slotMask) {
    const known = (slot & NUMBER_MASK) - 1;
    if ((slot ^ hash) > NUMBER_MASK || lengthOf(known) !== length) continue;
    if (memory.compare(bytesOf(known), bytes, length) === 0) return known;
  }
  const tail = longTermBytes;
  longTermBytes += length;
  memory.copy(longTerms.reserve(longTermBytes, tail) + tail, bytes, length);
  return addTerm(v128.load(bytes), length, hash, index, tail as u32);
}

export function lengthOf(term: u32): u32 {
  return load<u32>(records + ((term as usize) << RECORD_SHIFT), LENGTH);
}

export function bytesOf(term: u32): usize {
  const record = records + ((term as usize) << RECORD_SHIFT);
  return load<u32>(record, LENGTH) <= 16 ? record : longTerms.start + load<u32>(record, TAIL);
}

/** Zeroes all but the first `count` bytes. */
export function firstBytes(bytes: v128, count: u32): v128 {
  const positions = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.and(bytes, i8x16.lt_s(positions, i8x16.splat(count as i8)));
}

function addTerm(head: v128, length: u32, hash: u32, index: u32, tail: u32 = 0): u32 {
  const term = termCount++;
  const used = (term as usize) << RECORD_SHIFT;
  if (used + 32 > recordRegion.capacity) records = recordRegion.reserve(used + 32, used);
  const record = records + used;
  v128.store(record, head);
  v128.store(record, i32x4(length, 0, 0, tail), LENGTH);
  termBytes += length;
  store<u32>(slots + ((index as usize) << 2), (hash & ~NUMBER_MASK) | termCount);
  if (termCount > slotMask >> 1) resizeTable((slotMask + 1) << 1);
  return term;
}

function resizeTable(slotCount: u32): void {
  slots = slotRegion.reserve((slotCount as usize) << 2);
  slotMask = slotCount - 1;
  memory.fill(slots, 0, (slotCount as usize) << 2);
  for (let term: u32 = 0; term < termCount; term++) {
    const length = lengthOf(term);
    const hash = length <= 16 ? hashOf(v128.load(bytesOf(term)), length) : hashOfLong(bytesOf(term), length);
    let index = hash & slotMask;
    while (load<u32>(slots + ((index as usize) << 2)) !== 0) index = (index + 1) & slotMask;
    store<u32>(slots + ((index as usize) << 2), (hash & ~NUMBER_MASK) | (term + 1));
  }
}

function hashOf(bytes: v128, seed: u32): u32 {
  const low = ((i64x2.extract_lane(bytes, 0) as u64) + seed) * 0x9e3779b97f4a7c15;
  const mixed = (low ^ (low >> 32) ^ (i64x2.extract_lane(bytes, 1) as u64)) * 0xc2b2ae3d27d4eb4f;
  return ((mixed >> 32) ^ (mixed >> 45)) as u32;
}

function hashOfLong(bytes: usize, length: u32): u32 {
  let hash = length;
  for (let at: u32 = 0; at + 16 < length; at += 16) hash = hashOf(v128.load(bytes + at), hash);
  return hashOf(v128.load(bytes + length - 16), hash);
}
