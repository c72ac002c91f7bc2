/**
 * Adds the events of an exported store. Only its journals are used, and all are verified before any is copied.
 * An event keeps its id, so one that the index has already is not added again.
 */

import { existsSync, statSync } from 'node:fs';
import { setImmediate as pause } from 'node:timers/promises';
import { LogidxError } from '../../base/errors.js';
import { disk } from '../../base/file-system.js';
import { BUCKET_ID } from '../../bucket/bucket.js';
import { wholeJournal } from '../../bucket/contents.js';
import type { EventTest } from '../../bucket/gathering.js';
import { IdSet } from '../../events/id-set.js';
import { mayShareEvents } from '../../events/span.js';
import { bucketBytesFor } from '../bucket-size.js';
import { CatalogDamage } from '../catalog.js';
import { idsIn } from '../life-cycle/held-ids.js';
import type { Keeper } from '../life-cycle/keeper.js';
import { withUpkeep } from '../life-cycle/upkeep-lock.js';
import { readSnapshot, type StoredBucket, withBucket } from '../snapshot.js';
import { StoreFolder } from '../store-folder.js';
import { copyEvents } from './copy-events.js';
import { notAnExport, unpackStore, withScratchStore } from './portable-store.js';

export interface Imported {
  added: number;
  /** Those that the store had already. */
  known: number;
}

/** `path` is the tar file, or the folder that was unpacked from it. Events keep their index unless one is named. */
export function importStore(
  store: StoreFolder,
  path: string,
  indexName?: string,
  signal?: AbortSignal,
): Promise<Imported> {
  if (indexName !== undefined) store.index(indexName);
  return withScratchStore(async (scratch) => {
    const isFolder = existsSync(path) && statSync(path).isDirectory();
    if (!isFolder) await unpackStore(path, scratch, signal);
    const buckets = await verifiedBuckets(isFolder ? new StoreFolder(disk, path) : scratch, path, signal);
    const imported: Imported = { added: 0, known: 0 };
    for (const from of new Set(buckets.map(({ index }) => index))) {
      const { name } = await store.createIndex(indexName ?? from);
      const sources = buckets.filter(({ index }) => index === from);
      await withUpkeep(store, async (keeperOf) => addNew(await keeperOf(name), sources, imported, signal), signal);
    }
    return imported;
  });
}

async function verifiedBuckets(portable: StoreFolder, path: string, signal?: AbortSignal): Promise<StoredBucket[]> {
  try {
    const buckets = portable.exists() ? readSnapshot(portable, true) : [];
    const isEachListed = portable.indexes().every(({ name }) => buckets.some(({ index }) => index === name));
    if (buckets.length === 0 || !isEachListed) throw new Error('it holds no exported events');
    for (const stored of buckets) {
      await pause(undefined, { signal });
      // Someone else's catalog must not lead to other files, or to a server.
      if (stored.bucket.home !== undefined || !BUCKET_ID.test(stored.bucket.id))
        throw new Error('some of its buckets are elsewhere');
      await withBucket(disk, stored, (reader) => wholeJournal(reader, stored.bucket));
    }
    return buckets;
  } catch (error) {
    if (!(error instanceof Error) || (error instanceof LogidxError && error.code === 'STORE_VERSION')) throw error;
    const fault = error instanceof CatalogDamage ? error.fault : error.message;
    throw notAnExport(path, fault.replaceAll(`${portable.path}/`, ''));
  }
}

async function addNew(
  keeper: Keeper,
  sources: readonly StoredBucket[],
  imported: Imported,
  signal?: AbortSignal,
): Promise<void> {
  const own = keeper.buckets();
  const held = new IdSet();
  for (const stored of own) {
    if (!sources.some(({ bucket }) => mayShareEvents(bucket, stored.bucket))) continue;
    for (const id of await idsIn(keeper.index.files, stored)) held.add(...id);
  }
  const bytes = [...own, ...sources].reduce((sum, { bucket }) => sum + bucket.rawBytes, 0);
  const isNew: EventTest = (slice, i) => {
    const isHeld = held.has(slice.writers[i], slice.sequences[i]);
    if (isHeld) imported.known++;
    return !isHeld;
  };
  imported.added += await copyEvents(disk, sources, isNew, keeper, bucketBytesFor(bytes), signal);
}
