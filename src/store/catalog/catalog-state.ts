/** What a catalog's commits add up to, whether they are kept in a file or in a cluster's log. */

import type { Bucket } from '../../bucket/bucket.js';
import type { EventId } from '../../event/events.js';

/** What one commit does. Its parts apply in this order. */
export interface Change {
  /** New buckets, and new descriptions of known ones. */
  readonly put?: readonly Bucket[];
  /** Buckets that leave the index, each with when. Their folders stay a while, for the searches still reading them. */
  readonly retire?: readonly (readonly [id: string, atMilliseconds: number])[];
  /** Retired buckets whose folders are gone. */
  readonly forget?: readonly string[];
  /** Events that a fuller reading has replaced, such as the first half of a line. Searches pass over them. */
  readonly supersede?: readonly EventId[];
  /** Superseded events that no bucket holds any more. */
  readonly settle?: readonly EventId[];
  /** Places that may hold a copy of a bucket that is not in use: one about to be written, or one left behind. */
  readonly litter?: readonly string[];
  /** Places that have been removed, or have come into use. */
  readonly clear?: readonly string[];
  /** Places that a copy of a store has given up and may not remove, since they are its original's. */
  readonly leftBehind?: readonly string[];
}

/** New values by key; null removes one. The catalog keeps them for ingest, and does not look inside. */
export type CheckpointChanges = Iterable<readonly [key: string, value: object | null]>;

export class CatalogState {
  readonly buckets = new Map<string, Bucket>();
  readonly retired = new Map<string, number>();
  readonly litter = new Set<string>();
  readonly leftBehind = new Set<string>();
  readonly checkpoints = new Map<string, object>();
  private readonly supersededIds = new Map<string, EventId>();

  get superseded(): EventId[] {
    return [...this.supersededIds.values()];
  }

  apply(change: Change, checkpoints: CheckpointChanges): void {
    for (const bucket of change.put ?? []) this.buckets.set(bucket.id, bucket);
    for (const [id, at] of change.retire ?? []) {
      this.buckets.delete(id);
      this.retired.set(id, at);
    }
    for (const id of change.forget ?? []) this.retired.delete(id);
    for (const id of change.supersede ?? []) this.supersededIds.set(String(id), id);
    for (const id of change.settle ?? []) this.supersededIds.delete(String(id));
    for (const place of change.litter ?? []) this.litter.add(place);
    for (const place of change.clear ?? []) for (const places of [this.litter, this.leftBehind]) places.delete(place);
    for (const place of change.leftBehind ?? []) this.leftBehind.add(place);
    for (const [key, value] of checkpoints) {
      if (value) this.checkpoints.set(key, value);
      else this.checkpoints.delete(key);
    }
  }

  /** One change that makes all of this from nothing, but for the checkpoints. */
  asChange(): Change {
    const { buckets, retired, superseded, litter, leftBehind } = this;
    return {
      put: [...buckets.values()],
      retire: [...retired],
      supersede: superseded,
      litter: [...litter],
      ...(leftBehind.size > 0 && { leftBehind: [...leftBehind] }),
    };
  }

  protected reset(): void {
    for (const map of [this.buckets, this.retired, this.litter, this.leftBehind, this.checkpoints, this.supersededIds])
      map.clear();
  }
}
