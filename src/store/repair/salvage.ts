/** Saves every intact slice of a damaged journal. */

import { plural } from '../../base/text.js';
import { JOURNAL } from '../../bucket/bucket.js';
import { nextSliceStart, Slice, sliceSize } from '../../bucket/slice.js';
import type { Keeper } from '../life-cycle/keeper.js';
import { type StoredBucket, withBucket } from '../snapshot.js';
import { setAside } from './set-aside.js';

/** Each with where it ends. Past damage, it looks for the next header whose checksum holds. */
export function* intactSlices(journal: Buffer): Generator<{ slice: Slice; end: number }> {
  for (let at = nextSliceStart(journal, 0); at >= 0; ) {
    const end = at + (sliceSize(journal.subarray(at)) ?? 0);
    const slice = Slice.verified(journal.subarray(at, end));
    if (slice) yield { slice, end };
    at = nextSliceStart(journal, slice ? end : at + 1);
  }
}

/** Replaces the bucket by one of what is intact, and says what came of it. */
export async function salvage(keeper: Keeper, stored: StoredBucket): Promise<string> {
  const { bucket } = stored;
  const journal = await withBucket(keeper.index.files, stored, (reader) =>
    reader.read(JOURNAL, 0, bucket.journalBytes),
  );
  const kept = await setAside(keeper.index, `${bucket.id}.${JOURNAL}`, journal);
  const gathering = keeper.newGathering();
  for (const { slice } of intactSlices(journal)) gathering.addSlice(slice);
  const saved = gathering.batch.count;
  await keeper.replace([bucket], gathering.inOrder());
  // A catalog that was rebuilt has counted only the intact ones.
  const lost = bucket.events > saved ? plural(bucket.events - saved, 'event') : 'an unknown number';
  return `Saved ${plural(saved, 'event')}, and lost ${lost}. The damaged journal is kept as ${kept}.`;
}
