/** Writes the slots that say which units may have an id, in the form that `../id-slots.ts` describes. */

import { Region } from '../../../base/kernel/region';
import { ID_BYTES, ids, unit } from '../../../terms/kernel/postings';
import { GROUP_SLOTS, SLOT_MULTIPLIER } from '../codes';
import { hashes } from './lexicon';

/** A search for an id scans about this many units in vain. Halving it costs a bit for each id. */
const IDS_PER_SLOT: u32 = 1;

export const groupOffsets = new Region();
export const groups = new Region();
export let slotCount: u32 = 0;
export let riceBits: u32 = 0;

/** First a hash table of u32 offsets in `ids`, and then the ids' units in the order of their slots. */
const spare = new Region();
const slotEnds = new Region();
let pending: u64 = 0;
let pendingBits: u32 = 0;

/** Also adds each distinct id's hash to those for the Bloom filter. */
export function writeSlots(): void {
  const distinct = addDistinctHashes();
  slotCount = ((distinct + IDS_PER_SLOT * GROUP_SLOTS - 1) / (IDS_PER_SLOT * GROUP_SLOTS)) * GROUP_SLOTS;
  groupOffsets.clear();
  groups.clear();
  if (distinct === 0) return;
  riceBits = 63 - (clz((((slotCount as u64) * (unit as u64)) / ((ids.size / ID_BYTES) as u64)) | 1) as u32);
  sortBySlot();
  for (let first: u32 = 0, next: u32 = 0; first < slotCount; first += GROUP_SLOTS) {
    store<u32>(groupOffsets.add(4), groups.size);
    let expected: u32 = 0;
    for (let slot: u32 = 0; slot < (GROUP_SLOTS as u32); slot++) {
      for (const end = load<u32>(slotEnds.start + ((first + slot) << 2)); next < end; next++) {
        const number = slot * unit + load<u32>(spare.start + (next << 2));
        if (number >= expected) putRice(number - expected);
        expected = number + 1;
      }
    }
    putRice(GROUP_SLOTS * unit - expected);
    put(0, -pendingBits & 7);
  }
  store<u32>(groupOffsets.add(4), groups.size);
}

function addDistinctHashes(): u32 {
  const bits = 33 - clz((ids.size / ID_BYTES) as u32);
  const table = spare.clear(4 << bits);
  memory.fill(table, 0xff, 4 << bits);
  const before = hashes.size;
  for (let offset: usize = 0; offset < ids.size; offset += ID_BYTES) {
    const hash = load<u64>(ids.start + offset);
    for (let slot = (hash as u32) >> (32 - bits); ; slot = (slot + 1) & ((1 << bits) - 1)) {
      const known = load<u32>(table + (slot << 2));
      if (known === -1) {
        store<u32>(table + (slot << 2), offset);
        store<u64>(hashes.add(8), hash);
        break;
      }
      if (load<u64>(ids.start + known) === hash) break;
    }
  }
  return ((hashes.size - before) >> 3) as u32;
}

function slotAt(id: usize): usize {
  const hash = load<u32>(id, 8) * SLOT_MULTIPLIER;
  return slotEnds.start + (((((hash as u64) * (slotCount as u64)) >> 32) as usize) << 2);
}

/** A counting sort, which keeps each slot's units in order. */
function sortBySlot(): void {
  const end = ids.start + ids.size;
  memory.fill(slotEnds.clear(slotCount << 2), 0, slotCount << 2);
  for (let id = ids.start; id < end; id += ID_BYTES) store<u32>(slotAt(id), load<u32>(slotAt(id)) + 1);
  for (let at = slotEnds.start, sum: u32 = 0; at < slotEnds.start + (slotCount << 2); at += 4) {
    const count = load<u32>(at);
    store<u32>(at, sum);
    sum += count;
  }
  for (let id = ids.start; id < end; id += ID_BYTES) {
    const slot = slotAt(id);
    store<u32>(spare.start + (load<u32>(slot) << 2), load<u32>(id, 12));
    store<u32>(slot, load<u32>(slot) + 1);
  }
}

function putRice(gap: u32): void {
  let zeros = gap >> riceBits;
  for (; zeros >= 24; zeros -= 24) put(0, 24);
  put(((((gap & ((1 << riceBits) - 1)) as u64) << 1) | 1) << (zeros as u64), zeros + 1 + riceBits);
}

function put(value: u64, bits: u32): void {
  pending |= value << (pendingBits as u64);
  pendingBits += bits;
  store<u64>(groups.reserve(8), pending);
  groups.size += pendingBits >> 3;
  pending >>= (pendingBits & ~7) as u64;
  pendingBits &= 7;
}
