/** One process at a time rewrites or moves a store's buckets. */

import { storeError } from '../../base/store-error.js';
import { Ownership } from '../ownership/ownership.js';
import type { StoreFolder } from '../store-folder.js';
import { openCompactor, type StoreCompactor } from './store-placement.js';

export const MAINTENANCE_LOCK = 'upkeep';

/** Gives the keeper of an index, which it makes if need be. */
export type CompactorOf = (index: string) => Promise<StoreCompactor>;

/** Waits for its turn. */
export async function withMaintenanceLock<T>(
  store: StoreFolder,
  work: (compactorOf: CompactorOf) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  store.mustExist();
  store.mustStandAlone();
  try {
    return await holding(await store.lock(MAINTENANCE_LOCK, signal), store, work);
  } catch (error) {
    throw storeError(error, 'write', store.path);
  }
}

/** Does nothing if another process is at it. */
export async function withMaintenanceLockIfFree(
  store: StoreFolder,
  work: (compactorOf: CompactorOf) => Promise<void>,
): Promise<void> {
  const release = store.tryLock(MAINTENANCE_LOCK);
  if (release) await holding(release, store, work);
}

async function holding<T>(
  release: () => void,
  store: StoreFolder,
  work: (compactorOf: CompactorOf) => Promise<T>,
): Promise<T> {
  const compactors = new Map<string, StoreCompactor>();
  let ownership: Ownership | undefined;
  try {
    return await work(async (name) => {
      if (!compactors.has(name)) {
        const index = await store.createIndex(name);
        ownership ??= await Ownership.of(store);
        compactors.set(name, await openCompactor(index, ownership));
      }
      return compactors.get(name) as StoreCompactor;
    });
  } finally {
    release();
    for (const compactor of compactors.values()) await compactor.pool.stop();
  }
}
