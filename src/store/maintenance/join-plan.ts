/**
 * Chooses full buckets to join, from the catalog alone.
 *
 * A joined bucket is never joined again, so a run of buckets waits until it can grow no more. The limits on a run bound
 * the memory of the join, and of everything that later reads one of the joined bucket's files whole.
 */

import { type Bucket, byArrival, hasCurrentTerms, isMergeable, MAX_BUILD_BYTES, totalOf } from '../../bucket/bucket.js';
import { hasOlderLayout } from '../../bucket/layouts.js';
import { joinSizes, MAX_BUCKET_EVENTS } from '../write/bucket-size.js';

const MIB = 1024 * 1024;

export const buildBytesOf = ({ lexicon }: Bucket): number => lexicon?.buildBytes ?? 0;
const indexBytesOf = ({ lexicon }: Bucket): number => (lexicon ? lexicon.tsidxBytes + lexicon.filterBytes : 0);

/** The most that a run may have of each measure, besides its text. */
const LIMITS: readonly (readonly [measure: (bucket: Bucket) => number, most: number])[] = [
  [() => 1, 32],
  [({ events }) => events, 8.25 * MAX_BUCKET_EVENTS],
  [buildBytesOf, 256 * MIB],
  [(bucket) => bucket.journalBytes + indexBytesOf(bucket), 64 * MIB],
];

/** A smaller gain is not worth leaving the largest bucket of a run out of every later join. */
const MIN_GROWTH = 1.5;

/** Whether a bucket is at half of any limit or more. One that is full of terms would be split again by every merge. */
export function isFull(bucket: Bucket): boolean {
  const { rawBytes, events } = bucket;
  return (
    rawBytes >= joinSizes.fullBytes || events >= MAX_BUCKET_EVENTS / 2 || buildBytesOf(bucket) >= MAX_BUILD_BYTES / 2
  );
}

function isJoinable(bucket: Bucket): boolean {
  return isMergeable(bucket) && !bucket.parts && !hasOlderLayout(bucket) && hasCurrentTerms(bucket);
}

/** Whether a group is one to join. A group to merge has no full bucket. */
export function isJoin(group: readonly Bucket[]): boolean {
  return group.length > 1 && group.every(isJoinable) && group.some(isFull);
}

const hasOneWriter = ({ minWriter, maxWriter }: Bucket): boolean => minWriter === maxWriter;

/**
 * The order in which each source's lines rise. That is the order of their ids, even if they were imported in another.
 * A cluster's writers take turns, but it has no imports, so there the order of arrival serves.
 */
export function inLineOrder(group: readonly Bucket[]): Bucket[] {
  const byId = (a: Bucket, b: Bucket): number => a.minWriter - b.minWriter || a.minSequence - b.minSequence;
  return group.toSorted(group[0].inCluster ? byArrival : byId);
}

/** Whether two buckets may have lines of one source by turns, so that no order of the two keeps them rising. */
function areEntangled(a: Bucket, b: Bucket): boolean {
  if (a.maxWriter < b.minWriter || b.maxWriter < a.minWriter) return false;
  // The bounds of a bucket of several writers say nothing of any one writer's sequence numbers.
  if (!hasOneWriter(a) || !hasOneWriter(b)) return !a.inCluster;
  return a.minSequence <= b.maxSequence && b.minSequence <= a.maxSequence;
}

/** How much text other buckets hold between two times. */
export type BytesBetween = (after: number, before: number) => number;

export interface Joins {
  readonly groups: Bucket[][];
  /** The run at the end, which later buckets are likely to join. */
  readonly open: Bucket[];
}

/** Cuts a list into runs of neighbours. Small buckets go with the full ones around them. `taken` are not to be used. */
export function joinsAlong(buckets: readonly Bucket[], taken: ReadonlySet<Bucket>, bytesBetween: BytesBetween): Joins {
  const groups: Bucket[][] = [];
  for (let start = 0; start < buckets.length; ) {
    const { run, end } = runFrom(buckets, start, taken, bytesBetween);
    if (end === 'last') return { groups, open: run };
    const bytes = totalOf(run, 'rawBytes');
    const largest = Math.max(...run.map(({ rawBytes }) => rawBytes));
    const isLargeEnough = end === 'limit' || (end === 'gap' && bytes >= joinSizes.maxBytes / 2);
    const isChosen = isLargeEnough && isJoin(run) && bytes >= largest * MIN_GROWTH;
    if (isChosen) groups.push(run);
    start += isChosen ? run.length : 1;
  }
  return { groups, open: [] };
}

/** Why a run ends: it has no more room, its neighbour cannot join it or cannot yet, or it has no neighbour. */
type RunEnd = 'limit' | 'gap' | 'taken' | 'last';

function runFrom(
  buckets: readonly Bucket[],
  start: number,
  taken: ReadonlySet<Bucket>,
  bytesBetween: BytesBetween,
): { run: Bucket[]; end: RunEnd } {
  const { maxBytes, fullBytes } = joinSizes;
  const run: Bucket[] = [];
  let { earliest, latest } = buckets[start];
  let [bytes, bytesSpanned] = [0, 0];
  for (let i = start; bytes + 2 * fullBytes <= maxBytes; i++) {
    if (i === buckets.length) return { run, end: 'last' };
    const next = buckets[i];
    if (taken.has(next)) return { run, end: 'taken' };
    bytes += next.rawBytes;
    // As with a merge, every search of a stretch of time that the run spans would have to open it.
    bytesSpanned += bytesBetween(latest, next.earliest) + bytesBetween(next.latest, earliest);
    const isApart = bytesSpanned > maxBytes / 2 || run.some((other) => areEntangled(other, next));
    if (!isJoinable(next) || isApart) return { run, end: 'gap' };
    if (bytes > maxBytes || isOverLimit([...run, next])) break;
    [earliest, latest] = [Math.min(earliest, next.earliest), Math.max(latest, next.latest)];
    run.push(next);
  }
  return { run, end: 'limit' };
}

function isOverLimit(run: readonly Bucket[]): boolean {
  return LIMITS.some(([measure, most]) => run.reduce((sum, bucket) => sum + measure(bucket), 0) > most);
}
