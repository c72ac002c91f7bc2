/** Rewrites buckets without their tombstoned events, which until then are only skipped by searches. */

import { isFrozen, isRewritable } from '../../bucket/bucket.js';
import type { EventTest } from '../../bucket/merger.js';
import { IdSet } from '../../event/id-set.js';
import { isHidden, type StoredBucket } from '../catalog/snapshot.js';
import type { Compactor } from './compactor.js';
import { idsIn } from './held-ids.js';

/** Routine maintenance leaves frozen buckets alone, since their archives may be offline. */
export const isWithinReach = ({ bucket }: StoredBucket): boolean => isRewritable(bucket) && !isFrozen(bucket);

export async function dropTombstoned(compactor: Compactor, isWanted: (stored: StoredBucket) => boolean): Promise<void> {
  const suspects = compactor.buckets().filter(({ tombstones }) => tombstones.length > 0);
  const ids = compactor.catalog.tombstones;
  for (const stored of suspects.filter(isWanted))
    if (await holdsTombstoned(compactor, stored)) await compactor.rewrite([stored]);
  // Any other tombstone that is left is for an event that had been deleted already.
  const stillHeld = new IdSet(suspects.filter((stored) => !isWanted(stored)).flatMap(({ tombstones }) => tombstones));
  const onRecord = new IdSet(compactor.catalog.tombstones);
  const settle = ids.filter((id) => onRecord.has(...id) && !stillHeld.has(...id));
  if (settle.length > 0) await compactor.catalog.commit({ settle });
}

export async function holdsTombstoned({ index }: Compactor, stored: StoredBucket): Promise<boolean> {
  if (stored.tombstones.length === 0) return false;
  const isTombstoned: EventTest = (slice, i) => isHidden(stored, slice.writers[i], slice.sequences[i]);
  return (await idsIn(index.files, stored, isTombstoned)).size > 0;
}
