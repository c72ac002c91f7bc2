/**
 * Merges, rewrites and removes the buckets of one index, in a store or in a cluster. Other work goes on meanwhile.
 *
 * Invariant: each change is one commit, made after the new buckets are durable and before the old ones are removed.
 * So a crash loses no event, and a search never sees one twice.
 */

import type { Bucket } from '../../bucket/bucket.js';
import type { Contents } from '../../bucket/files.js';
import { EventMerger, type EventTest } from '../../bucket/merger.js';
import type { EventId, Events } from '../../event/events.js';
import { type Catalog, type Commit, CommitConflict } from '../catalog/catalog.js';
import type { EntryTest } from '../catalog/entry.js';
import { bucketsIn, bucketsOf, entriesOf, isHidden, type StoredBucket, withBucket } from '../catalog/snapshot.js';
import type { IndexFolder } from '../store-folder.js';
import type { Destination } from '../tiers/locations.js';
import type { BuildPool } from '../write/build-pool.js';

/** The name of the compactor's staging folder. */
export const MAINTENANCE_ROLE = 'upkeep';

/**
 * Where a compactor's new buckets go: a store's tiers, or a cluster's S3 prefix. `old` are those that they replace, and
 * `to` is their tier, if that is to change.
 */
export interface Placement {
  /** Builds buckets of the events in a staging folder. */
  build(pool: BuildPool, events: Events, old: readonly Bucket[], to?: Destination): Promise<Staged[]>;
  /** Makes staged buckets durable where they will stay. */
  place(staged: readonly Staged[], old: readonly Bucket[], to?: Destination): Promise<PendingCommit>;
  /** Prepares for buckets to be removed with nothing in their place. */
  release(old: readonly Bucket[]): PendingCommit;
  /** Moves a bucket by copying its files, where that is possible. Resolves to false if it must be rewritten instead. */
  move?(stored: StoredBucket, to?: Destination): Promise<boolean>;
  /** Removes what a failed move has left. */
  readonly garbage?: { collect(): Promise<void> };
  /** Makes a new manifest's files durable, and says where they are. */
  placeManifest(id: string, files: AsyncIterable<Contents[number]>): Promise<{ home?: string; stagedIn?: string }>;
}

export interface Staged {
  readonly bucket: Bucket;
  /** The bucket's files, if the disk was too full for them. The rest are written once the old bucket is gone. */
  readonly unwritten?: Contents;
}

/** A placement's part of a commit. The compactor adds the retirement of the old buckets, unless that is given. */
export interface PendingCommit extends Commit {
  afterCommit?(): Promise<void>;
  afterConflict?(): Promise<unknown>;
}

export interface RewriteOptions {
  /** Picks events to leave out, besides the tombstoned ones. */
  readonly drop?: EventTest;
  /** By default, the new buckets go where the first of the old ones is. */
  readonly to?: Destination;
  /** Takes the error of each bucket that cannot be read. If it does not throw, the rewrite ends with no change. */
  onUnreadable?(bucket: Bucket, error: unknown): void;
}

export class Compactor<C extends Catalog = Catalog, P extends Placement = Placement> {
  readonly index: IndexFolder;

  constructor(
    readonly catalog: C,
    readonly placement: P,
    readonly pool: BuildPool,
  ) {
    this.index = catalog.index;
  }

  /** The buckets with the latest tombstones, ready to be read without the cache. */
  stored(buckets: readonly Bucket[]): StoredBucket[] {
    return bucketsOf(this.catalog.refresh(), true, buckets);
  }

  /** The same, for all the buckets that pass the test. */
  buckets(isWanted?: EntryTest): Promise<StoredBucket[]> {
    return bucketsIn(this.index.files, entriesOf(this.catalog.refresh(), true), isWanted);
  }

  /** The merger reuses the buffers of the last bucket that was built. */
  newMerger(): EventMerger {
    return new EventMerger(this.pool.newBatch());
  }

  /** Replaces buckets by new ones that hold the same events, except for the tombstoned ones. */
  async rewrite(
    inputs: readonly StoredBucket[],
    { drop, to, onUnreadable }: RewriteOptions = {},
  ): Promise<readonly Bucket[]> {
    const merger = this.newMerger();
    const old = inputs.map(({ bucket }) => bucket);
    merger.reserveFor(old);
    const dropped: EventId[] = [];
    let isWhole = true;
    for (const stored of inputs) {
      const keep: EventTest = (slice, i) => {
        if (!isHidden(stored, slice.writers[i], slice.sequences[i])) return !drop?.(slice, i);
        dropped.push([slice.writers[i], slice.sequences[i]]);
        return false;
      };
      await withBucket(this.index.files, stored, (reader) => merger.addBucket(reader, keep)).catch((error) => {
        if (!onUnreadable) throw error;
        onUnreadable(stored.bucket, error);
        isWhole = false;
      });
    }
    return isWhole ? this.replace(old, merger.inOrder(), dropped, to) : [];
  }

  /** Puts events in the place of some buckets, or of none. `dropped` are the tombstones that this makes needless. */
  async replace(
    old: readonly Bucket[],
    events: Events,
    dropped?: readonly EventId[],
    to?: Destination,
  ): Promise<readonly Bucket[]> {
    const arrived = old[0] && old.reduce((last, bucket) => Math.max(last, bucket.arrived ?? 0), 0);
    const isThawed = to ? to.state === 'warm' || undefined : old[0]?.isThawed;
    const built = await this.placement.build(this.pool, events, old, to);
    const staged = built.map((one) => ({ ...one, bucket: { ...one.bucket, arrived, isThawed } }));
    return this.commit(old, await this.placement.place(staged, old, to), dropped);
  }

  async remove(old: readonly Bucket[]): Promise<void> {
    await this.commit(old, this.placement.release(old));
  }

  private async commit(
    old: readonly Bucket[],
    pending: PendingCommit,
    settle?: readonly EventId[],
  ): Promise<readonly Bucket[]> {
    const { put, afterCommit, afterConflict, ...rest } = pending;
    try {
      await this.catalog.commit({ put, retire: old.map(({ id }) => [id, Date.now()]), settle, ...rest });
    } catch (error) {
      if (error instanceof CommitConflict) await afterConflict?.();
      throw error;
    }
    await afterCommit?.();
    return put ?? [];
  }
}
