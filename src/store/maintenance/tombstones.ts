/** Takes superseded events, which searches only pass over, out of the buckets that hold them. */

import type { EventTest } from '../../bucket/merger.js';
import type { EventId } from '../../event/events.js';
import { IdSet } from '../../event/id-set.js';
import { isHidden, type StoredBucket } from '../catalog/snapshot.js';
import type { Destination } from '../tiers/locations.js';
import type { Compactor } from './compactor.js';
import { idsIn } from './held-ids.js';

/** A hot bucket is its writer's, and an attached one another store's. */
export const canRewrite = ({ bucket }: StoredBucket): boolean => bucket.state !== 'hot' && !bucket.isAttached;

/** An archive may be on a shelf. */
export const isWithinReach = (stored: StoredBucket): boolean => canRewrite(stored) && stored.bucket.state !== 'frozen';

export async function dropSuperseded(keeper: Compactor, isWanted: (stored: StoredBucket) => boolean): Promise<void> {
  const suspects = keeper.buckets().filter(({ superseded }) => superseded.length > 0);
  const ids: EventId[] = keeper.catalog.superseded;
  for (const stored of suspects.filter(isWanted))
    if (await holdsSuperseded(keeper, stored)) await keeper.rewrite([stored]);
  // The others were deleted before they were superseded.
  const stillHeld = new IdSet(suspects.filter((stored) => !isWanted(stored)).flatMap(({ superseded }) => superseded));
  const onRecord = new IdSet(keeper.catalog.superseded);
  const settle = ids.filter((id) => onRecord.has(...id) && !stillHeld.has(...id));
  if (settle.length > 0) await keeper.catalog.write({ settle });
}

/** Whoever attaches or unpacks a bucket does not know what is superseded, so that is dropped before it leaves. */
export async function moveBucket(keeper: Compactor, stored: StoredBucket, to: Destination): Promise<void> {
  if (!(await holdsSuperseded(keeper, stored))) return keeper.move(stored, to);
  for (const bucket of await keeper.rewrite([stored]))
    await keeper.move({ ...stored, bucket, folder: keeper.index.bucketPath(bucket.id) }, to);
}

async function holdsSuperseded({ index }: Compactor, stored: StoredBucket): Promise<boolean> {
  if (stored.superseded.length === 0) return false;
  const isSuperseded: EventTest = (slice, i) => isHidden(stored, slice.writers[i], slice.sequences[i]);
  return (await idsIn(index.files, stored, isSuperseded)).size > 0;
}
