/** The journal of a frozen archive. It always has layout 1, so that `tar` and `zcat` are enough to read it. */

import { ByteWriter } from '../base/bytes.js';
import { EventBatch, type Events } from '../event/events.js';
import type { EncodedBucket } from './contents.js';
import { layoutOf } from './layouts.js';
import { EventMerger } from './merger.js';
import type { BucketReader } from './reader.js';
import { layout1 } from './v1/reader.js';
import { JOURNAL } from './v1/slice.js';
import { appendSlice, SLICE_BYTES } from './v1/slice-writer.js';

/**
 * Gives a bucket's verified journal in layout 1, and the record that describes it. The id and the events are the same,
 * so the Bloom filter still holds.
 */
export async function archiveJournal(reader: BucketReader): Promise<EncodedBucket> {
  const { bucket } = reader;
  if (layoutOf(bucket) === layout1) return { bucket, contents: await reader.verify('journal') };
  const spent: Events[] = [];
  const merger = new EventMerger(() => new EventBatch(spent.pop()));
  const journal = new ByteWriter();
  // Growing would copy it, and memory that is never written costs nothing.
  journal.reserve(bucket.rawBytes);
  // Damage costs a whole slice, so these are no larger than the bucket's own.
  const sliceBytes = Math.min(SLICE_BYTES, Math.ceil(bucket.rawBytes / bucket.slices));
  let slices = 0;
  for await (const { events } of merger.piecesOf(reader.allSlicesCounted(), bucket)) {
    for (let next = 0; next < events.count; slices++) {
      next += appendSlice(journal, events, next, next, sliceBytes).events;
      // Yields to the event loop, since an ingest may be running in this thread.
      await new Promise(setImmediate);
    }
    spent.push(events);
  }
  return {
    bucket: { ...bucket, layout: undefined, slices, journalBytes: journal.length },
    contents: [{ ...JOURNAL.file, bytes: journal.view() }],
  };
}
