/** Merges one index's small buckets, applies its settings and upgrades old layouts. */

import { LogidxError } from '../../base/errors.js';
import { storeError } from '../../base/store-error.js';
import { isRemote, isUnreadable } from '../../bucket/bucket.js';
import type { IndexTable } from '../../config/schema.js';
import { FolderError } from '../tiers/locations.js';
import { ArchivedObject } from '../tiers/s3/archived-object.js';
import type { Compactor } from './compactor.js';
import { moveBucket } from './move.js';
import type { Move } from './policy.js';
import { type MaintenanceStep, movesFor, planMerges, stepOf } from './steps.js';
import type { StoreCompactor } from './store-placement.js';
import { dropTombstoned, isWithinReach } from './tombstones.js';
import { needsUpgrade, upgradeUpTo } from './upgrade-plan.js';

export interface Progress {
  readonly signal?: AbortSignal;
  onStep?(step: MaintenanceStep): void;
  /** Reports a step that failed. The work goes on with the other buckets. */
  onFailure(error: LogidxError): void;
}

export async function maintainIndex(
  compactor: StoreCompactor,
  settings: IndexTable,
  isEager: boolean,
  progress: Progress,
): Promise<void> {
  const { catalog, index } = compactor;
  for (let isGoing = true; isGoing; ) {
    const groups = await planMerges(catalog.refresh(), settings, isEager);
    isGoing = false;
    for (const buckets of groups) {
      const step: MaintenanceStep = { index: index.name, action: 'merge', buckets };
      if (await attempt(compactor, progress, step, () => compactor.rewrite(compactor.stored(buckets)))) isGoing = true;
    }
  }
  await attempt(compactor, progress, undefined, () => dropTombstoned(compactor, isWithinReach));
  await applyMoves(compactor, await movesFor(catalog.refresh(), settings), progress);
}

/** Rewrites warm buckets of an older layout. It goes on past a damaged one, and throws any other error. */
export async function upgradeIndex(compactor: StoreCompactor, maxBytes: number, progress: Progress): Promise<void> {
  const onFailure = (error: LogidxError): void => {
    if (!isUnreadable(error)) throw error;
    progress.onFailure(error);
  };
  return upgradeUpTo(maxBytes, await compactor.catalog.refresh().buckets(needsUpgrade), (bucket) => {
    const step: MaintenanceStep = { index: compactor.index.name, action: 'upgrade', buckets: [bucket] };
    return attempt(compactor, { ...progress, onFailure }, step, () => compactor.rewrite(compactor.stored([bucket])));
  });
}

export async function applyMoves(compactor: Compactor, moves: readonly Move[], progress: Progress): Promise<void> {
  // The tiers whose destination has failed. Later moves to them are skipped, since they would fail too.
  const closed = new Set<string | undefined>();
  let canFetch = true;
  for (const move of moves) {
    const { bucket, to } = move;
    if (closed.has(to?.state) || (isRemote(bucket) && !canFetch)) continue;
    const onFailure = (error: LogidxError): void => {
      if (error.code === 'REMOTE_FAILED' && !(error instanceof ArchivedObject)) {
        if (isRemote(bucket)) canFetch = false;
        else closed.add('remote');
      }
      if (to && error instanceof FolderError) closed.add(to.state);
      progress.onFailure(error);
    };
    await attempt(compactor, { ...progress, onFailure }, stepOf(compactor.index.name, move), () =>
      to ? moveBucket(compactor, compactor.stored([bucket])[0], to) : compactor.remove([bucket]),
    );
  }
  // A move that failed may have left half a copy.
  await attempt(compactor, progress, undefined, async () => compactor.placement.garbage?.collect());
}

export async function attempt(
  compactor: Compactor,
  progress: Progress,
  step: MaintenanceStep | undefined,
  work: () => Promise<unknown>,
): Promise<boolean> {
  if (progress.signal?.aborted) return false;
  try {
    await work();
    if (step) progress.onStep?.(step);
    return true;
  } catch (cause) {
    const error = storeError(cause, 'write', (cause as NodeJS.ErrnoException).path ?? compactor.index.path);
    if (!(error instanceof LogidxError)) throw error;
    progress.onFailure(error);
    return false;
  }
}
