/** Builds warm buckets from events, and indexes joined ones. It usually runs in a worker thread. */

import { randomBytes } from 'node:crypto';
import { ByteWriter } from '../base/bytes.js';
import { type FileSystem, withFile } from '../base/file-system.js';
import type { Events } from '../event/events.js';
import { type Bucket, idPrefixAt } from './bucket.js';
import type { EncodedBucket } from './contents.js';
import { indexJoined, type JoinJob } from './joiner.js';
import { encodeBuckets } from './v2/encode.js';

export interface BuildJob {
  readonly events: Events;
  /** Each bucket becomes a folder in this one. The caller syncs the files, so that the thread need not wait. */
  readonly folder: string;
  readonly falsePositiveRate?: number;
  readonly sliceBytes?: number;
}

/** Ids are unique across machines, and sort by the time at which they were made. */
export function newBucketId(): string {
  return `${idPrefixAt(Date.now())}-${randomBytes(5).toString('hex')}`;
}

export class BucketBuilder {
  /** Reused for every bucket's journal. */
  private readonly journal = new ByteWriter();

  constructor(private readonly files: FileSystem) {}

  /** Makes more than one bucket only if the events have more terms than one may hold. */
  async build(job: BuildJob): Promise<Bucket[]> {
    const buckets: Bucket[] = [];
    for (const { bucket, contents } of this.encode(job)) {
      const folder = `${job.folder}/${bucket.id}`;
      this.files.makeFolder(folder);
      // Every write is made before the first wait, while `this.journal` still holds this bucket.
      await Promise.all(
        contents.map(({ name, bytes }) =>
          withFile(this.files, `${folder}/${name}`, 'create', (file) => file.write(0, bytes)),
        ),
      );
      buckets.push(bucket);
    }
    return buckets;
  }

  /** Makes the same buckets as `build`, but keeps their files in memory. */
  buildInMemory(job: BuildJob): EncodedBucket[] {
    return Array.from(this.encode(job), ({ bucket, contents: [journal, ...others] }) => ({
      bucket,
      contents: [{ ...journal, bytes: Buffer.from(journal.bytes) }, ...others],
    }));
  }

  join(job: JoinJob): Promise<Bucket> {
    return indexJoined(this.files, job);
  }

  /** This call chooses the layout of every new warm bucket. */
  private encode(job: BuildJob): Generator<EncodedBucket> {
    return encodeBuckets(newBucketId, job.events, this.journal, job);
  }
}
