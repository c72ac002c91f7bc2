/** Encodes warm buckets of layout 2: a journal of blocks, and the tsidx and Bloom filter that index it. */

import type { ByteWriter } from '../../base/bytes.js';
import { DEFAULT_FALSE_POSITIVE_RATE } from '../../bloom/split-block.js';
import { type Bounds, boundsOf, joinBounds } from '../../event/bounds.js';
import { type Events, streamOf } from '../../event/events.js';
import { type Bucket, MAX_BUILD_BYTES } from '../bucket.js';
import { BLOOM, encodeFilter } from '../common/filter-file.js';
import { TSIDX } from '../common/lexicon-file.js';
import type { Contents } from '../files.js';
import { BLOCK_BYTES, planBlocks } from './block-plan.js';
import { JOURNAL } from './block-slice.js';
import { writeBlock } from './block-writer.js';
import { kernel, section } from './builder-kernel.js';
import { encodeTsidx, halvesOf, type IndexedBlock, summaryOf } from './index-files.js';
import { VERSION } from './tsidx.js';

const TERMS_PER_CALL = 4096;

export interface EncodeOptions {
  readonly falsePositiveRate?: number;
  /** The most text in a block. */
  readonly sliceBytes?: number;
}

interface Block extends IndexedBlock {
  readonly rawBytes: number;
  readonly hasFields: boolean;
}

/**
 * Makes more than one bucket only if the events have more terms than one may hold. A journal's bytes are a view of
 * `journal`, and a thread has one kernel, so finish with each bucket before asking for the next.
 */
export function* encodeBuckets(
  newId: () => string,
  events: Events,
  journal: ByteWriter,
  { falsePositiveRate = DEFAULT_FALSE_POSITIVE_RATE, sliceBytes = BLOCK_BYTES }: EncodeOptions,
): Generator<{ bucket: Bucket; contents: Contents }> {
  const { exports } = kernel;
  let blocks: Block[] = [];
  /** The source at whose block the last bucket was full. */
  let cutSource: string | undefined;
  for (const { events: some, from, to } of planBlocks(events, sliceBytes)) {
    // The rest of that source gets buckets of its own. Another's older events would make `byArrival` misplace them.
    if (cutSource !== undefined && streamOf(some, from).sourceId !== cutSource) {
      if (blocks.length > 0) yield finishBucket(newId(), blocks, journal, falsePositiveRate);
      [blocks, cutSource] = [[], undefined];
    }
    const last = blocks.at(-1);
    if (!last) {
      journal.length = 0;
      exports.clearPostings(Math.min(events.offsets[events.count] * 2, MAX_BUILD_BYTES), Math.random() * 2 ** 31);
    }
    const bounds = boundsOf(some, from, to);
    const offset = journal.length;
    const units = writeBlock(journal, some, from, to, bounds);
    const firstEvent = last ? last.firstEvent + last.events : 0;
    const rawBytes = some.offsets[to] - some.offsets[from];
    const hasFields = some.streams.some(({ fields }) => fields !== undefined && fields.length > 0);
    blocks.push({
      hasFields,
      offset,
      bytes: journal.length - offset,
      firstEvent,
      events: to - from,
      rawBytes,
      units,
      ...bounds,
    });
    if (exports.usedBytes() < MAX_BUILD_BYTES) continue;
    yield finishBucket(newId(), blocks, journal, falsePositiveRate);
    [blocks, cutSource] = [[], streamOf(some, to - 1).sourceId];
  }
  if (blocks.length > 0) yield finishBucket(newId(), blocks, journal, falsePositiveRate);
}

function finishBucket(
  id: string,
  blocks: readonly Block[],
  journal: ByteWriter,
  falsePositiveRate: number,
): { bucket: Bucket; contents: Contents } {
  const { exports } = kernel;
  const buildBytes = exports.usedBytes();
  exports.sortTerms();
  while (exports.writeTerms(TERMS_PER_CALL));
  exports.writeSlots();
  const tsidx = encodeTsidx(id, blocks, section, exports);
  const filter = encodeFilter(id, halvesOf(section('hashes')), falsePositiveRate);
  const bucket: Bucket = {
    id,
    layout: VERSION,
    state: 'warm',
    events: blocks.reduce((sum, { events }) => sum + events, 0),
    slices: blocks.length,
    rawBytes: blocks.reduce((sum, { rawBytes }) => sum + rawBytes, 0),
    journalBytes: journal.length,
    ...blocks.reduce<Bounds>((all, block) => joinBounds(all, block), blocks[0]),
    lexicon: { ...summaryOf(filter, tsidx, buildBytes), hasFields: blocks.some(({ hasFields }) => hasFields) },
  };
  const contents = [
    { ...JOURNAL.file, bytes: journal.view() },
    { ...TSIDX, bytes: tsidx },
    { ...BLOOM, bytes: filter.file },
  ];
  return { bucket, contents };
}
