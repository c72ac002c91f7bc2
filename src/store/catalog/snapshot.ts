/** Lists the buckets of a store at one moment, opens them, and says which of their events are hidden. */

import type { FileSystem } from '../../base/file-system.js';
import type { Bucket } from '../../bucket/bucket.js';
import { openBucket } from '../../bucket/layouts.js';
import type { BucketReader } from '../../bucket/reader.js';
import { mayHold } from '../../event/bounds.js';
import type { EventId } from '../../event/events.js';
import { IdSet } from '../../event/id-set.js';
import type { StoreFolder } from '../store-folder.js';
import { type BucketAddress, BucketFiles } from '../tiers/bucket-files.js';
import type { CatalogView } from './catalog.js';
import { CatalogReader } from './catalog-reader.js';

/** Plain data, with all that another thread needs to read the bucket. */
export interface StoredBucket extends BucketAddress {
  readonly index: string;
  /** The tombstones that may be in this bucket. */
  readonly tombstones: readonly EventId[];
  /**
   * In a search for new events, those that are not: each writer's up to a sequence number, and all that were indexed
   * before a second.
   */
  readonly seen?: { readonly sequences: ReadonlyMap<number, number>; readonly indexedFrom: number };
}

export function bucketsOf(
  catalog: CatalogView,
  isDirect = false,
  chosen: readonly Bucket[] = catalog.buckets(),
): StoredBucket[] {
  const { index, tombstones } = catalog;
  const { storePath } = index;
  return chosen.map((bucket) => ({
    index: index.name,
    storePath,
    folder: index.bucketPath(bucket.id),
    bucket,
    tombstones: tombstones.filter((id) => mayHold(bucket, id)),
    isDirect,
  }));
}

/** The buckets of every index that `store` lists. A search passes its view, which lists only those in its scope. */
export function readSnapshot(store: Pick<StoreFolder, 'mustExist' | 'indexes'>, isDirect = false): StoredBucket[] {
  store.mustExist();
  return store.indexes().flatMap((index) => bucketsOf(new CatalogReader(index).refresh(), isDirect));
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

const tombstoneSets = new WeakMap<readonly EventId[], IdSet>();

export function isHidden({ tombstones, seen }: StoredBucket, writer: number, sequence: number): boolean {
  if (sequence <= (seen?.sequences.get(writer) ?? -1)) return true;
  if (tombstones.length === 0) return false;
  if (!tombstoneSets.has(tombstones)) tombstoneSets.set(tombstones, new IdSet(tombstones));
  return (tombstoneSets.get(tombstones) as IdSet).has(writer, sequence);
}
