/** The upkeep that writers do as they go: what `logidx maintain` does, but never waiting and never failing. */

import { reasonAndRemedy } from '../../base/errors.js';
import { storeError } from '../../base/store-error.js';
import { readConfig } from '../../config/config.js';
import type { IndexTable } from '../../config/schema.js';
import { Catalog } from '../catalog/catalog.js';
import { readIdentity } from '../ownership/identity.js';
import type { IndexFolder, StoreFolder } from '../store-folder.js';
import { describeSteps } from './describe-steps.js';
import { withUpkeepIfFree } from './lock.js';
import { maintainIndex, needsTidying, planSteps, type Step } from './maintain.js';
import { settingsOf } from './policy.js';

export interface UpkeepOptions {
  /** All of them by default. */
  readonly indexes?: readonly string[];
  /** Stops it after the bucket in hand. */
  readonly signal?: AbortSignal;
  onNotice?(message: string): void;
}

/** With nothing to do, it only reads the catalogs. It returns at once if another process is at it. */
export async function upkeep(store: StoreFolder, { indexes, signal, onNotice }: UpkeepOptions = {}): Promise<void> {
  const told = new Set<string>();
  const onFailure = (cause: unknown): void => {
    const text = reasonAndRemedy(storeError(cause, 'write', store.path));
    if (!told.has(text)) onNotice?.(`Some upkeep was put off: ${text}`);
    told.add(text);
  };
  try {
    if (!store.exists()) return;
    const config = readConfig(store);
    for (const index of store.indexes().filter(({ name }) => indexes?.includes(name) ?? true)) {
      if (signal?.aborted) return;
      await keepIndexUp(store, index, settingsOf(config, index.name), { signal, onNotice, onFailure }).catch(onFailure);
    }
  } catch (error) {
    onFailure(error);
  }
}

async function keepIndexUp(
  store: StoreFolder,
  index: IndexFolder,
  settings: IndexTable,
  { signal, onNotice, onFailure }: UpkeepOptions & { onFailure(cause: unknown): void },
): Promise<void> {
  const catalog = new Catalog(index).refresh();
  // A store that has no identity yet could not be told from a copy after a move to another file system.
  const needsIdentity =
    [...catalog.buckets.values()].some(({ home }) => home) && !readIdentity(store.files, store.path);
  if (!needsIdentity && !needsTidying(catalog) && (await planSteps(catalog, settings, false)).length === 0) return;
  const steps: Step[] = [];
  await withUpkeepIfFree(store, async (keeperOf) => {
    const keeper = await keeperOf(index.name);
    await maintainIndex(keeper, settings, false, { signal, onFailure, onStep: (step) => steps.push(step) });
    // Searches no longer give these events, which must not come as a surprise.
    const hidden = describeSteps(steps.filter(({ action }) => action === 'frozen' || action === 'delete'));
    if (hidden.length > 0) for (const line of [...hidden, ...keeper.describeRemains()]) onNotice?.(line);
    for (const line of keeper.describeDetours()) onNotice?.(line);
  });
}

const UPKEEP_INTERVAL_MILLISECONDS = 60_000;

/** Does the upkeep every minute while a writer works, and once more when it has finished. */
export async function withUpkeepAlongside<T>(
  store: StoreFolder,
  work: () => Promise<T>,
  options: Omit<UpkeepOptions, 'indexes'> & { indexes(): readonly string[] },
): Promise<T> {
  let running: Promise<void> | undefined;
  const start = (): Promise<void> =>
    (running ??= upkeep(store, { ...options, indexes: options.indexes() }).finally(() => {
      running = undefined;
    }));
  const timer = setInterval(start, UPKEEP_INTERVAL_MILLISECONDS).unref();
  const result = await work().finally(() => {
    clearInterval(timer);
    return running;
  });
  await start();
  return result;
}
