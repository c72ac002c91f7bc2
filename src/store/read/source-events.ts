/** Finds stored events by where they stood in their source. */

import type { FileSystem } from '../../base/file-system.js';
import { type Bucket, isUnreadable, type RangeReader } from '../../bucket/bucket.js';
import { noEvents } from '../../bucket/event-set.js';
import { FilterFile } from '../../bucket/v1/filter-file.js';
import { readJournal, readSlice, type SlicePlace } from '../../bucket/v1/journal.js';
import { countParts, type Posting } from '../../bucket/v1/reader-kernel.js';
import type { Slice } from '../../bucket/v1/slice.js';
import { Tsidx } from '../../bucket/v1/tsidx.js';
import { streamOf } from '../../event/events.js';
import { hashKey } from '../../terms/kernel.js';
import { fieldKey, SOURCE_ID_FIELD } from '../../terms/keys.js';
import { TERM_RULES_VERSION } from '../../terms/tokenizer.js';
import { isHidden, type StoredBucket, withBucket } from '../catalog/snapshot.js';

export interface LineRange {
  readonly sourceId: string;
  /** Both are included. */
  readonly firstLine: number;
  readonly lastLine: number;
}

/** The events that one source has in one slice. */
export interface Share {
  readonly place: SlicePlace;
  readonly count: number;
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
        if (isWithin && !isHidden(stored, slice.writers[i], slice.sequences[i])) found.push({ stored, slice, i });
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
  const found = await ifLexiconServes(stored.bucket, () => throughLexicon(reader, stored, range));
  if (found) return found;
  const slices: Slice[] = [];
  for await (const { slice } of readJournal(reader, stored.bucket.journalBytes)) {
    const { first, last } = linesOf(slice, range.sourceId);
    if (first <= range.lastLine && last >= range.firstLine) slices.push(slice);
  }
  return slices;
}

/** A source's lines rise through a bucket, so its slices can be searched by halves. */
async function throughLexicon(reader: RangeReader, { bucket }: StoredBucket, range: LineRange): Promise<Slice[]> {
  const places = (await sharesInLexicon(reader, bucket, range.sourceId)).map(({ place }) => place);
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

/** The slices of a bucket that hold events of a source, in order. */
export async function sharesOfSource(
  reader: RangeReader,
  { bucket }: StoredBucket,
  sourceId: string,
): Promise<Share[]> {
  const shares = await ifLexiconServes(bucket, () => sharesInLexicon(reader, bucket, sourceId));
  return shares ?? (await sharesInJournal(reader, bucket)).get(sourceId) ?? [];
}

/** The same for every source, by its id. */
export async function sharesOfAllSources(reader: RangeReader, { bucket }: StoredBucket): Promise<Map<string, Share[]>> {
  const bySource = await ifLexiconServes(bucket, async () => {
    const tsidx = await Tsidx.open(reader, bucket.id);
    const prefix = fieldKey(SOURCE_ID_FIELD, '');
    const postings = new Map<string, Posting>();
    await tsidx.walk(prefix, prefix, (term) => {
      postings.set(term.key.toString('utf8', prefix.length), term);
    });
    const places = await tsidx.slices();
    const shares = new Map<string, Share[]>();
    for (const [id, posting] of postings) shares.set(id, await sharesOfPosting(tsidx, bucket, places, posting));
    return shares;
  });
  return bySource ?? sharesInJournal(reader, bucket);
}

/** False only if the bucket's filter rules out each of the lexicon's keys. */
export async function mayHoldAny(files: FileSystem, stored: StoredBucket, keys: readonly Buffer[]): Promise<boolean> {
  const { id, lexicon } = stored.bucket;
  const probe = (reader: RangeReader): Promise<boolean[]> =>
    new FilterFile(reader, id, lexicon?.filterBlocks ?? 0).mayContain(keys.map((key) => hashKey(key)));
  return (await ifLexiconServes(stored.bucket, () => withBucket(files, stored, probe)))?.includes(true) ?? true;
}

/** Undefined if the lexicon is missing, damaged or built by other rules, so that the journal must answer. */
async function ifLexiconServes<T>(bucket: Bucket, read: () => Promise<T>): Promise<T | undefined> {
  try {
    return bucket.lexicon?.rules === TERM_RULES_VERSION ? await read() : undefined;
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    return undefined;
  }
}

async function sharesInLexicon(reader: RangeReader, bucket: Bucket, sourceId: string): Promise<Share[]> {
  const key = fieldKey(SOURCE_ID_FIELD, sourceId);
  const filter = new FilterFile(reader, bucket.id, bucket.lexicon?.filterBlocks ?? 0);
  const [mayHave] = await filter.mayContain([hashKey(key)]);
  const tsidx = mayHave ? await Tsidx.open(reader, bucket.id) : undefined;
  const [posting] = (await tsidx?.findAll([key])) ?? [];
  return tsidx && posting ? sharesOfPosting(tsidx, bucket, await tsidx.slices(), posting) : [];
}

async function sharesOfPosting(
  tsidx: Tsidx,
  bucket: Bucket,
  places: readonly SlicePlace[],
  posting: Posting,
): Promise<Share[]> {
  const events = noEvents(bucket.events);
  await tsidx.addEvents([posting], events);
  const counts = countParts(
    events,
    Float64Array.from(places, (place) => place.events),
  );
  return places.map((place, i) => ({ place, count: counts[i] })).filter(({ count }) => count > 0);
}

async function sharesInJournal(reader: RangeReader, bucket: Bucket): Promise<Map<string, Share[]>> {
  const bySource = new Map<string, Share[]>();
  for await (const { slice, place } of readJournal(reader, bucket.journalBytes)) {
    for (const id of new Set(slice.streams.map(({ sourceId }) => sourceId))) {
      const share = { place, count: eventsOfSource(slice, id).length };
      if (share.count > 0 && !bySource.get(id)?.push(share)) bySource.set(id, [share]);
    }
  }
  return bySource;
}

export function eventsOfSource(slice: Slice, sourceId: string): number[] {
  if (!slice.streams.some((stream) => stream.sourceId === sourceId)) return [];
  return Array.from({ length: slice.count }, (_, i) => i).filter((i) => streamOf(slice, i).sourceId === sourceId);
}

function linesOf(slice: Slice, sourceId: string): { first: number; last: number } {
  const lines = eventsOfSource(slice, sourceId).map((i) => slice.lines[i]);
  return { first: Math.min(...lines), last: Math.max(...lines) };
}
