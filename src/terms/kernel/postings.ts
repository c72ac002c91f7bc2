/**
 * Records which *units* of a bucket have each term, and how many events of each block have it.
 *
 * The caller goes through a block's units, and through each unit's distinct values, and scans each value once. A term's
 * count is the sum of its values' weights. That is too high if it is in several columns, so the caller counts such a
 * term again, from `valueTerms`. Ids are too many to be worth a count or an entry in the lexicon, and go in `ids`.
 */

import { Region } from '../../base/kernel/region';
import { ANY_ID_KEY, ID_PREFIX_DIGITS } from '../key-kinds';
import { isIdHead, key, keyLength, makeKey, makeKeyOfHead } from './keys';
import { clearTerms, differ, hashOf, termAt, termBytes, termOfHead, termOfKey } from './table';
import { xxh64 } from './xxh64';

/** The `column` of a term that is in several. */
export const SEVERAL: u32 = -1;

/** An entry is two u32: a unit, or a count with `IS_COUNT`; and the offset of the term's next entry, or 0. */
export const log = new Region();
export const IS_COUNT: u32 = 1 << 31;
/** An entry is a u64, the XXH64 of an id's key; a u32, its first digits under their number; and a u32, its unit. */
export const ids = new Region();
export const ID_BYTES: usize = 16;
/** The terms of the present block, and those of each of its values in turn, as u32. */
export const blockTerms = new Region();
export const valueTerms = new Region();

/** The ids that were seen last, to skip their repeats. An entry is a head, and a u32 stamp. */
const RECENT_BITS: u32 = 10;
const RECENT: usize = memory.data(32 << RECENT_BITS, 16);
const ANY_ID: usize = memory.data<u8>([ANY_ID_KEY as u8], 16);

/** Units are numbered from 1, since a new term's is 0. */
export let unit: u32 = 0;
let firstUnit: u32 = 1;
let unitWithIds: u32 = 0;
let column: u32 = 0;
let value: u32 = 0;
let weight: u32 = 0;
let idStamp: u32 = 0;
let isMuted = false;

export function clearPostings(capacity: usize, seed: u32): void {
  clearTerms(capacity, seed);
  log.clear(capacity >> 1);
  log.add(8);
  ids.clear(capacity >> 1);
  memory.fill(RECENT, 0, 32 << RECENT_BITS);
  blockTerms.clear();
  valueTerms.clear();
  unit = unitWithIds = value = 0;
  firstUnit = 1;
}

/** The memory that the bucket needs so far. Ids count twice, because sorting copies them. */
export function usedBytes(): usize {
  return termBytes() + log.size + ids.size * 2;
}

export function startUnit(columnNumber: u32): void {
  unit++;
  column = columnNumber;
  idStamp = ++value;
}

/** `events` is the number of events that have the value. */
export function startValue(events: u32): void {
  value++;
  weight = events;
}

/** Starts a value of one event, whose own terms are passed over until `unmute`. Its decodings then add only theirs. */
export function startMuted(): void {
  startValue(1);
  valueTerms.clear();
  idStamp = value;
  isMuted = true;
}

export function unmute(): void {
  isMuted = false;
}

/** Gives a new stamp for `Term.value`. */
export function nextStamp(): u32 {
  return ++value;
}

export function endBlock(): void {
  for (let at = blockTerms.start; at < blockTerms.start + blockTerms.size; at += 4) {
    append(load<u32>(at), termAt(load<u32>(at)).count | IS_COUNT);
  }
  blockTerms.clear();
  valueTerms.clear();
  firstUnit = unit + 1;
}

export function expectTerms(count: usize): void {
  valueTerms.reserve(count << 2);
}

export function addToken(head: v128, size: u32): void {
  if (!isIdHead(head, size)) {
    inline.always(addWord(head));
  } else if (isNewId(head)) {
    makeKeyOfHead(head);
    addId(xxh64(key, keyLength), size);
  }
}

/** Adds an address, or a token that is no id. */
export function addWord(head: v128): void {
  inline.always(post(inline.always(termOfHead(head))));
}

/** Adds the token in `foldedToken`, which has more than 16 bytes. */
export function addFoldedToken(size: u32): void {
  if (!makeKey(size)) {
    post(termOfKey(key, keyLength));
    return;
  }
  const hash = xxh64(key, keyLength);
  if (isNewId(i64x2(hash, load<u32>(key) as i64))) addId(hash, size);
}

/** Adds a key that is in no text, such as a source's. */
export function addKey(start: usize, length: u32, events: u32): void {
  const term = termOfKey(start, length);
  // No value lists the key, so it must not be counted again from them.
  termAt(term).column = column;
  if (termAt(term).unit !== unit) enterUnit(term);
  termAt(term).count += events;
}

function post(term: u32): void {
  const state = termAt(term);
  if (state.value === value) return;
  state.value = value;
  if (isMuted) return;
  if (state.unit !== unit) enterUnit(term);
  state.count += weight;
  store<u32>(valueTerms.start + valueTerms.size, term);
  valueTerms.size += 4;
}

function enterUnit(term: u32): void {
  const state = termAt(term);
  if (state.unit < firstUnit) {
    store<u32>(blockTerms.add(4), term);
    state.count = 0;
    state.column = column;
  } else if (state.column !== column) {
    state.column = SEVERAL;
  }
  state.unit = unit;
  append(term, unit - 1);
}

function append(term: u32, number: u32): void {
  const state = termAt(term);
  const offset = log.size as u32;
  store<u64>(log.add(8), number as u64);
  if (state.last === 0) state.first = offset;
  else store<u32>(log.start + state.last, offset, 4);
  state.last = offset;
}

function isNewId(head: v128): bool {
  const recent = RECENT + ((hashOf(head) >> (32 - RECENT_BITS)) << 5);
  if (load<u32>(recent, 16) === idStamp && !differ(v128.load(recent), head)) return false;
  v128.store(recent, head);
  store<u32>(recent, idStamp, 16);
  return !isMuted;
}

/** Adds the id whose key was made last. */
function addId(hash: u64, size: u32): void {
  const digits = min<u32>(size, ID_PREFIX_DIGITS);
  const prefix = bswap<u32>(load<u32>(key)) & (0xffffff << ((ID_PREFIX_DIGITS - digits) << 2)) & 0xffffff;
  const at = ids.add(ID_BYTES);
  store<u64>(at, hash);
  store<u32>(at, prefix | (digits << 24), 8);
  store<u32>(at, unit - 1, 12);
  if (unitWithIds === unit) return;
  unitWithIds = unit;
  addKey(ANY_ID, 1, 1);
}
