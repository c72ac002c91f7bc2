/**
 * Collects the ids of a joined bucket, and writes their slots. A part's slots and filter cannot give its ids back, so
 * the caller scans the units that have any. An id takes 12 bytes here: its hash, after the lexicon's, and its prefix.
 */

import { Region } from '../../../base/kernel/region';
import { ID_BYTES, ids } from '../../../terms/kernel/postings';
import { hashes } from './entries';
import { countId, endCounts, placeId, startSlots, writeGroups } from './slot-groups';

/** Distinct hashes are counted about this many at a time, so that their table stays small. */
const HASHES_PER_PASS: u32 = (1 << 20) - 1;

/** A u32 for each id. */
const prefixes = new Region();
/** Two u32 for each unit that has ids: its number, and the end of its prefixes. */
const runs = new Region();
const table = new Region();

/** Reserves the memory at once, since a region that grows leaves its old block behind. */
export function expectKeys(count: usize): void {
  hashes.reserve(count << 3);
  prefixes.reserve(count << 2);
}

/** Takes the ids that have been scanned since the last call. Units must come in order. */
export function keepIds(unit: u32): void {
  for (let id = ids.start; id < ids.start + ids.size; id += ID_BYTES) {
    store<u64>(hashes.add(8), load<u64>(id));
    store<u32>(prefixes.add(4), load<u32>(id, 8));
  }
  ids.clear();
  store<u32>(runs.add(4), unit);
  store<u32>(runs.add(4), prefixes.size);
}

/** The seed keeps a log from forcing its ids into one pass. */
export function countDistinctIds(seed: u32): u32 {
  const multiplier: u64 = 0x9e3779b97f4a7c15 * (((seed as u64) << 1) | 1);
  const passes = ((prefixes.size >> 2) as u32) / HASHES_PER_PASS + 1;
  let distinct: u32 = 0;
  for (let pass: u32 = 0; pass < passes; pass++) distinct += countShare(multiplier, pass, passes);
  return distinct;
}

function countShare(multiplier: u64, pass: u32, passes: u32): u32 {
  const bits = 33 - clz(min((prefixes.size >> 2) as u32, HASHES_PER_PASS));
  const slots = table.clear(8 << bits);
  memory.fill(slots, 0, 8 << bits);
  let distinct: u32 = 0;
  const end = hashes.start + hashes.size;
  for (let at = end - (prefixes.size << 1); at < end; at += 8) {
    const hash = load<u64>(at) | 1;
    // The upper half picks the pass, and the lower half the slot.
    const scaled = ((hash * multiplier) >> 32) * (passes as u64);
    if (((scaled >> 32) as u32) !== pass) continue;
    let slot = (scaled as u32) >> (32 - bits);
    let known = load<u64>(slots + (slot << 3));
    for (; known !== 0 && known !== hash; known = load<u64>(slots + (slot << 3))) slot = (slot + 1) & ((1 << bits) - 1);
    store<u64>(slots + (slot << 3), hash);
    distinct += (known === 0) as u32;
  }
  return distinct;
}

/** Sorts in the memory of the hashes, so build the filter first. */
export function joinSlots(distinct: u32, unitCount: u32): void {
  startSlots(distinct, (prefixes.size >> 2) as u32, unitCount, hashes);
  if (distinct === 0) return;
  for (let at = prefixes.start; at < prefixes.start + prefixes.size; at += 4) countId(load<u32>(at));
  endCounts();
  for (let run = runs.start, at = prefixes.start; run < runs.start + runs.size; run += 8)
    for (const end = prefixes.start + load<u32>(run, 4); at < end; at += 4) placeId(load<u32>(at), load<u32>(run));
  writeGroups();
}
