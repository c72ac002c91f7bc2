/**
 * Merges, joins, rewrites and removes the buckets of one index, in a store or a cluster. Other work goes on meanwhile.
 *
 * Invariant: each change is one commit, made after the new buckets are durable and before the old ones are removed.
 * So a crash loses no event, and a search never sees one twice.
 */

import { join } from 'node:path';
import type { Bucket } from '../../bucket/bucket.js';
import { newBucketId } from '../../bucket/builder.js';
import { syncBuilt } from '../../bucket/contents.js';
import type { Contents } from '../../bucket/files.js';
import { copyPart, type IndexedPart } from '../../bucket/joiner.js';
import { openBucket } from '../../bucket/layouts.js';
import { EventMerger, type EventTest, type Piece } from '../../bucket/merger.js';
import { arrivalOf } from '../../bucket/parts.js';
import type { BucketReader, Slice } from '../../bucket/reader.js';
import type { EventId, Events } from '../../event/events.js';
import { type Catalog, type Commit, CommitConflict } from '../catalog/catalog.js';
import type { EntryTest } from '../catalog/entry.js';
import { isHidden } from '../catalog/hidden-events.js';
import { bucketsIn, bucketsOf, entriesOf, type StoredBucket, withBucket } from '../catalog/snapshot.js';
import type { IndexFolder } from '../store-folder.js';
import { BucketFiles } from '../tiers/bucket-files.js';
import type { Destination } from '../tiers/locations.js';
import type { BuildPool } from '../write/build-pool.js';
import { inLineOrder, isJoin } from './join-plan.js';

/** The name of the compactor's staging folder. */
export const MAINTENANCE_ROLE = 'upkeep';

export const stagingFolderOf = (index: IndexFolder): string => join(index.path, 'staging', MAINTENANCE_ROLE);

/**
 * Where a compactor's new buckets go: a store's tiers, or a cluster's S3 prefix. `old` are those that they replace, and
 * `to` is their tier, if that is to change.
 */
export interface Placement {
  /** The folder in which new buckets are built. */
  readonly staging: string;
  /** Builds buckets of the events in the staging folder. */
  build(pool: BuildPool, events: Events, old: readonly Bucket[], to?: Destination): Promise<Staged[]>;
  /** Makes staged buckets durable where they will stay. One commit may follow several calls, with the same `old`. */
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
    return new EventMerger(() => this.pool.newBatch());
  }

  /**
   * Replaces buckets by new ones that hold the same events. Full buckets are joined, and keep their tombstones. Any
   * others are encoded again without their tombstoned events, which turns a joined bucket back into its parts.
   */
  async rewrite(inputs: readonly StoredBucket[], options: RewriteOptions = {}): Promise<readonly Bucket[]> {
    const { drop, to, onUnreadable } = options;
    const old = inputs.map(({ bucket }) => bucket);
    if (!drop && !to && isJoin(old)) return this.join(inputs, options);
    const dropped: EventId[] = [];
    const keeperFor =
      (stored: StoredBucket): EventTest =>
      (slice, i) => {
        if (!isHidden(stored, slice.writers[i], slice.sequences[i])) return !drop?.(slice, i);
        dropped.push([slice.writers[i], slice.sequences[i]]);
        return false;
      };
    const merger = this.newMerger();
    if (inputs.length === 1) {
      const failures: unknown[] = [];
      const pieces = merger.piecesOf(this.slicesOf(inputs[0], failures), old[0], keeperFor(inputs[0]));
      return this.replaceByPieces(old[0], pieces, dropped, to).catch((error: unknown) => {
        if (!onUnreadable || !failures.includes(error)) throw error;
        onUnreadable(old[0], error);
        return [];
      });
    }
    merger.reserveFor(old);
    const isWhole = await this.readEach(inputs, options, (reader, stored) =>
      merger.addBucket(reader, keeperFor(stored)),
    );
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
    return this.commit(old, await this.prepare(old, events, arrived, to), dropped);
  }

  /** Like `replace`, for one bucket of any size. Each piece is placed before the next is read, all in one commit. */
  async replaceByPieces(
    old: Bucket,
    pieces: AsyncIterable<Piece>,
    dropped?: readonly EventId[],
    to?: Destination,
  ): Promise<readonly Bucket[]> {
    let pending: PendingCommit = {};
    try {
      for await (const { events, firstEvent } of pieces)
        pending = together(pending, await this.prepare([old], events, arrivalOf(old, firstEvent) ?? 0, to));
    } catch (error) {
      // They would keep a full disk full. What has been written elsewhere is garbage, and is collected.
      for (const { id } of pending.put ?? []) this.index.files.remove(join(this.placement.staging, id));
      throw error;
    }
    return this.commit([old], pending, dropped);
  }

  async remove(old: readonly Bucket[]): Promise<void> {
    await this.commit(old, this.placement.release(old));
  }

  private async prepare(
    old: readonly Bucket[],
    events: Events,
    arrived: number | undefined,
    to?: Destination,
  ): Promise<PendingCommit> {
    const isThawed = to ? to.state === 'warm' || undefined : old[0]?.isThawed;
    const built = await this.placement.build(this.pool, events, old, to);
    const staged = built.map((one) => ({ ...one, bucket: { ...one.bucket, arrived, isThawed } }));
    return this.placement.place(staged, old, to);
  }

  private async join(inputs: readonly StoredBucket[], options: RewriteOptions): Promise<readonly Bucket[]> {
    const { files } = this.index;
    const old = inLineOrder(inputs.map(({ bucket }) => bucket));
    const ordered = inputs.toSorted((a, b) => old.indexOf(a.bucket) - old.indexOf(b.bucket));
    const id = newBucketId();
    const folder = join(this.placement.staging, id);
    const parts: IndexedPart[] = [];
    let pending: PendingCommit | undefined;
    try {
      files.makeFolder(folder);
      const copy = async (reader: BucketReader): Promise<unknown> =>
        parts.push(await copyPart(files, { id, folder, parts }, reader));
      if (!(await this.readEach(ordered, options, copy))) return [];
      const bucket = await this.pool.join({ id, folder, parts });
      await syncBuilt(files, folder, bucket);
      pending = await this.placement.place([{ bucket }], old);
    } finally {
      if (!pending) files.remove(folder);
    }
    return this.commit(old, pending);
  }

  /** Resolves to whether every bucket could be read. */
  private async readEach(
    inputs: readonly StoredBucket[],
    { onUnreadable }: RewriteOptions,
    read: (reader: BucketReader, stored: StoredBucket) => Promise<unknown>,
  ): Promise<boolean> {
    let isWhole = true;
    for (const stored of inputs) {
      await withBucket(this.index.files, stored, (reader) => read(reader, stored)).catch((error) => {
        if (!onUnreadable) throw error;
        onUnreadable(stored.bucket, error);
        isWhole = false;
      });
    }
    return isWhole;
  }

  /** An error is also added to `failures`, which tells it apart from those of writing the new buckets. */
  private async *slicesOf(stored: StoredBucket, failures: unknown[]): AsyncGenerator<Slice> {
    const source = new BucketFiles(this.index.files, stored);
    try {
      yield* openBucket(source, stored.bucket).allSlicesCounted();
    } catch (error) {
      failures.push(error);
      throw error;
    } finally {
      source.close();
    }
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

/** Two placements that replace the same buckets, as one. What follows from the old buckets alone is the same in both. */
function together(a: PendingCommit, b: PendingCommit): PendingCommit {
  const both = <T>(first?: readonly T[], second?: readonly T[]): readonly T[] | undefined =>
    first && second ? [...first, ...second] : (first ?? second);
  const afterCommit = async (): Promise<void> => {
    await a.afterCommit?.();
    await b.afterCommit?.();
  };
  return {
    ...b,
    put: both(a.put, b.put),
    clear: both(a.clear, b.clear),
    stagedIn: a.stagedIn ?? b.stagedIn,
    afterCommit,
    afterConflict: () => Promise.all([a.afterConflict?.(), b.afterConflict?.()]),
  };
}
