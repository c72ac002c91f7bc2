/** Makes a bucket's tsidx and filter again from its journal, which stays as it is. */

import { DEFAULT_FALSE_POSITIVE_RATE } from '../bloom/split-block.js';
import { EventBatch } from '../events/events.js';
import { TERM_RULES_VERSION } from '../terms/tokenizer.js';
import type { Bucket, LexiconSummary, RangeReader } from './bucket.js';
import { encodeFilter } from './filter-file.js';
import { Gathering } from './gathering.js';
import { Indexer } from './indexer.js';
import { readJournal, type SlicePlace } from './journal.js';
import { encodeTsidx } from './tsidx.js';

export interface Reindexed {
  readonly tsidx: Buffer;
  readonly bloom: Buffer;
  readonly lexicon: LexiconSummary;
}

export async function reindex(reader: RangeReader, bucket: Bucket): Promise<Reindexed> {
  const { id, journalBytes } = bucket;
  // Memory that is not shared is collected sooner.
  const gathering = new Gathering(new EventBatch());
  gathering.batch.reserve(bucket.rawBytes, bucket.events);
  const places: SlicePlace[] = [];
  for await (const { slice, place } of readJournal(reader, journalBytes)) {
    gathering.addSlice(slice);
    places.push(place);
  }
  const indexer = new Indexer(gathering.batch.seal(), 0);
  for (const { firstEvent, events } of places) indexer.addUpTo(firstEvent + events);
  const terms = indexer.finish();
  const tsidx = encodeTsidx(id, places, terms);
  const filter = encodeFilter(id, terms.hashes, DEFAULT_FALSE_POSITIVE_RATE);
  return {
    tsidx,
    bloom: filter.file,
    lexicon: {
      rules: TERM_RULES_VERSION,
      terms: terms.count,
      filterBlocks: filter.blocks,
      filterBytes: filter.file.length,
      tsidxBytes: tsidx.length,
    },
  };
}
