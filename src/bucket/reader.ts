/**
 * How the rest of logidx reads a bucket, whatever its layout and wherever its files are. Each layout implements it.
 * A method that meets damage throws an error that passes `isUnreadable`, unless it says otherwise.
 */

import type { LogidxError } from '../base/errors.js';
import type { Bounds } from '../event/bounds.js';
import type { Events } from '../event/events.js';
import type { Hash } from '../terms/kernel.js';
import type { Bucket, LexiconSummary } from './bucket.js';
import type { EventSet } from './event-set.js';
import type { BucketFile, Contents, FileRole, RangeReader, ReadCounts } from './files.js';

export interface BucketLayout {
  /** The `layout` of its buckets in the catalog. */
  readonly version: number;
  /** The files of a rolled bucket, with the journal first. */
  readonly files: readonly BucketFile[];
  open(source: RangeReader, bucket: Bucket): BucketReader;
  /** Finds the slices that are still intact in the bytes of a damaged journal, each with the offset of its end. */
  intactSlices(journal: Buffer): Iterable<{ slice: Slice; end: number }>;
}

export interface BucketReader extends ReadCounts {
  readonly bucket: Bucket;
  /** Asks a rolled bucket's Bloom filter about each term's hash. False means that no event has the term. */
  mayContain(hashes: readonly Hash[]): Promise<boolean[]>;
  /** Undefined if the bucket has no Bloom filter, or an unreadable one. */
  filterFigures(): Promise<FilterFigures | undefined>;
  openLexicon(): Promise<Lexicon>;
  /** Gives each slice, or in its place the error that makes it unreadable. */
  readSlices(slices: readonly SliceInfo[]): Promise<(Slice | LogidxError)[]>;
  /** Reads every slice in order. It needs only the journal. */
  allSlices(): AsyncGenerator<{ slice: Slice; info: SliceInfo }>;
  /** Like `allSlices`, but throws at the end if the journal has more or fewer events than the catalog says. */
  allSlicesCounted(): AsyncGenerator<Slice>;
  /** Reads the files of one role whole, and verifies every checksum. */
  verify(role: FileRole): Promise<Contents>;
  /** The journal's committed bytes, unverified, for `intactSlices`. */
  rawJournal(): Promise<Buffer>;
  /** Builds all the other files again from a verified journal. */
  reindex(journal: Buffer): Promise<{ lexicon: LexiconSummary; contents: Contents }>;
}

/** A bucket's sorted terms, and which events and slices have each. `terms/keys.ts` makes the keys. */
export interface Lexicon {
  /** The postings of those keys that the bucket has. */
  findAll(keys: readonly Buffer[]): Promise<Posting[]>;
  /** Visits the terms in order, from `first` to the last that starts with `lastPrefix`. `shape` picks among them. */
  walk(first: Uint8Array, lastPrefix: Uint8Array, visit: (term: Term) => void, shape?: TokenShape): Promise<void>;
  /** Adds the events of postings that came from this lexicon to a set. */
  addEvents(postings: readonly Posting[], into: EventSet): Promise<void>;
  /** Lists the slices that hold any event of `holding` (by default, all), except those that `pushdown` accepts. */
  slices(holding?: EventSet, pushdown?: CountPushdown): Promise<SliceInfo[]>;
}

/** A handle to the events of one term. */
export interface Posting {
  readonly count: number;
}

export interface Term extends Posting {
  /** Valid only during the visit. The term stays usable as a posting afterwards. */
  readonly key: Buffer;
}

/** A text that a token must start with, end with or contain, and the token's size in bytes if that is known. */
export interface TokenShape {
  readonly position: 'prefix' | 'suffix' | 'infix';
  readonly text: Uint8Array;
  readonly size?: number;
}

/** Offers a count of matches between two times. It returns true if the count is enough, so that they go unread. */
export type CountPushdown = (earliest: number, latest: number, count: number) => boolean;

/** Describes a slice without reading it. It is plain data, so it can be sent to a worker. */
export interface SliceInfo extends Bounds {
  /** The slice's byte range in the journal. */
  readonly offset: number;
  readonly bytes: number;
  /** The number, within the bucket, of the slice's first event. */
  readonly firstEvent: number;
  readonly events: number;
}

/** Consecutive events of a bucket, which are read together. Columns and text are decoded when they are first used. */
export interface Slice extends Events {
  readonly rawBytes: number;
  /** Whether the text has been decompressed, for the search statistics. */
  readonly isInflated: boolean;
}

export interface FilterFigures {
  readonly bitsPerTerm: number;
  /** The share of the filter's bits that are set. */
  readonly fill: number;
  readonly falsePositiveRate: number;
}

export async function readSlice(reader: BucketReader, info: SliceInfo): Promise<Slice> {
  const [slice] = await reader.readSlices([info]);
  if (slice instanceof Error) throw slice;
  return slice;
}
