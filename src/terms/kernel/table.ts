/** The hash table of a bucket's terms, apart from ids. A term is known by its offset in `terms`. */

import { Region } from '../../base/kernel/region';
import { sharedBytes } from './ascii';
import { entries, LONG_KEY_BYTES, LONG_KEY_LENGTH, listKey, listLongKey, longKeys } from './key-list';
import { key, keyLength, makeKeyOfHead } from './keys';
import { xxh64 } from './xxh64';

@unmanaged
export class Term {
  /** As `keys.ts` makes it. A term that is too long for one has its key's hash, and then all ones. */
  head!: v128;
  /** The last value, and the last unit, that had the term. */
  value!: u32;
  unit!: u32;
  /** How many of the present block's events have it, and in which column. */
  count!: u32;
  column!: u32;
  /** The ends of its list in the log of postings. */
  first!: u32;
  last!: u32;
  longKey!: u32;
}

const TERM_BYTES: usize = 48;
const FIRST_SLOT_BITS: u32 = 12;

const terms = new Region();
/** Each slot is a u32: a term, or 0. */
const slots = new Region();
let slotBits: u32 = 0;
let multiplier: u64 = 0;

/** `capacity` is an estimate of the memory that the terms will take. The seed keeps a log from forcing collisions. */
export function clearTerms(capacity: usize, seed: u32): void {
  terms.clear(capacity);
  terms.add(TERM_BYTES);
  entries.clear(capacity >> 2);
  longKeys.clear(capacity);
  multiplier = 0x9e3779b97f4a7c15 * (((seed as u64) << 1) | 1);
  makeSlots(FIRST_SLOT_BITS);
}

/** The list of keys counts twice, because sorting copies it. */
export function termBytes(): usize {
  return terms.size + (4 << slotBits) + entries.size * 2 + longKeys.size;
}

export function termAt(term: u32): Term {
  return changetype<Term>(terms.start + term);
}

export function hashOf(head: v128): u32 {
  const low = (i64x2.extract_lane(head, 0) as u64) * multiplier;
  return (((rotl<u64>(low, 32) ^ (i64x2.extract_lane(head, 1) as u64)) * multiplier) >> 32) as u32;
}

export function differ(a: v128, b: v128): bool {
  return v128.any_true(v128.xor(a, b));
}

export function termOfHead(head: v128): u32 {
  let slot = hashOf(head) >> (32 - slotBits);
  while (true) {
    const term = load<u32>(slots.start + (slot << 2));
    if (term === 0) return addShortTerm(head, slot);
    if (!differ(termAt(term).head, head)) return term;
    slot = nextSlot(slot);
  }
}

/** For a key that is not the key of any head. */
export function termOfKey(start: usize, length: u32): u32 {
  const head = i64x2(xxh64(start, length), -1);
  let slot = hashOf(head) >> (32 - slotBits);
  for (; load<u32>(slots.start + (slot << 2)) !== 0; slot = nextSlot(slot)) {
    const known = load<u32>(slots.start + (slot << 2));
    if (differ(termAt(known).head, head)) continue;
    const stored = longKeys.start + termAt(known).longKey;
    const hasLength = load<u32>(stored, LONG_KEY_LENGTH) === length;
    if (hasLength && sharedBytes(stored + LONG_KEY_BYTES, start, length) === length) return known;
  }
  const term = addTerm(head, slot);
  termAt(term).longKey = listLongKey(start, length, term);
  return term;
}

function nextSlot(slot: u32): u32 {
  return (slot + 1) & ((1 << slotBits) - 1);
}

function addShortTerm(head: v128, slot: u32): u32 {
  const term = addTerm(head, slot);
  makeKeyOfHead(head);
  listKey(key, keyLength, term);
  return term;
}

function addTerm(head: v128, slot: u32): u32 {
  const term = terms.size as u32;
  const at = terms.add(TERM_BYTES);
  v128.store(at, head);
  v128.store(at, i8x16.splat(0), 16);
  v128.store(at, i8x16.splat(0), 32);
  store<u32>(slots.start + (slot << 2), term);
  if (terms.size > (TERM_BYTES << slotBits) / 3) makeSlots(slotBits + 1);
  return term;
}

function makeSlots(bits: u32): void {
  slotBits = bits;
  memory.fill(slots.clear(4 << bits), 0, 4 << bits);
  for (let term = TERM_BYTES as u32; term < terms.size; term += TERM_BYTES as u32) {
    let slot = hashOf(termAt(term).head) >> (32 - bits);
    while (load<u32>(slots.start + (slot << 2)) !== 0) slot = nextSlot(slot);
    store<u32>(slots.start + (slot << 2), term);
  }
}
