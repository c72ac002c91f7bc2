/**
 * An index's catalog: which buckets it has, and its writers' checkpoints. It is the sum of a log of commits, which is
 * kept in a file (`CatalogWriter`) or in a cluster's NATS stream (`ClusterCatalog`).
 */

import type { Bucket } from '../../bucket/bucket.js';
import { overlaps } from '../../event/bounds.js';
import type { EventId } from '../../event/events.js';
import type { IndexFolder } from '../store-folder.js';

/** In microseconds. `latest` is not included. */
export type BucketRange = { readonly earliest: number; readonly latest: number };

export interface CatalogView {
  readonly index: IndexFolder;
  /** The ids of events that searches must skip, until a rewrite drops them from their buckets. */
  readonly tombstones: readonly EventId[];
  readonly checkpoints: ReadonlyMap<string, object>;
  /** The buckets in use that overlap the range, or all of them. Ask only for the range that you need. */
  buckets(range?: BucketRange): Bucket[];
  bucket(id: string): Bucket | undefined;
  /** Catches up with the commits that have reached this machine. */
  refresh(): this;
}

export interface Catalog extends CatalogView {
  /** Commits atomically and durably. It fails if another writer has already retired a bucket that this one retires. */
  commit(commit: Commit): Promise<void>;
}

/** What one commit does, as it is stored. The parts apply in this order. */
export interface Change {
  /** New buckets, and new records of known ones. */
  readonly put?: readonly Bucket[];
  /** Buckets that leave the index, and when. Their files stay a while, for the searches that are still reading them. */
  readonly retire?: readonly (readonly [id: string, atMilliseconds: number])[];
  /** Retired buckets whose files are gone. */
  readonly forget?: readonly string[];
  /** New tombstones: for example, for the first half of a line that has since been read whole. */
  readonly supersede?: readonly EventId[];
  /** Tombstones to drop, because no bucket holds their events any more. */
  readonly settle?: readonly EventId[];
  /** New garbage: locations to delete unless they are cleared, such as a copy being written or one that has moved. */
  readonly litter?: readonly string[];
  /** Locations that are no longer garbage, because they have been removed or have come into use. */
  readonly clear?: readonly string[];
  /** Garbage that a copy of a store may not remove, because it belongs to the original. */
  readonly leftBehind?: readonly string[];
}

/** New values by key; null removes a key. The catalog does not look inside the values. */
export type CheckpointChanges = Iterable<readonly [key: string, value: object | null]>;

export interface Commit extends Change {
  readonly checkpoints?: CheckpointChanges;
  /** The folder in which the new buckets of `put` have been built and synced. The commit moves them from there. */
  readonly stagedIn?: string;
}

/** The sum of the commits that have been applied. Both kinds of catalog keep theirs in one of these. */
export class CatalogState {
  readonly retired = new Map<string, number>();
  readonly garbage = new Set<string>();
  readonly leftBehind = new Set<string>();
  readonly checkpoints = new Map<string, object>();
  private readonly inUse = new Map<string, Bucket>();
  private readonly tombstonesById = new Map<string, EventId>();

  get tombstones(): EventId[] {
    return [...this.tombstonesById.values()];
  }

  buckets(range?: BucketRange): Bucket[] {
    const all = [...this.inUse.values()];
    return range ? all.filter((bucket) => overlaps(bucket, range)) : all;
  }

  bucket(id: string): Bucket | undefined {
    return this.inUse.get(id);
  }

  /** Recovery deletes every bucket that fails this test, so it must answer for the whole catalog, of any time. */
  isInUseOrRetired(id: string): boolean {
    return this.inUse.has(id) || this.retired.has(id);
  }

  apply(change: Change, checkpoints: CheckpointChanges = []): void {
    for (const bucket of change.put ?? []) this.inUse.set(bucket.id, bucket);
    for (const [id, at] of change.retire ?? []) {
      this.inUse.delete(id);
      this.retired.set(id, at);
    }
    for (const id of change.forget ?? []) this.retired.delete(id);
    for (const id of change.supersede ?? []) this.tombstonesById.set(String(id), id);
    for (const id of change.settle ?? []) this.tombstonesById.delete(String(id));
    for (const location of change.litter ?? []) this.garbage.add(location);
    for (const location of change.clear ?? []) for (const set of [this.garbage, this.leftBehind]) set.delete(location);
    for (const location of change.leftBehind ?? []) this.leftBehind.add(location);
    for (const [key, value] of checkpoints) {
      if (value) this.checkpoints.set(key, value);
      else this.checkpoints.delete(key);
    }
  }

  /** One change that makes this whole state from nothing, except for the checkpoints. */
  asChange(): Change {
    const { retired, tombstones, garbage, leftBehind } = this;
    const change = { put: this.buckets(), retire: [...retired], supersede: tombstones, litter: [...garbage] };
    return leftBehind.size > 0 ? { ...change, leftBehind: [...leftBehind] } : change;
  }

  protected reset(): void {
    const { inUse, retired, garbage, leftBehind, checkpoints, tombstonesById } = this;
    for (const part of [inUse, retired, garbage, leftBehind, checkpoints, tombstonesById]) part.clear();
  }
}
