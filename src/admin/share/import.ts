/**
 * Adds the events of an exported store. Only its journals are used, and all are verified before any is copied.
 * An event keeps its id, edited or not, so one that the index has already is not added again.
 */

import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { setImmediate as pause } from 'node:timers/promises';
import { LogidxError } from '../../base/errors.js';
import { disk } from '../../base/file-system.js';
import { BUCKET_ID } from '../../bucket/bucket.js';
import type { EventTest } from '../../bucket/merger.js';
import type { Slice } from '../../bucket/reader.js';
import { type Bounds, mayShareEvents } from '../../event/bounds.js';
import { streamOf } from '../../event/events.js';
import { IdSet } from '../../event/id-set.js';
import { CatalogCorruption } from '../../store/catalog/catalog-reader.js';
import { sumOf } from '../../store/catalog/entry.js';
import { isStoredBucket, readSnapshot, type StoredBucket, withBucket } from '../../store/catalog/snapshot.js';
import type { Compactor } from '../../store/maintenance/compactor.js';
import { idsIn } from '../../store/maintenance/held-ids.js';
import { type CompactorOf, withMaintenanceLock } from '../../store/maintenance/lock.js';
import { StoreFolder } from '../../store/store-folder.js';
import { bucketBytesFor } from '../../store/write/bucket-size.js';
import { copyEvents } from './copy-events.js';
import { notAnExport, unpackStore, withScratchStore } from './portable-store.js';

export interface Imported {
  added: number;
  /** Events that the store had already. */
  known: number;
  /** Whether some known events differ from the store's, because an export's commands edited one side. */
  someDiffer: boolean;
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
    const imported: Imported = { added: 0, known: 0, someDiffer: false };
    for (const from of new Set(buckets.map(({ index }) => index))) {
      const { name } = await store.createIndex(indexName ?? from);
      const sources = buckets.filter(({ index }) => index === from);
      const add = async (compactorOf: CompactorOf): Promise<void> =>
        addNew(await compactorOf(name), sources, imported, signal);
      await withMaintenanceLock(store, add, signal);
    }
    return imported;
  });
}

async function verifiedBuckets(portable: StoreFolder, path: string, signal?: AbortSignal): Promise<StoredBucket[]> {
  try {
    const entries = portable.exists() ? readSnapshot(portable, true) : [];
    const buckets = entries.filter(isStoredBucket);
    if (buckets.length < entries.length) throw new Error('it is a whole store, with manifests');
    const isEachListed = portable.indexes().every(({ name }) => buckets.some(({ index }) => index === name));
    if (buckets.length === 0 || !isEachListed) throw new Error('it holds no exported events');
    for (const stored of buckets) {
      await pause(undefined, { signal });
      // The catalog comes from someone else, so it must not point at other files or at a server.
      if (stored.bucket.home !== undefined || !BUCKET_ID.test(stored.bucket.id))
        throw new Error('some of its buckets are elsewhere');
      await withBucket(disk, stored, (reader) => reader.verify('journal'));
    }
    return buckets;
  } catch (error) {
    if (!(error instanceof Error) || (error instanceof LogidxError && error.code === 'STORE_VERSION')) throw error;
    const problem = error instanceof CatalogCorruption ? error.problem : error.message;
    throw notAnExport(path, problem.replaceAll(`${portable.path}/`, ''));
  }
}

async function addNew(
  compactor: Compactor,
  sources: readonly StoredBucket[],
  imported: Imported,
  signal?: AbortSignal,
): Promise<void> {
  // An export may have changed an event's time, so only the ids tell which buckets can hold it.
  const suspects = await compactor.buckets((entry) => sources.some(({ bucket }) => mayShareIds(bucket, entry)));
  const offered = new IdSet();
  for (const stored of suspects.length > 0 ? sources : [])
    for (const id of await idsIn(disk, stored)) offered.add(...id);
  const held = new IdSet();
  // The checksums of the shared events cancel out if both sides are identical.
  let difference = 0;
  for (const stored of suspects) {
    const shared = await idsIn(compactor.index.files, stored, (slice, i) => {
      if (!offered.has(slice.writers[i], slice.sequences[i])) return false;
      difference ^= checksumOf(slice, i);
      return true;
    });
    for (const id of shared) held.add(...id);
  }
  const entries = [...compactor.catalog.entries, ...sources.map(({ bucket }) => bucket)];
  const bucketBytes = bucketBytesFor(sumOf(entries, ({ rawBytes }) => rawBytes));
  const isWanted: EventTest = (slice, i) => {
    if (!held.has(slice.writers[i], slice.sequences[i])) return true;
    imported.known++;
    difference ^= checksumOf(slice, i);
    return false;
  };
  imported.added += await copyEvents(disk, sources, compactor, { isWanted, bucketBytes, signal });
  imported.someDiffer ||= difference !== 0;
}

const mayShareIds = (a: Bounds, b: Bounds): boolean =>
  mayShareEvents(a, { ...b, earliest: a.earliest, latest: a.latest });

/** A cryptographic hash, since the CRCs of two events that were edited alike would cancel each other. */
function checksumOf(slice: Slice, i: number): number {
  const { host, source, sourcetype, fields = [] } = streamOf(slice, i);
  return createHash('sha1')
    .update(JSON.stringify([slice.sequences[i], slice.times[i], host, source, sourcetype, fields]))
    .update(slice.text.subarray(slice.offsets[i], slice.offsets[i + 1]))
    .digest()
    .readInt32LE();
}
