/**
 * How the rest of logidx reads a bucket, whatever its layout and wherever its files are. Each layout implements it.
 * A method that meets damage throws an error that passes `isUnreadable`, unless it says otherwise.
 */

import type { LogidxError } from '../base/errors.js';
import type { Bounds } from '../event/bounds.js';
import type { Hash } from '../terms/kernel.js';
import type { Bucket } from './bucket.js';
import type { ColumnBlock, Place } from './columns.js';
import type { EventSet } from './event-set.js';
import type { BucketFile, Contents, FileRole, RangeReader, ReadCounts } from './files.js';
import type { Slice } from './slice.js';

export type { Slice };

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
  /** Some of the Bloom filter's blocks, verified. */
  filterBlocks(first: number, count: number): Promise<Buffer>;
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
  /** Present if the slices are blocks. Close each block when you have finished with it. */
  openBlock?(slice: SliceInfo): Promise<ColumnBlock>;
}

/** A bucket's sorted terms, and where each is. `terms/keys.ts` makes the keys. */
export type Lexicon = EventLexicon | UnitLexicon;

interface AnyLexicon {
  /** The posting of each key, if the bucket has it. */
  findAll(keys: readonly Buffer[]): Promise<(Posting | undefined)[]>;
  /** Visits the terms in order, from `first` to the last that starts with `lastPrefix`. `shape` picks among them. */
  walk(first: Uint8Array, lastPrefix: Uint8Array, visit: (term: Term) => void, shape?: TokenShape): Promise<void>;
  slices(): Promise<readonly SliceInfo[]>;
  /** How many events of each slice have a term. */
  countsBySlice(posting: Posting): Promise<ArrayLike<number>>;
}

/** The lexicon of a journal of gzipped slices. It has every term, and says which events have each. */
export interface EventLexicon extends AnyLexicon {
  readonly posts: 'events';
  /** Adds the events of postings that came from this lexicon to a set. */
  addEvents(postings: readonly Posting[], into: EventSet): Promise<void>;
  /** Lists the slices that hold any event of `holding` (by default, all), except those that `pushdown` accepts. */
  slices(holding?: EventSet, pushdown?: CountPushdown): Promise<SliceInfo[]>;
}

/**
 * The lexicon of a journal of blocks. It says which units of which blocks have each term. It lacks ids, which have slots
 * instead, and the tokens of timestamps, which have the markers of `terms/time-terms.ts`.
 */
export interface UnitLexicon extends AnyLexicon {
  readonly posts: 'units';
  placesOf(postings: readonly Posting[]): Promise<Place[][]>;
  /** Every place that has an id with this start, and a few others. It takes a whole id, or `ID_PREFIX_DIGITS` or more. */
  placesOfId(start: string): Promise<Place[]>;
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
