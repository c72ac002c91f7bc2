/** The maintenance that writers do as they go. It is what `logidx maintain` does, but it never waits or throws. */

import { reasonAndRemedy } from '../../base/errors.js';
import { storeError } from '../../base/store-error.js';
import { readConfig } from '../../config/config.js';
import type { IndexTable } from '../../config/schema.js';
import { CatalogReader } from '../catalog/catalog-reader.js';
import { sampleOf } from '../catalog/entry.js';
import { readIdentity } from '../ownership/identity.js';
import type { IndexFolder, StoreFolder } from '../store-folder.js';
import { describeSteps } from './describe-steps.js';
import { withMaintenanceLockIfFree } from './lock.js';
import { maintainIndex, upgradeIndex } from './maintain.js';
import { settingsOf } from './policy.js';
import { failureNotice, runRounds, type Schedule } from './scheduler.js';
import { planSeals } from './seal-plan.js';
import { type MaintenanceStep, needsCleanUp, planSteps } from './steps.js';
import { UPGRADE_BYTES_PER_ROUND } from './upgrade-plan.js';

export interface BackgroundOptions {
  /** By default, every index. */
  readonly indexes?: readonly string[];
  /** Leaves the buckets as they are, and only seals them into manifests. */
  readonly onlySeals?: boolean;
  /** Stops the work after the present bucket. */
  readonly signal?: AbortSignal;
  onNotice?(message: string): void;
}

/** If there is nothing to do, it only reads the catalogs. It skips the work if another process has the lock. */
export async function maintainIfFree(
  store: StoreFolder,
  { indexes, onlySeals, signal, onNotice }: BackgroundOptions = {},
): Promise<void> {
  const reported = new Set<string>();
  const onFailure = (cause: unknown): void => {
    const text = reasonAndRemedy(storeError(cause, 'write', store.path));
    if (!reported.has(text)) onNotice?.(failureNotice(text));
    reported.add(text);
  };
  try {
    if (!store.exists()) return;
    const config = readConfig(store);
    for (const index of store.indexes().filter(({ name }) => indexes?.includes(name) ?? true)) {
      if (signal?.aborted) return;
      const settings = settingsOf(config, index.name);
      await maintainIndexIfFree(store, index, settings, { onlySeals, signal, onNotice, onFailure }).catch(onFailure);
    }
  } catch (error) {
    onFailure(error);
  }
}

async function maintainIndexIfFree(
  store: StoreFolder,
  index: IndexFolder,
  settings: IndexTable,
  { onlySeals, signal, onNotice, onFailure }: BackgroundOptions & { onFailure(cause: unknown): void },
): Promise<void> {
  const catalog = new CatalogReader(index).refresh();
  // Taking the lock writes an identity. Without one, a store moved to another file system would look like a copy.
  const needsIdentity = catalog.entries.some((entry) => sampleOf(entry).home) && !readIdentity(store.files, store.path);
  const hasWork =
    !onlySeals && (needsIdentity || needsCleanUp(catalog) || (await planSteps(catalog, settings, false)).length > 0);
  if (!hasWork && planSeals(catalog.entries).length === 0) return;
  const steps: MaintenanceStep[] = [];
  await withMaintenanceLockIfFree(
    store,
    async (compactorOf) => {
      // The holder of the lock seals each index that it has opened.
      const compactor = await compactorOf(index.name);
      if (!hasWork) return;
      await maintainIndex(compactor, settings, false, { signal, onFailure, onStep: (step) => steps.push(step) });
      // These steps are always reported, because searches no longer find their events.
      const hidden = describeSteps(steps.filter(({ action }) => action === 'frozen' || action === 'delete'));
      if (hidden.length > 0)
        for (const line of [...hidden, ...compactor.placement.garbage.describeLeftovers()]) onNotice?.(line);
      for (const line of compactor.placement.describeRedirects()) onNotice?.(line);
      await upgradeIndex(compactor, UPGRADE_BYTES_PER_ROUND, { signal, onFailure });
    },
    signal,
  );
}

const EVERY_MINUTE: Schedule = { firstPauseMilliseconds: 60_000 };

/** Maintains the store every minute while a writer works, and once more when it has finished. */
export async function withBackgroundMaintenance<T>(
  store: StoreFolder,
  work: () => Promise<T>,
  options: Omit<BackgroundOptions, 'indexes'> & { indexes(): readonly string[] },
): Promise<T> {
  const round = (): Promise<void> => maintainIfFree(store, { ...options, indexes: options.indexes() });
  const finished = new AbortController();
  const rounds = runRounds(EVERY_MINUTE, finished.signal, round);
  const result = await work().finally(() => {
    finished.abort();
    return rounds;
  });
  await round();
  return result;
}
