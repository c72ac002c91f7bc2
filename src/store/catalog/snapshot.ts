/** Lists the entries of a store at one moment, and opens its buckets. */

import { dirname } from 'node:path';
import type { FileSystem } from '../../base/file-system.js';
import type { Bucket } from '../../bucket/bucket.js';
import type { RangeReader } from '../../bucket/files.js';
import { openBucket } from '../../bucket/layouts.js';
import type { BucketReader } from '../../bucket/reader.js';
import { mayHold } from '../../event/bounds.js';
import type { EventId } from '../../event/events.js';
import { type ManifestAddress, readEntries, withManifest } from '../manifests/manifest-files.js';
import type { StoreFolder } from '../store-folder.js';
import { type BucketAddress, BucketFiles } from '../tiers/bucket-files.js';
import type { CatalogView } from './catalog.js';
import { CatalogReader } from './catalog-reader.js';
import { type Entry, type EntryTest, isManifest } from './entry.js';

/** Plain data, with all that another thread needs to read the bucket. */
export interface StoredBucket extends BucketAddress {
  readonly index: string;
  /** The tombstones that may be in this bucket. */
  readonly tombstones: readonly EventId[];
  /**
   * In a search for new events, those that are not: each writer's up to a sequence number, all that were indexed
   * before a second, and the parts of a joined bucket that had arrived by a commit.
   */
  readonly seen?: {
    readonly sequences: ReadonlyMap<number, number>;
    readonly indexedFrom: number;
    readonly arrived: number;
  };
}

export interface StoredManifest extends ManifestAddress, Pick<StoredBucket, 'index' | 'tombstones'> {}

export type StoredEntry = StoredBucket | StoredManifest;

export const isStoredBucket = (stored: StoredEntry): stored is StoredBucket => 'bucket' in stored;
export const entryOf = (stored: StoredEntry): Entry => (isStoredBucket(stored) ? stored.bucket : stored.manifest);

/** What the entries of one index have in common. */
type Origin = Pick<StoredBucket, 'index' | 'storePath' | 'tombstones' | 'isDirect'>;

function storedIn(folders: string, origin: Origin, entry: Entry): StoredEntry {
  const { index, storePath, isDirect } = origin;
  const folder = `${folders}/${entry.id}`;
  const tombstones = origin.tombstones.filter((id) => mayHold(entry, id));
  return isManifest(entry)
    ? { index, storePath, folder, manifest: entry, tombstones, isDirect }
    : { index, storePath, folder, bucket: entry, tombstones, isDirect };
}

export function entriesOf(catalog: CatalogView, isDirect = false, chosen = catalog.entries): StoredEntry[] {
  const { index, tombstones } = catalog;
  const origin = { index: index.name, storePath: index.storePath, tombstones, isDirect };
  return chosen.map((entry) => storedIn(index.buckets, origin, entry));
}

export function bucketsOf(catalog: CatalogView, isDirect: boolean, chosen: readonly Bucket[]): StoredBucket[] {
  return entriesOf(catalog, isDirect, chosen).filter(isStoredBucket);
}

/** The entries of every index that `store` lists. A search passes its view, which lists only those in its scope. */
export function readSnapshot(store: Pick<StoreFolder, 'mustExist' | 'indexes'>, isDirect = false): StoredEntry[] {
  store.mustExist();
  return store.indexes().flatMap((index) => entriesOf(new CatalogReader(index).refresh(), isDirect));
}

/** Oldest first. `source` reads the manifest's files. */
export async function entriesBelow(stored: StoredManifest, source: RangeReader): Promise<StoredEntry[]> {
  const folders = dirname(stored.folder);
  return (await readEntries(source, stored.manifest)).map((entry) => storedIn(folders, stored, entry));
}

/** The buckets that pass the test, or all of them. It reads only the manifests that pass, each with `open`. */
export async function bucketsIn(
  files: FileSystem,
  entries: readonly StoredEntry[],
  isWanted?: EntryTest,
  open = entriesBelow,
): Promise<StoredBucket[]> {
  const found: (StoredBucket | StoredBucket[])[] = [];
  for (const stored of entries) {
    if (isWanted && !isWanted(entryOf(stored))) continue;
    if (isStoredBucket(stored)) found.push(stored);
    else
      found.push(
        await bucketsIn(files, await withManifest(files, stored, (source) => open(stored, source)), isWanted, open),
      );
  }
  return found.flat();
}

export async function withBucket<T>(
  files: FileSystem,
  stored: BucketAddress,
  use: (reader: BucketReader) => Promise<T>,
): Promise<T> {
  const source = new BucketFiles(files, stored);
  try {
    return await use(openBucket(source, stored.bucket));
  } finally {
    source.close();
  }
}
