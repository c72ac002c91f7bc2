/** One process at a time rewrites or moves a store's buckets. */

import { storeError } from '../../base/store-error.js';
import { Ownership } from '../ownership/ownership.js';
import type { StoreFolder } from '../store-folder.js';
import { Compactor } from './compactor.js';

export const UPKEEP_LOCK = 'upkeep';

/** Gives the keeper of an index, which it makes if need be. */
export type Keepers = (index: string) => Promise<Compactor>;

/** Waits for its turn. */
export async function withMaintenanceLock<T>(
  store: StoreFolder,
  work: (keeperOf: Keepers) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  store.mustExist();
  store.mustStandAlone();
  try {
    return await holding(await store.lock(UPKEEP_LOCK, signal), store, work);
  } catch (error) {
    throw storeError(error, 'write', store.path);
  }
}

/** Does nothing if another process is at it. */
export async function withUpkeepIfFree(store: StoreFolder, work: (keeperOf: Keepers) => Promise<void>): Promise<void> {
  const release = store.tryLock(UPKEEP_LOCK);
  if (release) await holding(release, store, work);
}

async function holding<T>(
  release: () => void,
  store: StoreFolder,
  work: (keeperOf: Keepers) => Promise<T>,
): Promise<T> {
  const keepers = new Map<string, Compactor>();
  let ownership: Ownership | undefined;
  try {
    return await work(async (name) => {
      if (!keepers.has(name)) {
        const index = await store.createIndex(name);
        ownership ??= await Ownership.of(store);
        keepers.set(name, await Compactor.open(index, ownership));
      }
      return keepers.get(name) as Compactor;
    });
  } finally {
    release();
    for (const keeper of keepers.values()) await keeper.close();
  }
}
