/** Rewrites buckets without their tombstoned events, which until then are only skipped by searches. */

import { type Bucket, isFrozen, isRewritable } from '../../bucket/bucket.js';
import type { EventTest } from '../../bucket/merger.js';
import { mayHold } from '../../event/bounds.js';
import type { EventId } from '../../event/events.js';
import { IdSet } from '../../event/id-set.js';
import type { EntryTest } from '../catalog/entry.js';
import { isHidden } from '../catalog/hidden-events.js';
import type { StoredBucket } from '../catalog/snapshot.js';
import type { Compactor } from './compactor.js';
import { idsIn } from './held-ids.js';

/** Routine maintenance leaves frozen buckets alone, since their archives may be offline. */
export const isWithinReach = (bucket: Bucket): boolean => isRewritable(bucket) && !isFrozen(bucket);

export function mayHoldAnyOf(ids: readonly EventId[]): EntryTest {
  return (entry) => ids.some((id) => mayHold(entry, id));
}

export async function dropTombstoned(compactor: Compactor, isWanted: (bucket: Bucket) => boolean): Promise<void> {
  const ids = compactor.catalog.refresh().tombstones;
  const suspects = await compactor.buckets(mayHoldAnyOf(ids));
  for (const stored of suspects.filter(({ bucket }) => isWanted(bucket)))
    if (await holdsTombstoned(compactor, stored)) await compactor.rewrite([stored]);
  // Any other tombstone that is left is for an event that had been deleted already.
  const stillHeld = new IdSet(
    suspects.filter(({ bucket }) => !isWanted(bucket)).flatMap(({ tombstones }) => tombstones),
  );
  const onRecord = new IdSet(compactor.catalog.tombstones);
  const settle = ids.filter((id) => onRecord.has(...id) && !stillHeld.has(...id));
  if (settle.length > 0) await compactor.catalog.commit({ settle });
}

export async function holdsTombstoned({ index }: Compactor, stored: StoredBucket): Promise<boolean> {
  if (stored.tombstones.length === 0) return false;
  const isTombstoned: EventTest = (slice, i) => isHidden(stored, slice.writers[i], slice.sequences[i]);
  return (await idsIn(index.files, stored, isTombstoned)).size > 0;
}
