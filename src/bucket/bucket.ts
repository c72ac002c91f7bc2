/** A bucket as the catalog records it, and the tests of its tier. The keys of these types are stored as JSON. */

import { LogidxError } from '../base/errors.js';
import type { Bounds } from '../event/bounds.js';
import { TERM_RULES_VERSION } from '../terms/tokenizer.js';

/** A folder among the buckets that has any other name was put there by someone else, and is left alone. */
export const BUCKET_ID = /^[0-9a-z]{9}-[0-9a-f]{10}$/;

/** How the ids that are made at a time begin. */
export const idPrefixAt = (milliseconds: number): string => milliseconds.toString(36).padStart(9, '0');

/** When a bucket was made, in milliseconds, by the clock of the machine that made it. */
export function madeAt(bucketId: string): number {
  return Number.parseInt(bucketId, 36);
}

export type BucketState = 'hot' | 'warm' | 'cold' | 'remote' | 'frozen';

export interface Bucket extends Bounds {
  readonly id: string;
  /** Which files the bucket has, and how they are encoded: see `layouts.ts`. Absent means 1. */
  readonly layout?: number;
  readonly state: BucketState;
  readonly events: number;
  readonly slices: number;
  readonly rawBytes: number;
  /** The journal's committed length. In a hot bucket, any bytes after it are a write in progress, or a torn one. */
  readonly journalBytes: number;
  /** The role of the writer that appends to a hot bucket. Only a writer of the same role may take the bucket over. */
  readonly owner?: string;
  /** Absent until the bucket rolls. */
  readonly lexicon?: LexiconSummary;
  /** The number of the commit that added the bucket's last event. Merges and rewrites keep it. */
  readonly arrived?: number;
  /** Present if the bucket was joined: the buckets that it was made of, in the journal's order. See `parts.ts`. */
  readonly parts?: readonly (readonly [events: number, arrived: number])[];
  /** The location of a bucket that has moved: a folder if cold, an archive if frozen, an `s3://` URL if remote. */
  readonly home?: string;
  /** A thawed bucket is never moved or merged by the settings. */
  readonly isThawed?: boolean;
  /** An attached bucket belongs to another store, so its remote files are only ever read. */
  readonly isAttached?: boolean;
  /** A cluster's bucket has its filter in S3 too, and no folder in the store. If frozen, its `home` has only that. */
  readonly inCluster?: boolean;
}

export interface LexiconSummary {
  /** The version of the term rules that built the lexicon. */
  readonly rules: number;
  readonly terms: number;
  readonly filterBlocks: number;
  readonly filterBytes: number;
  readonly tsidxBytes: number;
  /** The memory that the terms took while the bucket was built. For a joined bucket, it is the sum of its parts'. */
  readonly buildBytes: number;
  /** False only if no event has an indexed field besides the default ones. Absent if that is not known. */
  readonly hasFields?: boolean;
}

/** A bucket is closed early once its terms take this much memory, which bounds the cost of text made only of ids. */
export const MAX_BUILD_BYTES = 80 * 1024 * 1024;

export const isHot = ({ state }: Bucket): boolean => state === 'hot';
export const isRemote = ({ state }: Bucket): boolean => state === 'remote';
export const isFrozen = ({ state }: Bucket): boolean => state === 'frozen';

/** Whether a bucket has rolled and all its files are on this machine's disks. */
export const isWarmOrCold = ({ state }: Bucket): boolean => state === 'warm' || state === 'cold';

/** Whether the journal is in S3 or in an archive, where it is slow to read. */
export const isOffDisk = (bucket: Bucket): boolean => isRemote(bucket) || isFrozen(bucket);

/** A hot bucket has no lexicon yet, and an archive holds only the journal. */
export const hasLexicon = (bucket: Bucket): boolean => bucket.lexicon !== undefined && !isFrozen(bucket);

/** A release of format 1 ignores `layout`, and would misread the bucket. So whatever describes it must have format 2. */
export const needsFormat2 = ({ layout = 1 }: Bucket): boolean => layout > 1;

export const hasCurrentTerms = ({ lexicon }: Bucket): boolean => lexicon?.rules === TERM_RULES_VERSION;

/** Version 1 of the term rules lacks only the words that nested JSON escapes and rsyslog's escapes hide. */
export const hasOlderTerms = ({ lexicon }: Bucket): boolean => lexicon?.rules === 1;

/** A lexicon or Bloom filter that was built by any other term rules cannot rule a term out. */
export const hasKnownTerms = (bucket: Bucket): boolean => hasCurrentTerms(bucket) || hasOlderTerms(bucket);

/** A hot bucket belongs to its writer, and an attached one to another store. */
export const isRewritable = (bucket: Bucket): boolean => !isHot(bucket) && !bucket.isAttached;

export function isMergeable({ state, isThawed, inCluster }: Bucket): boolean {
  return !isThawed && state === (inCluster ? 'remote' : 'warm');
}

/** The local disk space that a bucket uses, not counting a frozen archive. */
export function diskBytesOf(bucket: Bucket): number {
  const { journalBytes, lexicon, inCluster } = bucket;
  if (inCluster) return 0;
  return (lexicon?.filterBytes ?? 0) + (isOffDisk(bucket) ? 0 : journalBytes + (lexicon?.tsidxBytes ?? 0));
}

export function totalOf<Name extends 'events' | 'slices' | 'rawBytes' | 'journalBytes'>(
  buckets: readonly Pick<Bucket, Name>[],
  name: Name,
): number {
  return buckets.reduce((sum, bucket) => sum + bucket[name], 0);
}

/** Sorts buckets in the order in which their events were read, so that each source's line numbers rise. */
export function byArrival(a: Bucket, b: Bucket): number {
  return (a.arrived ?? 0) - (b.arrived ?? 0) || a.minWriter - b.minWriter || a.minSequence - b.minSequence;
}

/** Whether an error means that a bucket's bytes are damaged or out of reach. */
export function isUnreadable(error: unknown): error is LogidxError {
  return error instanceof LogidxError && (error.code === 'BUCKET_DAMAGED' || error.code === 'REMOTE_FAILED');
}

/** For `catch`: gives undefined if a bucket is unreadable, and throws any other error again. */
export function ignoreUnreadable(error: unknown): undefined {
  if (!isUnreadable(error)) throw error;
}
