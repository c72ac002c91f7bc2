/** Saves every intact slice of a damaged journal. */

import { LogidxError } from '../../base/errors.js';
import { readWholeFile } from '../../base/file-system.js';
import { plural } from '../../base/text.js';
import { JOURNAL } from '../../bucket/bucket.js';
import { nextSliceStart, Slice, sliceSize } from '../../bucket/v1/slice.js';
import { mayHold } from '../../event/bounds.js';
import { IdSet } from '../../event/id-set.js';
import type { StoredBucket } from '../catalog/snapshot.js';
import type { Compactor } from '../maintenance/compactor.js';
import { locate } from '../tiers/bucket-files.js';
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
export async function salvage(keeper: Compactor, stored: StoredBucket): Promise<string> {
  const { bucket } = stored;
  const file = await wholeFileOf(keeper, stored);
  const gathering = keeper.newGathering();
  const seen = new IdSet();
  let strangers = 0;
  // What a hot journal has past its committed length will be read from its source again.
  for (const { slice } of intactSlices(bucket.state === 'hot' ? file.subarray(0, bucket.journalBytes) : file)) {
    gathering.addSlice(slice, ({ writers, sequences }, i) => {
      const before = seen.size;
      if (mayHold(bucket, [writers[i], sequences[i]])) seen.add(writers[i], sequences[i]);
      else strangers++;
      return seen.size > before;
    });
  }
  const saved = seen.size;
  if (strangers > 0 && saved === 0) {
    throw new LogidxError('BUCKET_DAMAGED', {
      message: 'It holds the events of another bucket.',
      remedy: 'Put the right file in its place, or move it away and add --drop-missing.',
    });
  }
  const kept = await setAside(keeper.index, `${bucket.id}.${bucket.state === 'frozen' ? 'tar' : JOURNAL}`, file);
  await keeper.replace([bucket], gathering.inOrder());
  // A catalog that was rebuilt has counted only the intact ones.
  const lost = bucket.lexicon || bucket.owner ? plural(bucket.events - saved, 'event') : 'an unknown number';
  return `Saved ${plural(saved, 'event')}, and lost ${lost}. The damaged file is kept as ${kept}.`;
}

/** All of it, since the original is removed: a file that was packed again has its journal at another offset. */
async function wholeFileOf({ index }: Compactor, { bucket, folder, storePath }: StoredBucket): Promise<Buffer> {
  const home = bucket.home ? locate(storePath, bucket.home) : folder;
  const path = bucket.state === 'frozen' ? home : `${home}/${JOURNAL}`;
  if (bucket.state !== 'remote') return readWholeFile(index.files, path);
  return (await (await import('../tiers/s3/s3-client.js')).clientFor(path).get(path)) ?? Buffer.alloc(0);
}
