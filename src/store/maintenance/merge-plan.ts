/**
 * Chooses small buckets to merge, and in a large index full ones to join, from the catalog alone.
 *
 * A merge leaves each event in a bucket at least half as large again, so an event is rewritten only a few times on
 * its way to a full bucket. No merge spans a stretch of time in which other buckets hold much, since every search of
 * that stretch would then have to open it.
 */

import { type Bucket, byArrival, isMergeable, isRewritable, MAX_BUILD_BYTES } from '../../bucket/bucket.js';
import { alike, type Entry, isBucket, isManifest } from '../catalog/entry.js';
import {
  bucketBytesFor,
  joinSizes,
  MAX_BUCKET_BYTES,
  MAX_BUCKET_EVENTS,
  MIN_BUCKET_BYTES,
} from '../write/bucket-size.js';
import { buildBytesOf, isFull, type Joins, joinsAlong } from './join-plan.js';

/** Fewer buckets than this wait for more, unless together they make a full bucket. */
const BUCKETS_WORTH_MERGING = 4;
const MIN_GROWTH = 1.5;

export class MergePlanner {
  private readonly maxBytes: number;
  private readonly isLarge: boolean;
  private readonly inArrivalOrder: Bucket[];
  /** The midpoints of the buckets' time ranges in order, and the total bytes of the buckets before each. */
  private readonly middles: number[] = [];
  private readonly bytesBefore = [0];

  /**
   * `entries` account for the whole index. Only the buckets that arrived after those of its manifests are merged, since
   * only for them is it known what arrived in between. An eager planner merges even two.
   */
  constructor(
    entries: readonly Entry[],
    private readonly isEager = false,
  ) {
    const middleOf = ({ earliest, latest }: Entry): number => (earliest + latest) / 2;
    for (const entry of entries.toSorted((a, b) => middleOf(a) - middleOf(b))) {
      this.bytesBefore.push(this.bytesBefore[this.middles.length] + entry.rawBytes);
      this.middles.push(middleOf(entry));
    }
    const indexBytes = this.bytesBefore[entries.length];
    this.maxBytes = Math.min(bucketBytesFor(indexBytes) * MIN_GROWTH, MAX_BUCKET_BYTES);
    this.isLarge = indexBytes >= joinSizes.fromIndexBytes;
    const own = entries.filter(alike(isRewritable));
    const sealedUpTo = own.filter(isManifest).reduce((last, { arrived }) => Math.max(last, arrived), -1);
    this.inArrivalOrder = own
      .filter(isBucket)
      .filter(({ arrived = 0 }) => arrived > sealedUpTo)
      .sort(byArrival);
  }

  /** Small means under half of each limit. */
  isSmall(bucket: Bucket): boolean {
    return isMergeable(bucket) && !bucket.parts && !isFull(bucket) && bucket.rawBytes < this.maxBytes / 2;
  }

  /** The groups to merge, and then those to join. No bucket is in two, and each is in the order of arrival. */
  groups(): Bucket[][] {
    const merges = this.merges();
    return [...merges, ...this.joins(merges).groups];
  }

  /** The buckets that arrived between a group's. If one shares a source with it, merging would reorder its lines. */
  amid(group: readonly Bucket[]): Bucket[] {
    const order = this.inArrivalOrder;
    const members = new Set(group);
    const between = order.slice(order.indexOf(group[0]), order.indexOf(group[group.length - 1]));
    return between.filter((bucket) => !members.has(bucket));
  }

  /** The buckets at the newest end that are likely to be merged or joined with later ones. */
  waiting(): Bucket[] {
    return [...this.joins([]).open, ...this.inArrivalOrder.slice(this.smallTailStart())];
  }

  private smallTailStart(): number {
    return this.inArrivalOrder.findLastIndex((bucket) => !this.isSmall(bucket)) + 1;
  }

  /** Buckets that came one after another go first, then neighbours in time. */
  private merges(): Bucket[][] {
    const successive = this.groupsAlong(this.inArrivalOrder);
    const taken = new Set(successive.flat());
    const others = this.inArrivalOrder.filter((bucket) => this.isSmall(bucket) && !taken.has(bucket));
    const nearInTime = this.groupsAlong(others.sort((a, b) => a.earliest - b.earliest));
    return [...successive, ...nearInTime.map((group) => group.sort(byArrival))];
  }

  /** In the same two passes as merges. The small buckets at the newest end are left to grow by merging. */
  private joins(merges: readonly Bucket[][]): Joins {
    if (!this.isLarge) return { groups: [], open: [] };
    const bytesBetween = (after: number, before: number): number => this.bytesBetween(after, before);
    const settled = this.inArrivalOrder.slice(0, this.smallTailStart());
    const merged = new Set(merges.flat());
    const { groups, open } = joinsAlong(settled, merged, bytesBetween);
    const taken = new Set([...groups.flat(), ...open]);
    const others = settled.filter((bucket) => !taken.has(bucket) && !bucket.parts && isMergeable(bucket));
    const nearInTime = joinsAlong(
      others.sort((a, b) => a.earliest - b.earliest),
      merged,
      bytesBetween,
    );
    return { groups: [...groups, ...nearInTime.groups.map((group) => group.sort(byArrival))], open };
  }

  private groupsAlong(buckets: readonly Bucket[]): Bucket[][] {
    const groups: Bucket[][] = [];
    for (let start = 0; start < buckets.length; ) {
      const count = this.longestGroup(buckets, start);
      if (count > 0) groups.push(buckets.slice(start, start + count));
      start += count || 1;
    }
    return groups;
  }

  private longestGroup(buckets: readonly Bucket[], start: number): number {
    let { earliest, latest } = buckets[start];
    let [longest, bytes, events, buildBytes, largest, bytesSpanned] = [0, 0, 0, 0, 0, 0];
    for (let i = start; i < buckets.length && this.isSmall(buckets[i]); i++) {
      const next = buckets[i];
      bytes += next.rawBytes;
      events += next.events;
      buildBytes += buildBytesOf(next);
      bytesSpanned += this.bytesBetween(latest, next.earliest) + this.bytesBetween(next.latest, earliest);
      const isOverfull = bytes > this.maxBytes || events > MAX_BUCKET_EVENTS || buildBytes > MAX_BUILD_BYTES;
      if (isOverfull || bytesSpanned > this.maxBytes / 2) break;
      [earliest, latest] = [Math.min(earliest, next.earliest), Math.max(latest, next.latest)];
      largest = Math.max(largest, next.rawBytes);
      if (this.isWorthMerging(i - start + 1, bytes, largest)) longest = i - start + 1;
    }
    return longest;
  }

  private isWorthMerging(count: number, bytes: number, largest: number): boolean {
    // Rewriting so little costs no more than the commit does.
    const growth = bytes <= MIN_BUCKET_BYTES ? Number.POSITIVE_INFINITY : bytes / largest;
    if (this.isEager || bytes >= this.maxBytes / 2) return count >= 2 && growth >= MIN_GROWTH;
    return count >= BUCKETS_WORTH_MERGING && growth >= 2;
  }

  private bytesBetween(after: number, before: number): number {
    return after < before ? Math.max(this.bytesUpTo(before - 1) - this.bytesUpTo(after), 0) : 0;
  }

  private bytesUpTo(time: number): number {
    let low = 0;
    for (let high = this.middles.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.middles[middle] <= time) low = middle + 1;
      else high = middle;
    }
    return this.bytesBefore[low];
  }
}
