/** Makes a bucket's tsidx and filter again from its journal, which stays as it is. */

import { DEFAULT_FALSE_POSITIVE_RATE } from '../bloom/split-block.js';
import { EventBatch } from '../event/events.js';
import type { Bucket, RangeReader } from './bucket.js';
import { EventMerger } from './merger.js';
import { encodeIndexFiles, type IndexFiles } from './v1/index-files.js';
import { Indexer } from './v1/indexer.js';
import { readJournal, type SlicePlace } from './v1/journal.js';

export async function reindex(reader: RangeReader, bucket: Bucket): Promise<IndexFiles> {
  const { id, journalBytes } = bucket;
  // Memory that is not shared is collected sooner.
  const gathering = new EventMerger(new EventBatch());
  gathering.batch.reserve(bucket.rawBytes, bucket.events);
  const places: SlicePlace[] = [];
  for await (const { slice, place } of readJournal(reader, journalBytes)) {
    gathering.addSlice(slice);
    places.push(place);
  }
  const indexer = new Indexer(gathering.batch.seal(), 0);
  for (const { firstEvent, events } of places) indexer.addUpTo(firstEvent + events);
  return encodeIndexFiles(id, places, indexer.finish(), DEFAULT_FALSE_POSITIVE_RATE);
}
