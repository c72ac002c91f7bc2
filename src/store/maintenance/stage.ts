/** Builds new buckets in a keeper's staging folder, ready for the commit that brings them in. */

import { join } from 'node:path';
import { isDiskFull, writeSynced } from '../../base/file-system.js';
import { DEFAULT_FALSE_POSITIVE_RATE } from '../../bloom/split-block.js';
import { type Bucket, JOURNAL } from '../../bucket/bucket.js';
import { BucketBuilder } from '../../bucket/builder.js';
import type { Contents } from '../../bucket/contents.js';
import { SLICE_BYTES } from '../../bucket/v1/journal.js';
import type { Events } from '../../event/events.js';
import { syncStaged } from '../write/sync-staged.js';
import type { Compactor } from './compactor.js';

export interface Staged {
  readonly bucket: Bucket;
  /** Its files, if the disk had no room for them. The lexicon and filter then follow once the old bucket is gone. */
  readonly unwritten?: Contents;
}

/** `old` are the buckets that the events come from. */
export async function stageBuckets(keeper: Compactor, events: Events, old: readonly Bucket[]): Promise<Staged[]> {
  const { pool, staging } = keeper;
  const { files } = keeper.index;
  const job = { events, folder: staging, falsePositiveRate: DEFAULT_FALSE_POSITIVE_RATE, sliceBytes: SLICE_BYTES };
  try {
    const buckets = await (await pool.start(job)).built;
    for (const { id } of buckets) await syncStaged(files, join(staging, id));
    return buckets.map((bucket) => ({ bucket }));
  } catch (error) {
    // Only a deletion is sure to leave more room than it takes.
    if (!isDiskFull(error) || old.length !== 1 || events.count >= old[0].events) throw error;
  }
  for (const id of files.list(staging)) files.remove(join(staging, id));
  const staged: Staged[] = [];
  for (const { bucket, contents } of new BucketBuilder(files).encodeAll(job)) {
    const folder = join(staging, bucket.id);
    files.makeFolder(folder);
    if (!old[0].home) await writeSynced(files, join(folder, JOURNAL), contents[JOURNAL]);
    await files.syncFolder(folder);
    staged.push({ bucket, unwritten: contents });
  }
  return staged;
}
