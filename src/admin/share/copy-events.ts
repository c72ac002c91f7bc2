/** Copies events, ids and all, from the buckets of one store into an index of another. */

import { setImmediate as pause } from 'node:timers/promises';
import type { FileSystem } from '../../base/file-system.js';
import { byArrival } from '../../bucket/bucket.js';
import type { EditedEvent, EventTest } from '../../bucket/merger.js';
import type { Slice } from '../../bucket/reader.js';
import { isHidden, type StoredBucket, withBucket } from '../../store/catalog/snapshot.js';
import type { Compactor } from '../../store/maintenance/compactor.js';
import { MAX_BUCKET_EVENTS } from '../../store/write/bucket-size.js';

export interface Copying {
  readonly isWanted: EventTest;
  /** Gives each wanted event as it is to be written, or undefined to leave it out. */
  edit?(slice: Slice, i: number): EditedEvent | undefined;
  readonly bucketBytes: number;
  readonly signal?: AbortSignal;
}

/** Resolves to how many it copied. */
export async function copyEvents(
  files: FileSystem,
  sources: readonly StoredBucket[],
  keeper: Compactor,
  { isWanted, edit, bucketBytes, signal }: Copying,
): Promise<number> {
  let gathering = keeper.newGathering();
  let copied = 0;
  const commit = async (): Promise<void> => {
    if (gathering.batch.count === 0) return;
    copied += gathering.batch.count;
    await keeper.replace([], gathering.inOrder());
    gathering = keeper.newGathering();
  };
  for (const stored of sources.toSorted((a, b) => byArrival(a.bucket, b.bucket))) {
    const keep: EventTest = (slice, i) => !isHidden(stored, slice.writers[i], slice.sequences[i]) && isWanted(slice, i);
    await withBucket(files, stored, async (reader) => {
      for await (const { slice } of reader.allSlices()) {
        await pause(undefined, { signal });
        if (!edit) gathering.addSlice(slice, keep);
        for (let i = 0; edit && i < slice.count; i++) {
          const edited = keep(slice, i) && edit(slice, i);
          if (edited) gathering.addEdited(slice, i, edited);
        }
        if (gathering.batch.textBytes >= bucketBytes || gathering.batch.count >= MAX_BUCKET_EVENTS) await commit();
      }
    });
  }
  await commit();
  return copied;
}
