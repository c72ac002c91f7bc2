/** Turns a bucket's terms into the lexicon that `common/lexicon.ts` describes, and the postings of `../tsidx.ts`. */

import { Region } from '../../../base/kernel/region';
import { sharedBytes } from '../../../terms/kernel/ascii';
import {
  ENTRY_BYTES,
  entries,
  IN_LONG_KEY,
  inlineKey,
  LONG_KEY_BYTES,
  LONG_KEY_LENGTH,
  longKeyOf,
  REF,
  TAIL,
} from '../../../terms/kernel/key-list';
import { IS_COUNT, log } from '../../../terms/kernel/postings';
import { sortEntries } from '../../../terms/kernel/sort';
import { termAt } from '../../../terms/kernel/table';
import { xxh64 } from '../../../terms/kernel/xxh64';
import { LONG_SHARED, LONG_SUFFIX } from '../../common/layout';

const BLOCK_BYTES: usize = 2048;
/** The most bytes that an entry takes besides its key. */
const MAX_ENTRY_EXTRA_BYTES: usize = 32;

export const directoryRows = new Region();
export const firstKeys = new Region();
export const blocks = new Region();
export const postings = new Region();
/** Each key's XXH64. */
export const hashes = new Region();

/** Two buffers for inline keys. They alternate, so that the previous key is still there for prefix compression. */
const INLINE_KEYS: usize = memory.data(48, 16);

let nextEntry: usize = 0;
let blockEnd: usize = 0;
let previousKey: usize = 0;
let previousLength: u32 = 0;

export function sortTerms(): void {
  sortEntries(entries.start, entries.start + entries.size);
  directoryRows.clear();
  firstKeys.clear();
  blocks.clear();
  postings.clear();
  hashes.clear();
  nextEntry = entries.start;
  blockEnd = 0;
}

/** Writes up to `count` more terms, and returns whether any are left. Short calls let V8 swap in optimised code. */
export function writeTerms(count: u32): bool {
  const end = entries.start + entries.size;
  for (const stop = min(end, nextEntry + count * ENTRY_BYTES); nextEntry < stop; nextEntry += ENTRY_BYTES) {
    if (load<u32>(nextEntry, REF) & IN_LONG_KEY) {
      const stored = longKeyOf(nextEntry);
      writeTerm(stored + LONG_KEY_BYTES, load<u32>(stored, LONG_KEY_LENGTH), load<u32>(stored));
    } else {
      const key = previousKey === INLINE_KEYS ? INLINE_KEYS + 16 : INLINE_KEYS;
      v128.store(key, inlineKey(v128.load(nextEntry)));
      writeTerm(key, load<u8>(nextEntry, TAIL), load<u32>(nextEntry, REF));
    }
  }
  if (nextEntry === end) addDirectoryRow();
  return nextEntry < end;
}

function writeTerm(key: usize, length: u32, term: u32): void {
  // A term that was seen only while muted is part of a timestamp.
  if (termAt(term).first === 0) return;
  store<u64>(hashes.add(8), xxh64(key, length));
  const shared = startEntry(key, length);
  const first = log.start + termAt(term).first;
  const second = load<u32>(first, 4);
  if (second === termAt(term).last && load<u32>(log.start + second) === (IS_COUNT | 1)) {
    writeSingle(key, shared, length - shared, load<u32>(first));
    return;
  }
  const before = postings.size;
  const count = writePostings(termAt(term).first);
  const bytes = (postings.size - before) as u32;
  const at = writeKey(key, shared, length - shared);
  const after = count - 2 <= 2 ? varint(at, (bytes * 4 + count - 1) * 2) : varint(varint(at, bytes * 8), count);
  blocks.size = after - blocks.start;
}

/** Returns the term's count in the whole bucket. */
function writePostings(first: u32): u32 {
  let total: u32 = 0;
  for (let entry = first, expected: u32 = 0; entry !== 0; ) {
    const unit = load<u32>(log.start + entry);
    entry = load<u32>(log.start + entry, 4);
    const next = load<u32>(log.start + entry);
    const count = next & IS_COUNT ? next & ~IS_COUNT : 0;
    let at = varint(postings.reserve(10), ((unit - expected) << 2) | min<u32>(count, 3));
    if (count >= 3) at = varint(at, count - 3);
    postings.size = at - postings.start;
    if (count > 0) entry = load<u32>(log.start + entry, 4);
    expected = unit + 1;
    total += count;
  }
  return total;
}

function addDirectoryRow(): void {
  store<u32>(directoryRows.add(4), blocks.size);
  store<u32>(directoryRows.add(4), postings.size);
  store<u32>(directoryRows.add(4), firstKeys.size);
}

/** Starts a new block if this one is full, and returns the length of the prefix shared with the previous key. */
function startEntry(key: usize, length: u32): u32 {
  if (blocks.size >= blockEnd) {
    blockEnd = blocks.size + BLOCK_BYTES;
    addDirectoryRow();
    memory.copy(firstKeys.add(length), key, length);
    previousLength = 0;
  }
  const shared = sharedBytes(previousKey, key, previousLength);
  previousKey = key;
  previousLength = length;
  return shared;
}

function writeSingle(key: usize, shared: u32, rest: u32, unit: u32): void {
  if ((((shared - 1) >> 2) | ((rest - 1) >> 3) | (unit >> 18)) !== 0) {
    blocks.size = varint(writeKey(key, shared, rest), unit * 2 + 1) - blocks.start;
    return;
  }
  const at = blocks.add(3 + rest);
  store<u32>(at, 1 | ((shared - 1) << 1) | ((rest - 1) << 3) | (unit << 6));
  store<u64>(at, load<u64>(key + shared), 3);
}

/** Writes the key of an entry in the long form, and returns the address after it. */
function writeKey(key: usize, shared: u32, rest: u32): usize {
  let at = blocks.reserve(rest + MAX_ENTRY_EXTRA_BYTES);
  store<u8>(at++, (min<u32>(shared, LONG_SHARED) << 1) | (min<u32>(rest, LONG_SUFFIX) << 4));
  if (shared >= (LONG_SHARED as u32)) at = varint(at, shared);
  if (rest >= (LONG_SUFFIX as u32)) at = varint(at, rest);
  for (let copied: u32 = 0; copied < rest; copied += 16) v128.store(at + copied, v128.load(key + shared + copied));
  return at + rest;
}

function varint(start: usize, value: u32): usize {
  let at = start;
  let rest = value;
  for (; rest >= 0x80; rest >>= 7) store<u8>(at++, rest | 0x80);
  store<u8>(at, rest);
  return at + 1;
}
