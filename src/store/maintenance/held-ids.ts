/** Lists the ids of a bucket's events. The catalog has only their bounds, so this reads the slices' tables. */

import type { FileSystem } from '../../base/file-system.js';
import type { EventTest } from '../../bucket/merger.js';
import { IdSet } from '../../event/id-set.js';
import { type StoredBucket, withBucket } from '../catalog/snapshot.js';

export function idsIn(files: FileSystem, stored: StoredBucket, isWanted?: EventTest): Promise<IdSet> {
  return withBucket(files, stored, async (reader) => {
    const ids = new IdSet();
    for await (const { slice } of reader.allSlices()) {
      for (let i = 0; i < slice.count; i++)
        if (!isWanted || isWanted(slice, i)) ids.add(slice.writers[i], slice.sequences[i]);
    }
    return ids;
  });
}
