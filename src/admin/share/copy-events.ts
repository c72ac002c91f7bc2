/** Copies events, ids and all, from the buckets of one store into an index of another. */

import { setImmediate as pause } from 'node:timers/promises';
import type { FileSystem } from '../../base/file-system.js';
import { byArrival } from '../../bucket/bucket.js';
import type { EditedEvent, EventTest } from '../../bucket/merger.js';
import type { Slice } from '../../bucket/reader.js';
import { isHidden } from '../../store/catalog/hidden-events.js';
import { type StoredBucket, withBucket } from '../../store/catalog/snapshot.js';
import type { Compactor } from '../../store/maintenance/compactor.js';
import { MAX_BUCKET_EVENTS } from '../../store/write/bucket-size.js';

export interface Copying {
  readonly isWanted: EventTest;
  /** Gives each wanted event as it is to be written, or undefined to leave it out. */
  edit?(slice: Slice, i: number): EditedEvent | undefined;
  readonly bucketBytes: number;
  readonly signal?: AbortSignal;
}

/** Resolves to the number of events copied. */
export async function copyEvents(
  files: FileSystem,
  sources: readonly StoredBucket[],
  compactor: Compactor,
  { isWanted, edit, bucketBytes, signal }: Copying,
): Promise<number> {
  let merger = compactor.newMerger();
  let copied = 0;
  const commit = async (): Promise<void> => {
    if (merger.batch.count === 0) return;
    copied += merger.batch.count;
    await compactor.replace([], merger.inOrder());
    merger = compactor.newMerger();
  };
  for (const stored of sources.toSorted((a, b) => byArrival(a.bucket, b.bucket))) {
    const keep: EventTest = (slice, i) => !isHidden(stored, slice.writers[i], slice.sequences[i]) && isWanted(slice, i);
    await withBucket(files, stored, async (reader) => {
      for await (const { slice } of reader.allSlices()) {
        await pause(undefined, { signal });
        if (!edit) merger.addSlice(slice, keep);
        for (let i = 0; edit && i < slice.count; i++) {
          const edited = keep(slice, i) && edit(slice, i);
          if (edited) merger.addEdited(slice, i, edited);
        }
        if (merger.batch.textBytes >= bucketBytes || merger.batch.count >= MAX_BUCKET_EVENTS) await commit();
      }
    });
  }
  await commit();
  return copied;
}
