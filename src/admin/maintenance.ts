/** The maintenance commands that a user runs. Each waits for the lock, and carries on if one bucket fails. */

import { refuseOption } from '../base/errors.js';
import { isDiskFull } from '../base/file-system.js';
import { type Bucket, isFrozen, isRemote, isRewritable, isWarmOrCold } from '../bucket/bucket.js';
import { readConfig } from '../config/config.js';
import { remoteUrl } from '../config/s3-url.js';
import type { IndexTable } from '../config/schema.js';
import type { CatalogView } from '../store/catalog/catalog.js';
import { CatalogReader } from '../store/catalog/catalog-reader.js';
import { alike, type EntryTest, firstEndOf, isManifest, sampleOf } from '../store/catalog/entry.js';
import { withBorrowedSpace } from '../store/maintenance/borrow-space.js';
import type { Compactor } from '../store/maintenance/compactor.js';
import { type CompactorOf, withMaintenanceLock } from '../store/maintenance/lock.js';
import { applyMoves, maintainIndex, upgradeIndex } from '../store/maintenance/maintain.js';
import { moveBucket } from '../store/maintenance/move.js';
import { frozenDestination, idleSettings, type Move, settingsOf } from '../store/maintenance/policy.js';
import { planSteps, stepOf } from '../store/maintenance/steps.js';
import type { StoreCompactor } from '../store/maintenance/store-placement.js';
import { needsUpgrade } from '../store/maintenance/upgrade-plan.js';
import { copyIdIn } from '../store/ownership/copy-folder.js';
import type { StoreFolder } from '../store/store-folder.js';
import type { Destination } from '../store/tiers/locations.js';
import { cacheOf } from '../store/tiers/s3/store-cache.js';
import { type BucketOwner, type OwnerProgress, storeAsOwner } from './owner.js';

export interface Request extends OwnerProgress {
  /** By default, every index. */
  readonly index?: string;
  /** Reports the steps without taking them. */
  readonly dryRun?: boolean;
  /** Whose buckets to freeze or thaw. By default, the store's own. */
  readonly owner?: BucketOwner;
}

/** It borrows space on a full disk, but not for upgrades: a replaced bucket stays too long for the loan to be returned. */
export async function maintain(store: StoreFolder, request: Request): Promise<void> {
  const warn = (message: string): void => request.onWarning?.(message);
  await withBorrowedSpace(store, (borrowing) => mergeAndMove(borrowing, request), warn);
  if (request.dryRun) return;
  try {
    for (const index of store.chosenIndexes(request.index)) {
      if (request.signal?.aborted || !new CatalogReader(index).refresh().entries.some(needsUpgrade)) continue;
      const upgrade = async (compactorOf: CompactorOf): Promise<void> =>
        upgradeIndex(await compactorOf(index.name), Number.POSITIVE_INFINITY, request);
      await withMaintenanceLock(store, upgrade, request.signal);
    }
  } catch (error) {
    if (!isDiskFull((error as Error).cause)) throw error;
    warn('The disk is too full to upgrade the other buckets of an earlier release. Searches still read them.');
  }
}

async function mergeAndMove(store: StoreFolder, request: Request): Promise<void> {
  const config = readConfig(store);
  const names = store.chosenIndexes(undefined).map(({ name }) => name);
  for (const message of idleSettings(config, names)) request.onWarning?.(message);
  for (const index of store.chosenIndexes(request.index)) {
    const settings = settingsOf(config, index.name);
    if (request.dryRun) {
      for (const step of await planSteps(new CatalogReader(index).refresh(), settings, true)) request.onStep?.(step);
    } else {
      await storeAsOwner(store).withCompactor(index.name, request, (compactor) =>
        maintainIndex(compactor, settings, true, request),
      );
    }
  }
  if (!request.dryRun) cacheOf(store.files, store.path)?.trim();
}

/** Freezes the buckets whose events are all before a time, in microseconds. It never deletes, whatever the settings. */
export function freeze(
  store: StoreFolder,
  before: number,
  folder: string | undefined,
  request: Request,
): Promise<void> {
  const isOld: EntryTest = (entry) => !isFrozen(sampleOf(entry)) && firstEndOf(entry) < before;
  const given: Destination | undefined = folder ? { state: 'frozen', under: folder } : undefined;
  return moveChosen(store, request, isOld, (settings) => given ?? frozenDestination(settings));
}

/** With no URL, each index goes to the one in its settings. */
export function offload(store: StoreFolder, url: string | undefined, before: number, request: Request): Promise<void> {
  const given = url === undefined ? undefined : remoteUrl(url);
  const destinationOf = ({ remote }: IndexTable): Destination | undefined => {
    const under = given ?? remote;
    return under === undefined ? undefined : { state: 'remote', under };
  };
  const config = readConfig(store);
  if (!given && !store.chosenIndexes(request.index).some(({ name }) => destinationOf(settingsOf(config, name))))
    refuseOption(
      'There is nowhere to offload to.',
      'Give a URL such as s3://bucket/prefix, or set "remote" for the index in logidx.toml.',
    );
  return moveChosen(
    store,
    request,
    (entry) => isWarmOrCold(sampleOf(entry)) && firstEndOf(entry) < before,
    destinationOf,
  );
}

export function thawBuckets(store: StoreFolder, ids: ReadonlySet<string>, request: Request): Promise<void> {
  const mayHave: EntryTest = (entry) =>
    ids.has(entry.id) || (isManifest(entry) && [...ids].some((id) => id >= entry.firstId && id <= entry.lastId));
  const isWanted: EntryTest = (entry) => isFrozen(sampleOf(entry)) && mayHave(entry);
  return moveChosen(store, request, isWanted, () => ({ state: 'warm' }));
}

/** Makes a copy own its original's files, and removes the ones it no longer uses. Resolves to false for an original. */
export function adopt(store: StoreFolder, warn: (message: string) => void): Promise<boolean> {
  return withMaintenanceLock(store, async (compactorOf) => {
    const compactors: StoreCompactor[] = [];
    for (const { name } of store.indexes()) compactors.push(await compactorOf(name));
    const wasCopy = compactors[0]?.placement.ownership.isCopy ?? false;
    if (wasCopy) await compactors[0].placement.ownership.adopt();
    for (const compactor of compactors) {
      compactor.placement.garbage.leftovers.clear();
      await compactor.placement.garbage.collect();
      // Moves remote buckets out of the copy's folder, since "attach" looks for them all under the prefix itself.
      for (const stored of await compactor.buckets(alike(isInCopyFolder))) await moveBucket(compactor, stored);
      for (const message of compactor.placement.garbage.describeLeftovers()) warn(message);
    }
    return wasCopy;
  });
}

function isInCopyFolder(bucket: Bucket): boolean {
  return isRemote(bucket) && !bucket.isAttached && copyIdIn(bucket.home ?? '') !== undefined;
}

async function moveChosen(
  store: StoreFolder,
  request: Request,
  isChosen: EntryTest,
  destinationOf: (settings: IndexTable) => Destination | undefined,
): Promise<void> {
  const config = readConfig(store);
  const { owner = storeAsOwner(store) } = request;
  for (const catalog of owner.catalogs(request.index)) {
    const { index } = catalog;
    const to = destinationOf(settingsOf(config, index.name));
    if (!to) continue;
    const movesIn = async (catalog: CatalogView): Promise<Move[]> => {
      const chosen = await catalog.refresh().buckets((entry) => isRewritable(sampleOf(entry)) && isChosen(entry));
      return chosen.sort((a, b) => a.latest - b.latest).map((bucket) => ({ bucket, to }));
    };
    const move = async (compactor: Compactor): Promise<void> =>
      applyMoves(compactor, await movesIn(compactor.catalog), request);
    if (!request.dryRun) await owner.withCompactor(index.name, request, move);
    else for (const planned of await movesIn(catalog)) request.onStep?.(stepOf(index.name, planned));
  }
}
