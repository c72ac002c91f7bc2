/** Finds stored events by where they stood in their source. */

import type { FileSystem } from '../base/file-system.js';
import { isDamage, type RangeReader } from '../bucket/bucket.js';
import { countRange, noEvents } from '../bucket/event-set.js';
import { FilterFile } from '../bucket/filter-file.js';
import { readJournal, readSlice } from '../bucket/journal.js';
import type { Slice } from '../bucket/slice.js';
import { Tsidx } from '../bucket/tsidx.js';
import { streamOf } from '../events/events.js';
import { hashKey } from '../terms/kernel.js';
import { fieldKey, SOURCE_ID_FIELD } from '../terms/keys.js';
import { TERM_RULES_VERSION } from '../terms/tokenizer.js';
import { isPassedOver, type StoredBucket, withBucket } from './snapshot.js';

export interface LineRange {
  readonly sourceId: string;
  /** Both are included. */
  readonly firstLine: number;
  readonly lastLine: number;
}

export interface FoundEvent {
  readonly stored: StoredBucket;
  readonly slice: Slice;
  readonly i: number;
}

/** The events of a source that start within the lines, in the order in which they were read. */
export async function eventsAtLines(
  files: FileSystem,
  buckets: readonly StoredBucket[],
  range: LineRange,
): Promise<FoundEvent[]> {
  const found: FoundEvent[] = [];
  for (const stored of buckets) {
    for (const slice of await withBucket(files, stored, (reader) => slicesAtLines(reader, stored, range))) {
      for (const i of eventsOfSource(slice, range.sourceId)) {
        const isWithin = slice.lines[i] >= range.firstLine && slice.lines[i] <= range.lastLine;
        if (isWithin && !isPassedOver(stored, slice.writers[i], slice.sequences[i])) found.push({ stored, slice, i });
      }
    }
  }
  return found.sort(
    (a, b) =>
      a.slice.lines[a.i] - b.slice.lines[b.i] ||
      a.slice.writers[a.i] - b.slice.writers[b.i] ||
      a.slice.sequences[a.i] - b.slice.sequences[b.i],
  );
}

async function slicesAtLines(reader: RangeReader, stored: StoredBucket, range: LineRange): Promise<Slice[]> {
  try {
    if (stored.bucket.lexicon?.rules === TERM_RULES_VERSION) return await throughLexicon(reader, stored, range);
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  const slices: Slice[] = [];
  for await (const { slice } of readJournal(reader, stored.bucket.journalBytes)) {
    const { first, last } = linesOf(slice, range.sourceId);
    if (first <= range.lastLine && last >= range.firstLine) slices.push(slice);
  }
  return slices;
}

/** A source's lines rise through a bucket, so its slices can be searched by halves. */
async function throughLexicon(reader: RangeReader, { bucket }: StoredBucket, range: LineRange): Promise<Slice[]> {
  const key = fieldKey(SOURCE_ID_FIELD, range.sourceId);
  const [mayHave] = await new FilterFile(reader, bucket.id, bucket.lexicon?.filterBlocks ?? 0).mayContain([
    hashKey(key),
  ]);
  const tsidx = mayHave ? await Tsidx.open(reader, bucket.id) : undefined;
  const [posting] = (await tsidx?.findAll([key])) ?? [];
  if (!tsidx || !posting) return [];
  const events = noEvents(bucket.events);
  await tsidx.addEvents([posting], events);
  const places = (await tsidx.slices()).filter(
    ({ firstEvent, events: count }) => countRange(events, firstEvent, firstEvent + count) > 0,
  );

  let low = 0;
  for (let high = places.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (linesOf(await readSlice(reader, places[middle]), range.sourceId).last < range.firstLine) low = middle + 1;
    else high = middle;
  }
  const slices: Slice[] = [];
  for (const place of places.slice(low)) {
    const slice = await readSlice(reader, place);
    if (linesOf(slice, range.sourceId).first > range.lastLine) break;
    slices.push(slice);
  }
  return slices;
}

function eventsOfSource(slice: Slice, sourceId: string): number[] {
  if (!slice.streams.some((stream) => stream.sourceId === sourceId)) return [];
  return Array.from({ length: slice.count }, (_, i) => i).filter((i) => streamOf(slice, i).sourceId === sourceId);
}

function linesOf(slice: Slice, sourceId: string): { first: number; last: number } {
  const lines = eventsOfSource(slice, sourceId).map((i) => slice.lines[i]);
  return { first: Math.min(...lines), last: Math.max(...lines) };
}
