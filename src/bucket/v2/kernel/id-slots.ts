/** Writes the slots that say which units of a new bucket may have an id. */

import { Region } from '../../../base/kernel/region';
import { ID_BYTES, ids, unit } from '../../../terms/kernel/postings';
import { hashes } from './entries';
import { countId, endCounts, placeId, startSlots, writeGroups } from './slot-groups';

/** First a hash table of u32 offsets in `ids`, and then the memory of the sort. */
const spare = new Region();

/** Also adds each distinct id's hash to those for the Bloom filter. */
export function writeSlots(): void {
  const distinct = addDistinctHashes();
  startSlots(distinct, (ids.size / ID_BYTES) as u32, unit, spare);
  if (distinct === 0) return;
  const end = ids.start + ids.size;
  for (let id = ids.start; id < end; id += ID_BYTES) countId(load<u32>(id, 8));
  endCounts();
  for (let id = ids.start; id < end; id += ID_BYTES) placeId(load<u32>(id, 8), load<u32>(id, 12));
  writeGroups();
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
