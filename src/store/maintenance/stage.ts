/** Builds new buckets in a keeper's staging folder, ready for the commit that brings them in. */

import { join } from 'node:path';
import { type FileSystem, isDiskFull, writeSynced } from '../../base/file-system.js';
import type { Bucket } from '../../bucket/bucket.js';
import { BucketBuilder } from '../../bucket/builder.js';
import { syncBuilt } from '../../bucket/contents.js';
import type { Contents } from '../../bucket/files.js';
import type { Events } from '../../event/events.js';
import type { BuildPool } from '../write/build-pool.js';

export interface Staged {
  readonly bucket: Bucket;
  /** Its files, if the disk had no room for them. The lexicon and filter then follow once the old bucket is gone. */
  readonly unwritten?: Contents;
}

/** `old` are the buckets that the events come from. */
export async function stageBuckets(
  files: FileSystem,
  pool: BuildPool,
  staging: string,
  events: Events,
  old: readonly Bucket[],
): Promise<Staged[]> {
  const job = { events, folder: staging };
  try {
    const buckets = await (await pool.start(job)).built;
    for (const bucket of buckets) await syncBuilt(files, join(staging, bucket.id), bucket);
    return buckets.map((bucket) => ({ bucket }));
  } catch (error) {
    // Only a deletion is sure to leave more room than it takes.
    if (!isDiskFull(error) || old.length !== 1 || events.count >= old[0].events) throw error;
  }
  for (const id of files.list(staging)) files.remove(join(staging, id));
  const staged: Staged[] = [];
  for (const { bucket, contents } of new BucketBuilder(files).buildInMemory(job)) {
    const folder = join(staging, bucket.id);
    files.makeFolder(folder);
    if (!old[0].home) await writeSynced(files, join(folder, contents[0].name), contents[0].bytes);
    await files.syncFolder(folder);
    staged.push({ bucket, unwritten: contents });
  }
  return staged;
}
