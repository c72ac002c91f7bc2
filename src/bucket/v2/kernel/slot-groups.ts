/** Sorts units by the slots of their ids, and writes the groups that `../id-slots.ts` describes. */

import { Region } from '../../../base/kernel/region';
import { GROUP_SLOTS, SLOT_MULTIPLIER } from '../codes';

/** A search for an id scans about this many units in vain. Halving it costs a bit for each id. */
const IDS_PER_SLOT: u32 = 1;

export const groupOffsets = new Region();
export const groups = new Region();
export let slotCount: u32 = 0;
export let riceBits: u32 = 0;

/** A u32 for each slot: first its number of ids, and then where its next unit goes. */
let slotEnds: usize = 0;
/** The ids' units as u32, in the order of their slots. */
let units: usize = 0;
let unitCount: u32 = 0;
let pending: u64 = 0;
let pendingBits: u32 = 0;

/**
 * Starts a counting sort of `total` ids, in the memory of `spare`. If there are any, call `countId` for each, then
 * `endCounts`, then `placeId` for each in the order of their units, and then `writeGroups`.
 */
export function startSlots(distinct: u32, total: u32, unitsInBucket: u32, spare: Region): void {
  slotCount = ((distinct + IDS_PER_SLOT * GROUP_SLOTS - 1) / (IDS_PER_SLOT * GROUP_SLOTS)) * GROUP_SLOTS;
  unitCount = unitsInBucket;
  groupOffsets.clear();
  groups.clear();
  if (distinct === 0) return;
  riceBits = 63 - (clz((((slotCount as u64) * (unitCount as u64)) / (total as u64)) | 1) as u32);
  slotEnds = spare.clear((slotCount + total) << 2);
  units = slotEnds + (slotCount << 2);
  memory.fill(slotEnds, 0, slotCount << 2);
}

/** `prefix` is the id's first digits under their number. */
export function countId(prefix: u32): void {
  store<u32>(slotAt(prefix), load<u32>(slotAt(prefix)) + 1);
}

export function endCounts(): void {
  for (let at = slotEnds, sum: u32 = 0; at < units; at += 4) {
    const count = load<u32>(at);
    store<u32>(at, sum);
    sum += count;
  }
}

export function placeId(prefix: u32, unit: u32): void {
  const slot = slotAt(prefix);
  store<u32>(units + (load<u32>(slot) << 2), unit);
  store<u32>(slot, load<u32>(slot) + 1);
}

export function writeGroups(): void {
  for (let first: u32 = 0, next: u32 = 0; first < slotCount; first += GROUP_SLOTS) {
    store<u32>(groupOffsets.add(4), groups.size);
    let expected: u32 = 0;
    for (let slot: u32 = 0; slot < (GROUP_SLOTS as u32); slot++) {
      for (const end = load<u32>(slotEnds + ((first + slot) << 2)); next < end; next++) {
        const number = slot * unitCount + load<u32>(units + (next << 2));
        if (number >= expected) putRice(number - expected);
        expected = number + 1;
      }
    }
    putRice(GROUP_SLOTS * unitCount - expected);
    put(0, -pendingBits & 7);
  }
  store<u32>(groupOffsets.add(4), groups.size);
}

function slotAt(prefix: u32): usize {
  const hash = prefix * SLOT_MULTIPLIER;
  return slotEnds + (((((hash as u64) * (slotCount as u64)) >> 32) as usize) << 2);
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
