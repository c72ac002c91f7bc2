/** The upkeep that a user asks for by name. Each waits for its turn, and goes on past a bucket that fails. */

import { LogidxError } from '../base/errors.js';
import type { Bucket } from '../bucket/bucket.js';
import { readConfig } from '../config/config.js';
import { remoteUrl } from '../config/s3-url.js';
import type { IndexTable } from '../config/schema.js';
import { Catalog } from '../store/catalog/catalog.js';
import { rollAbandoned } from '../store/maintenance/abandoned.js';
import type { Compactor } from '../store/maintenance/compactor.js';
import { withMaintenanceLock } from '../store/maintenance/lock.js';
import { applyMoves, attempt, maintainIndex, type Progress, planSteps, stepOf } from '../store/maintenance/maintain.js';
import { freezerOf, idleSettings, type Move, settingsOf } from '../store/maintenance/policy.js';
import { copyIdIn } from '../store/ownership/copy-folder.js';
import type { StoreFolder } from '../store/store-folder.js';
import type { Destination } from '../store/tiers/locations.js';
import { cacheOf } from '../store/tiers/s3/store-cache.js';

export interface Request extends Progress {
  /** All of them by default. */
  readonly index?: string;
  /** Tells the steps, and takes none. */
  readonly dryRun?: boolean;
  /** Told of old copies that could not be removed, and of settings that do nothing. */
  onWarning?(message: string): void;
}

export async function maintain(store: StoreFolder, request: Request): Promise<void> {
  const config = readConfig(store);
  const names = store.chosenIndexes(undefined).map(({ name }) => name);
  for (const message of idleSettings(config, names)) request.onWarning?.(message);
  for (const index of store.chosenIndexes(request.index)) {
    const settings = settingsOf(config, index.name);
    if (request.dryRun) {
      for (const step of await planSteps(new Catalog(index).refresh(), settings, true)) request.onStep?.(step);
    } else {
      await withKeeper(store, index.name, request, (keeper) => maintainIndex(keeper, settings, true, request));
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
  return moveChosen(
    store,
    request,
    ({ state, latest }) => state !== 'frozen' && latest < before,
    (settings) => (folder ? { state: 'frozen', under: folder } : freezerOf(settings)),
  );
}

/** With no URL, each index goes to the one in its settings. */
export function offload(store: StoreFolder, url: string | undefined, before: number, request: Request): Promise<void> {
  const given = url === undefined ? undefined : remoteUrl(url);
  const destinationOf = ({ remote }: IndexTable): Destination | undefined => {
    const under = given ?? remote;
    return under === undefined ? undefined : { state: 'remote', under };
  };
  const config = readConfig(store);
  if (!given && !store.chosenIndexes(request.index).some(({ name }) => destinationOf(settingsOf(config, name)))) {
    throw new LogidxError('BAD_OPTION', {
      message: 'There is nowhere to offload to.',
      remedy: 'Give a URL such as s3://bucket/prefix, or set "remote" for the index in logidx.toml.',
    });
  }
  const isLocal = ({ state, latest }: Bucket): boolean => (state === 'warm' || state === 'cold') && latest < before;
  return moveChosen(store, request, isLocal, destinationOf);
}

export function thawBuckets(store: StoreFolder, ids: ReadonlySet<string>, request: Request): Promise<void> {
  return moveChosen(
    store,
    request,
    ({ state, id }) => state === 'frozen' && ids.has(id),
    () => ({ state: 'warm' }),
  );
}

/** Makes a copy the owner of its original's files, and removes those that it has left behind. False for an original. */
export function adopt(store: StoreFolder, warn: (message: string) => void): Promise<boolean> {
  return withMaintenanceLock(store, async (keeperOf) => {
    const keepers: Compactor[] = [];
    for (const { name } of store.indexes()) keepers.push(await keeperOf(name));
    const wasCopy = keepers[0]?.ownership.isCopy ?? false;
    if (wasCopy) await keepers[0].ownership.adopt();
    for (const keeper of keepers) {
      keeper.remains.clear();
      await keeper.sweep();
      // Whoever attaches the prefix must find them all there.
      for (const stored of keeper.buckets()) {
        const { state, home = '', isAttached } = stored.bucket;
        if (state === 'remote' && !isAttached && copyIdIn(home)) await keeper.move(stored);
      }
      for (const message of keeper.describeRemains()) warn(message);
    }
    return wasCopy;
  });
}

async function moveChosen(
  store: StoreFolder,
  request: Request,
  isChosen: (bucket: Bucket) => boolean,
  destinationOf: (settings: IndexTable) => Destination | undefined,
): Promise<void> {
  const config = readConfig(store);
  for (const index of store.chosenIndexes(request.index)) {
    const to = destinationOf(settingsOf(config, index.name));
    if (!to) continue;
    const movesIn = (catalog: Catalog): Move[] =>
      [...catalog.refresh().buckets.values()]
        .filter((bucket) => bucket.state !== 'hot' && !bucket.isAttached && isChosen(bucket))
        .sort((a, b) => a.latest - b.latest)
        .map((bucket) => ({ bucket, to }));
    if (request.dryRun) for (const move of movesIn(new Catalog(index))) request.onStep?.(stepOf(index.name, move));
    else await withKeeper(store, index.name, request, (keeper) => applyMoves(keeper, movesIn(keeper.catalog), request));
  }
}

function withKeeper(
  store: StoreFolder,
  index: string,
  request: Request,
  work: (keeper: Compactor) => Promise<void>,
): Promise<void> {
  return withMaintenanceLock(
    store,
    async (keeperOf) => {
      const keeper = await keeperOf(index);
      await attempt(keeper, request, undefined, () => rollAbandoned(keeper));
      await work(keeper);
      for (const message of [...keeper.describeDetours(), ...keeper.describeRemains()]) request.onWarning?.(message);
    },
    request.signal,
  );
}
