/** Encodes a warm bucket of layout 1: its journal, and the tsidx and Bloom filter that index the journal. */

import type { ByteWriter } from '../../base/bytes.js';
import { DEFAULT_FALSE_POSITIVE_RATE } from '../../bloom/split-block.js';
import { boundsOf } from '../../event/bounds.js';
import { EventBatch, type Events } from '../../event/events.js';
import { TERM_RULES_VERSION } from '../../terms/tokenizer.js';
import type { Bucket, LexiconSummary } from '../bucket.js';
import type { Contents } from '../files.js';
import { EventMerger } from '../merger.js';
import type { BucketReader, SliceInfo } from '../reader.js';
import { BLOOM, encodeFilter } from './filter-file.js';
import { type EncodedTerms, Indexer } from './indexer.js';
import { JOURNAL } from './journal.js';
import { appendSlice } from './slice-writer.js';
import { encodeTsidx, TSIDX } from './tsidx.js';

interface IndexFiles {
  readonly lexicon: LexiconSummary;
  readonly contents: Contents;
}

/** Takes events from `from` on, until they end or the lexicon is full. The journal's bytes are a view of `journal`. */
export function encodeBucket(
  newId: () => string,
  events: Events,
  from: number,
  journal: ByteWriter,
  { falsePositiveRate, sliceBytes }: { falsePositiveRate?: number; sliceBytes?: number },
): { bucket: Bucket; contents: Contents } {
  journal.length = 0;
  const indexer = new Indexer(events, from);
  const slices: SliceInfo[] = [];
  let to = from;
  while (to < events.count && !indexer.isFull) {
    const slice = appendSlice(journal, events, to, to - from, sliceBytes);
    slices.push(slice);
    to += slice.events;
    indexer.addUpTo(to);
  }

  const id = newId();
  const { lexicon, contents } = encodeIndexFiles(id, slices, indexer.finish(), falsePositiveRate);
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
  return { bucket, contents: [{ ...JOURNAL, bytes: journal.view() }, ...contents] };
}

/** Builds the tsidx and the Bloom filter again, for a journal that stays as it is. */
export async function reindex(reader: BucketReader): Promise<IndexFiles> {
  // The batch is not in shared memory, which is slower to be garbage-collected.
  const merger = new EventMerger(new EventBatch());
  merger.reserveFor([reader.bucket]);
  const slices: SliceInfo[] = [];
  for await (const { slice, info } of reader.allSlices()) {
    merger.addSlice(slice);
    slices.push(info);
  }
  const indexer = new Indexer(merger.batch.seal(), 0);
  for (const { firstEvent, events } of slices) indexer.addUpTo(firstEvent + events);
  return encodeIndexFiles(reader.bucket.id, slices, indexer.finish());
}

function encodeIndexFiles(
  bucketId: string,
  slices: readonly SliceInfo[],
  terms: EncodedTerms,
  falsePositiveRate = DEFAULT_FALSE_POSITIVE_RATE,
): IndexFiles {
  const tsidx = { ...TSIDX, bytes: encodeTsidx(bucketId, slices, terms) };
  const { blocks, file } = encodeFilter(bucketId, terms.hashes, falsePositiveRate);
  const lexicon = {
    rules: TERM_RULES_VERSION,
    terms: terms.count,
    filterBlocks: blocks,
    filterBytes: file.length,
    tsidxBytes: tsidx.bytes.length,
    buildBytes: terms.buildBytes,
  };
  return { lexicon, contents: [tsidx, { ...BLOOM, bytes: file }] };
}
