/** The roll: turns events into warm buckets, each with its journal, tsidx and filter. It mostly runs in a worker. */

import { randomBytes } from 'node:crypto';
import { ByteWriter } from '../base/bytes.js';
import { type FileSystem, withFile } from '../base/file-system.js';
import { boundsOf } from '../event/bounds.js';
import type { Events } from '../event/events.js';
import { BLOOM, type Bucket, JOURNAL, TSIDX } from './bucket.js';
import type { Contents } from './contents.js';
import { encodeIndexFiles } from './v1/index-files.js';
import { Indexer } from './v1/indexer.js';
import { appendSlice, type SlicePlace } from './v1/journal.js';

export interface BuildJob {
  readonly events: Events;
  /** Each bucket becomes a folder in this one. Nothing is synced: the thread has better things to do than wait. */
  readonly folder: string;
  readonly falsePositiveRate: number;
  readonly sliceBytes: number;
}

/** Unique across machines, and in the order of their making. */
export function newBucketId(): string {
  return `${Date.now().toString(36).padStart(9, '0')}-${randomBytes(5).toString('hex')}`;
}

export class BucketBuilder {
  private readonly journal = new ByteWriter();

  constructor(private readonly files: FileSystem) {}

  /** More than one only if the events have more terms than one bucket may. */
  async build(job: BuildJob): Promise<Bucket[]> {
    const buckets: Bucket[] = [];
    for (let from = 0; from < job.events.count; from += buckets[buckets.length - 1].events) {
      const { bucket, contents } = this.encode(job, from);
      this.files.makeFolder(`${job.folder}/${bucket.id}`);
      // Every write is made before the first wait, while `this.journal` still holds this bucket.
      await Promise.all(
        Object.entries(contents).map(([name, bytes]) =>
          withFile(this.files, `${job.folder}/${bucket.id}/${name}`, 'create', (file) => file.write(0, bytes)),
        ),
      );
      buckets.push(bucket);
    }
    return buckets;
  }

  /** The same buckets as `build` makes, with their files in memory. */
  encodeAll(job: BuildJob): { bucket: Bucket; contents: Contents }[] {
    const encoded: { bucket: Bucket; contents: Contents }[] = [];
    for (let from = 0; from < job.events.count; from += encoded[encoded.length - 1].bucket.events) {
      const { bucket, contents } = this.encode(job, from);
      encoded.push({ bucket, contents: { ...contents, [JOURNAL]: Buffer.from(contents[JOURNAL]) } });
    }
    return encoded;
  }

  private encode(
    { events, falsePositiveRate, sliceBytes }: BuildJob,
    from: number,
  ): { bucket: Bucket; contents: Contents } {
    const { journal } = this;
    journal.length = 0;
    const indexer = new Indexer(events, from);
    const slices: SlicePlace[] = [];
    let to = from;
    while (to < events.count && !indexer.isFull) {
      const slice = appendSlice(journal, events, to, to - from, sliceBytes);
      slices.push(slice);
      to += slice.events;
      indexer.addUpTo(to);
    }

    const id = newBucketId();
    const { tsidx, bloom, lexicon } = encodeIndexFiles(id, slices, indexer.finish(), falsePositiveRate);
    const bucket: Bucket = {
      id,
      state: 'warm',
      events: to - from,
      slices: slices.length,
      rawBytes: events.offsets[to] - events.offsets[from],
      journalBytes: journal.length,
      ...boundsOf(events, from, to),
      lexicon,
    };
    return { bucket, contents: { [JOURNAL]: journal.view(), [TSIDX]: tsidx, [BLOOM]: bloom } };
  }
}
