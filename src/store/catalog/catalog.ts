/**
 * An index's catalog: which buckets it has, and its writers' checkpoints. It is the sum of a log of commits, which is
 * kept in a file (`CatalogWriter`) or in a cluster's NATS stream (`ClusterCatalog`). That sum is the catalog's *head*:
 * the newer buckets, and the manifests into which the older ones have been sealed.
 */

import type { Bucket } from '../../bucket/bucket.js';
import type { EventId } from '../../event/events.js';
import type { ManifestReader } from '../manifests/manifest-reader.js';
import type { IndexFolder } from '../store-folder.js';
import { type Entry, type EntryTest, isBucket, isManifest, type Manifest } from './entry.js';

export interface CatalogView {
  readonly index: IndexFolder;
  /** The ids of events that searches must skip, until a rewrite drops them from their buckets. */
  readonly tombstones: readonly EventId[];
  readonly checkpoints: ReadonlyMap<string, object>;
  /** The head's entries, which between them account for every bucket in use. */
  readonly entries: readonly Entry[];
  readonly manifests: ManifestReader;
  /** The buckets that pass the test, or all of them. It reads each manifest that passes, so ask only for what you need. */
  buckets(isWanted?: EntryTest): Promise<Bucket[]>;
  bucket(id: string): Promise<Bucket | undefined>;
  /** Catches up with the commits that have reached this machine. */
  refresh(): this;
}

export interface Catalog extends CatalogView {
  /**
   * Commits atomically and durably, and unseals the manifests that list any bucket which it changes. It fails if another
   * writer has already retired or sealed an entry that this one retires or seals.
   */
  commit(commit: Commit): Promise<void>;
}

/** What one commit does, as it is stored. The parts apply in this order. */
export interface Change {
  /** New buckets, and new records of known ones. */
  readonly put?: readonly Bucket[];
  /** New manifests, and those that an unsealed one had listed. */
  readonly manifests?: readonly Manifest[];
  /** Entries that leave the head, because a new manifest lists them. */
  readonly seal?: readonly string[];
  /** Entries that leave the index, and when. Their files stay a while, for the searches that are still reading them. */
  readonly retire?: readonly (readonly [id: string, atMilliseconds: number])[];
  /** Retired entries whose files are gone. */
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
  /** The folder in which the new buckets and manifests have been built and synced. The commit moves them from there. */
  readonly stagedIn?: string;
}

/** Another writer has changed what the commit relied on, so it was certainly not made. */
export class CommitConflict extends Error {}

/** The sum of the commits that have been applied. Both kinds of catalog keep theirs in one of these. */
export class CatalogState {
  readonly retired = new Map<string, number>();
  readonly garbage = new Set<string>();
  readonly leftBehind = new Set<string>();
  readonly checkpoints = new Map<string, object>();
  private readonly head = new Map<string, Entry>();
  private readonly tombstonesById = new Map<string, EventId>();

  get tombstones(): EventId[] {
    return [...this.tombstonesById.values()];
  }

  get entries(): Entry[] {
    return [...this.head.values()];
  }

  /** Whether the head itself lists the entry. One that it does not may still be in a manifest. */
  isInHead(id: string): boolean {
    return this.head.has(id);
  }

  apply(change: Change, checkpoints: CheckpointChanges = []): void {
    for (const bucket of change.put ?? []) this.head.set(bucket.id, bucket);
    for (const manifest of change.manifests ?? []) this.head.set(manifest.id, manifest);
    for (const id of change.seal ?? []) this.head.delete(id);
    for (const [id, at] of change.retire ?? []) {
      this.head.delete(id);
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
    const { entries, retired, tombstones, garbage, leftBehind } = this;
    const manifests = entries.filter(isManifest);
    return {
      put: entries.filter(isBucket),
      ...(manifests.length > 0 && { manifests }),
      retire: [...retired],
      supersede: tombstones,
      litter: [...garbage],
      ...(leftBehind.size > 0 && { leftBehind: [...leftBehind] }),
    };
  }

  protected reset(): void {
    const { head, retired, garbage, leftBehind, checkpoints, tombstonesById } = this;
    for (const part of [head, retired, garbage, leftBehind, checkpoints, tombstonesById]) part.clear();
  }
}
