/** Finds stored events by their source and line numbers. */

import type { FileSystem } from '../../base/file-system.js';
import { type Bucket, hasKnownTerms, ignoreUnreadable } from '../../bucket/bucket.js';
import type { BucketReader, Lexicon, Posting, Slice, SliceInfo } from '../../bucket/reader.js';
import { readSlice } from '../../bucket/reader.js';
import { streamOf } from '../../event/events.js';
import { hashKey } from '../../terms/kernel.js';
import { fieldKey, SOURCE_ID_FIELD } from '../../terms/keys.js';
import { isHidden } from '../catalog/hidden-events.js';
import { type StoredBucket, withBucket } from '../catalog/snapshot.js';

export interface LineRange {
  readonly sourceId: string;
  /** Both are included. */
  readonly firstLine: number;
  readonly lastLine: number;
}

/** The events that one source has in one slice. */
export interface Share {
  readonly info: SliceInfo;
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
    for (const slice of await withBucket(files, stored, (reader) => slicesAtLines(reader, range))) {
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

async function slicesAtLines(reader: BucketReader, range: LineRange): Promise<Slice[]> {
  const found = await ifIndexed(reader.bucket, () => throughLexicon(reader, range));
  if (found) return found;
  const slices: Slice[] = [];
  for await (const { slice } of reader.allSlices()) {
    const { first, last } = linesOf(slice, range.sourceId);
    if (first <= range.lastLine && last >= range.firstLine) slices.push(slice);
  }
  return slices;
}

/** A source's line numbers rise through a bucket, so a binary search finds its slices. */
async function throughLexicon(reader: BucketReader, range: LineRange): Promise<Slice[]> {
  const infos = (await sharesInLexicon(reader, range.sourceId)).map(({ info }) => info);
  let low = 0;
  for (let high = infos.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (linesOf(await readSlice(reader, infos[middle]), range.sourceId).last < range.firstLine) low = middle + 1;
    else high = middle;
  }
  const slices: Slice[] = [];
  for (const info of infos.slice(low)) {
    const slice = await readSlice(reader, info);
    if (linesOf(slice, range.sourceId).first > range.lastLine) break;
    slices.push(slice);
  }
  return slices;
}

/** The slices of a bucket that hold events of a source, in order. */
export async function sharesOfSource(reader: BucketReader, sourceId: string): Promise<Share[]> {
  const shares = await ifIndexed(reader.bucket, () => sharesInLexicon(reader, sourceId));
  return shares ?? (await sharesInJournal(reader)).get(sourceId) ?? [];
}

/** Like `sharesOfSource`, for every source, by its id. */
export async function sharesOfAllSources(reader: BucketReader): Promise<Map<string, Share[]>> {
  const bySource = await ifIndexed(reader.bucket, async () => {
    const lexicon = await reader.openLexicon();
    const prefix = fieldKey(SOURCE_ID_FIELD, '');
    const postings = new Map<string, Posting>();
    await lexicon.walk(prefix, prefix, (term) => postings.set(term.key.toString('utf8', prefix.length), term));
    const infos = await lexicon.slices();
    const shares = new Map<string, Share[]>();
    for (const [id, posting] of postings) shares.set(id, await sharesOfPosting(lexicon, infos, posting));
    return shares;
  });
  return bySource ?? sharesInJournal(reader);
}

/** False only if the bucket's Bloom filter rules out every key. */
export async function mayHoldAny(files: FileSystem, stored: StoredBucket, keys: readonly Buffer[]): Promise<boolean> {
  const probe = (reader: BucketReader): Promise<boolean[]> => reader.mayContain(keys.map((key) => hashKey(key)));
  return (await ifIndexed(stored.bucket, () => withBucket(files, stored, probe)))?.includes(true) ?? true;
}

/** Undefined if the lexicon is missing, damaged or built by unknown rules, so that the journal must answer. */
async function ifIndexed<T>(bucket: Bucket, read: () => Promise<T>): Promise<T | undefined> {
  return hasKnownTerms(bucket) ? read().catch(ignoreUnreadable) : undefined;
}

async function sharesInLexicon(reader: BucketReader, sourceId: string): Promise<Share[]> {
  const key = fieldKey(SOURCE_ID_FIELD, sourceId);
  const [mayHave] = await reader.mayContain([hashKey(key)]);
  const lexicon = mayHave ? await reader.openLexicon() : undefined;
  const [posting] = (await lexicon?.findAll([key])) ?? [];
  return lexicon && posting ? sharesOfPosting(lexicon, await lexicon.slices(), posting) : [];
}

async function sharesOfPosting(lexicon: Lexicon, infos: readonly SliceInfo[], posting: Posting): Promise<Share[]> {
  const counts = await lexicon.countsBySlice(posting);
  return infos.map((info, i) => ({ info, count: counts[i] })).filter(({ count }) => count > 0);
}

async function sharesInJournal(reader: BucketReader): Promise<Map<string, Share[]>> {
  const bySource = new Map<string, Share[]>();
  for await (const { slice, info } of reader.allSlices()) {
    for (const id of new Set(slice.streams.map(({ sourceId }) => sourceId))) {
      const share = { info, count: eventsOfSource(slice, id).length };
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
  return {
    first: lines.reduce((a, b) => Math.min(a, b), Infinity),
    last: lines.reduce((a, b) => Math.max(a, b), -Infinity),
  };
}
