/**
 * The maintenance lock, which lets one process at a time rewrite or move a store's buckets. Before its holder lets go,
 * it seals each index that it has opened.
 */

import { isDiskFull } from '../../base/file-system.js';
import { storeError } from '../../base/store-error.js';
import { Ownership } from '../ownership/ownership.js';
import type { StoreFolder } from '../store-folder.js';
import { sealOlder } from './seal.js';
import { openCompactor, type StoreCompactor } from './store-placement.js';

export const MAINTENANCE_LOCK = 'upkeep';

/** Gives the compactor of an index, and makes the index if need be. */
export type CompactorOf = (index: string) => Promise<StoreCompactor>;

/** Waits for the lock. */
export async function withMaintenanceLock<T>(
  store: StoreFolder,
  work: (compactorOf: CompactorOf) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  store.mustExist();
  store.mustStandAlone();
  try {
    return await holding(await store.lock(MAINTENANCE_LOCK, signal), store, work, signal);
  } catch (error) {
    throw storeError(error, 'write', store.path);
  }
}

export async function withMaintenanceLockIfFree(
  store: StoreFolder,
  work: (compactorOf: CompactorOf) => Promise<void>,
  signal?: AbortSignal,
): Promise<void> {
  const release = store.tryLock(MAINTENANCE_LOCK);
  if (release) await holding(release, store, work, signal);
}

async function holding<T>(
  release: () => void,
  store: StoreFolder,
  work: (compactorOf: CompactorOf) => Promise<T>,
  signal: AbortSignal | undefined,
): Promise<T> {
  const compactors = new Map<string, StoreCompactor>();
  let ownership: Ownership | undefined;
  try {
    const result = await work(async (name) => {
      if (!compactors.has(name)) {
        const index = await store.createIndex(name);
        ownership ??= await Ownership.of(store);
        compactors.set(name, await openCompactor(index, ownership));
      }
      return compactors.get(name) as StoreCompactor;
    });
    // Any work may have added buckets to a head, or unsealed some. Sealing them can wait for a disk that has room.
    for (const compactor of compactors.values()) {
      await sealOlder(compactor, { signal }).catch((error) => {
        if (!isDiskFull(error)) throw error;
      });
    }
    return result;
  } finally {
    release();
    for (const compactor of compactors.values()) await compactor.pool.stop();
  }
}
