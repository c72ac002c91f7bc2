/** Writes the entries and the directory that `common/lexicon.ts` describes, for a new bucket or a joined one. */

import { Region } from '../../../base/kernel/region';
import { sharedBytes } from '../../../terms/kernel/ascii';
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

let blockEnd: usize = 0;
/** The last key. Its bytes must stay there until the next entry has been started. */
export let previousKey: usize = 0;
let previousLength: u32 = 0;

export function clearEntries(): void {
  directoryRows.clear();
  firstKeys.clear();
  blocks.clear();
  postings.clear();
  hashes.clear();
  blockEnd = 0;
}

/** Ends the entry of a term whose postings have just been written, and take `bytes`. */
export function writePosted(key: usize, shared: u32, rest: u32, count: u32, bytes: u32): void {
  const at = writeKey(key, shared, rest);
  const after = count - 2 <= 2 ? varint(at, (bytes * 4 + count - 1) * 2) : varint(varint(at, bytes * 8), count);
  blocks.size = after - blocks.start;
}

export function addDirectoryRow(): void {
  store<u32>(directoryRows.add(4), blocks.size);
  store<u32>(directoryRows.add(4), postings.size);
  store<u32>(directoryRows.add(4), firstKeys.size);
}

/** Starts a new block if this one is full, and returns the length of the prefix shared with the previous key. */
export function startEntry(key: usize, length: u32): u32 {
  store<u64>(hashes.add(8), xxh64(key, length));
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

export function writeSingle(key: usize, shared: u32, rest: u32, unit: u32): void {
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

export function varint(start: usize, value: u32): usize {
  let at = start;
  let rest = value;
  for (; rest >= 0x80; rest >>= 7) store<u8>(at++, rest | 0x80);
  store<u8>(at, rest);
  return at + 1;
}
