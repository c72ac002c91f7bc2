/** The roll: turns events into warm buckets, each with its journal, tsidx and filter. It mostly runs in a worker. */

import { randomBytes } from 'node:crypto';
import { asBuffer, ByteWriter } from '../base/bytes.js';
import { type FileSystem, withFile } from '../base/file-system.js';
import { STREAM_FIELDS, visibleName } from '../events/event-fields.js';
import type { Events, Stream } from '../events/events.js';
import { spanOf } from '../events/span.js';
import { Indexer } from '../terms/kernel.js';
import { fieldKey, SOURCE_ID_FIELD } from '../terms/keys.js';
import { TERM_RULES_VERSION } from '../terms/tokenizer.js';
import { BLOOM, type Bucket, JOURNAL, TSIDX } from './bucket.js';
import { encodeFilter } from './filter-file.js';
import { appendSlice, sliceEnd } from './journal.js';
import { encodeTsidx } from './tsidx.js';

export interface BuildJob {
  readonly events: Events;
  /** Each bucket becomes a folder in this one. Nothing is synced: the thread has better things to do than wait. */
  readonly folder: string;
  readonly falsePositiveRate: number;
  readonly sliceBytes: number;
}

export interface BuildResult {
  /** More than one only if the events have more terms than one bucket may. */
  readonly buckets: Bucket[];
  /** The job's memory, to be filled again. */
  readonly spent: Events;
}

/** Unique across machines, and in the order of their making. */
export function newBucketId(): string {
  return `${Date.now().toString(36).padStart(9, '0')}-${randomBytes(5).toString('hex')}`;
}

export class BucketBuilder {
  private readonly journal = new ByteWriter();

  constructor(private readonly files: FileSystem) {}

  async build(job: BuildJob): Promise<BuildResult> {
    const buckets: Bucket[] = [];
    for (let from = 0; from < job.events.count; from += buckets[buckets.length - 1].events) {
      const { bucket, contents } = this.encode(job, from);
      this.files.makeFolder(`${job.folder}/${bucket.id}`);
      // Every write is made before the first wait, while `this.journal` still holds this bucket.
      await Promise.all(
        contents.map(([name, bytes]) =>
          withFile(this.files, `${job.folder}/${bucket.id}/${name}`, 'create', (file) => file.write(0, bytes)),
        ),
      );
      buckets.push(bucket);
    }
    return { buckets, spent: job.events };
  }

  private encode(
    { events, falsePositiveRate, sliceBytes }: BuildJob,
    from: number,
  ): { bucket: Bucket; contents: [string, Buffer][] } {
    const { journal } = this;
    journal.length = 0;
    const indexer = new Indexer(events.count - from);
    const feed = eventFeeder(indexer, events);
    const starts: number[] = [];
    let to = from;
    // Indexing and deflating each fill the processor's cache, so they do not take turns.
    while (to < events.count && !indexer.isFull) {
      starts.push(to);
      const end = sliceEnd(events, to, sliceBytes);
      feed(to, end);
      to = end;
    }
    const slices = starts.map((start) => appendSlice(journal, events, start, start - from, sliceBytes));

    const id = newBucketId();
    const terms = indexer.finish();
    const tsidx = encodeTsidx(id, slices, terms);
    const filter = encodeFilter(id, terms, falsePositiveRate);
    const bucket: Bucket = {
      id,
      state: 'warm',
      events: to - from,
      slices: slices.length,
      rawBytes: events.offsets[to] - events.offsets[from],
      journalBytes: journal.length,
      ...spanOf(events, from, to),
      lexicon: {
        rules: TERM_RULES_VERSION,
        terms: terms.count,
        filterBlocks: filter.blocks,
        filterBytes: filter.file.length,
        tsidxBytes: tsidx.length,
      },
    };
    return {
      bucket,
      contents: [
        [JOURNAL, journal.view()],
        [TSIDX, tsidx],
        [BLOOM, filter.file],
      ],
    };
  }
}

/** Gives the indexer a range of events, a run of one stream at a time. */
function eventFeeder(indexer: Indexer, events: Events): (from: number, to: number) => void {
  const { streamNumbers } = events;
  const termsOfStream: number[][] = [];
  return (from, to) => {
    indexer.load(asBuffer(events.text), events.offsets, from, to);
    for (let start = from, end = from + 1; start < to; start = end++) {
      const number = streamNumbers[start];
      while (end < to && streamNumbers[end] === number) end++;
      termsOfStream[number] ??= streamKeys(events.streams[number]).map((key) => indexer.intern(key));
      indexer.addLoaded(end - start, termsOfStream[number]);
    }
  };
}

export function streamKeys(stream: Stream): Buffer[] {
  return [
    fieldKey(SOURCE_ID_FIELD, stream.sourceId),
    ...STREAM_FIELDS.map((name) => fieldKey(name, stream[name])),
    // Under its own name, an indexed field called "host" would pass for the default field.
    ...(stream.fields ?? []).map(([name, value]) => fieldKey(visibleName(name), value)),
  ];
}
