/** The buckets of a store at one moment, and the way to each one's files. */

import type { FileSystem } from '../../base/file-system.js';
import { openBucket } from '../../bucket/layouts.js';
import type { BucketReader } from '../../bucket/reader.js';
import { mayHold } from '../../event/bounds.js';
import type { EventId } from '../../event/events.js';
import { IdSet } from '../../event/id-set.js';
import type { StoreFolder } from '../store-folder.js';
import { type BucketAddress, BucketFiles } from '../tiers/bucket-files.js';
import { Catalog } from './catalog.js';

/** Plain data, with all that another thread needs to read the bucket. */
export interface StoredBucket extends BucketAddress {
  readonly index: string;
  /** The events in it that a search must pass over. */
  readonly superseded: readonly EventId[];
  /** For a follower: each writer's last sequence number that it has seen, and so also passes over. */
  readonly seen?: ReadonlyMap<number, number>;
}

export type CatalogView = Pick<Catalog, 'index' | 'buckets' | 'superseded'>;

export function bucketsOf(catalog: CatalogView, isDirect = false): StoredBucket[] {
  const { index, superseded } = catalog;
  const { storePath } = index;
  return [...catalog.buckets.values()].map((bucket) => ({
    index: index.name,
    storePath,
    folder: index.bucketPath(bucket.id),
    bucket,
    superseded: superseded.filter((id) => mayHold(bucket, id)),
    isDirect,
  }));
}

export function readSnapshot(store: StoreFolder, isDirect = false): StoredBucket[] {
  store.mustExist();
  return store.indexes().flatMap((index) => bucketsOf(new Catalog(index).refresh(), isDirect));
}

export async function withBucket<T>(
  files: FileSystem,
  stored: StoredBucket,
  use: (reader: BucketReader) => Promise<T>,
): Promise<T> {
  const source = new BucketFiles(files, stored);
  try {
    return await use(openBucket(source, stored.bucket));
  } finally {
    source.close();
  }
}

const supersededSets = new WeakMap<readonly EventId[], IdSet>();

export function isHidden({ superseded, seen }: StoredBucket, writer: number, sequence: number): boolean {
  if (sequence <= (seen?.get(writer) ?? -1)) return true;
  if (superseded.length === 0) return false;
  if (!supersededSets.has(superseded)) supersededSets.set(superseded, new IdSet(superseded));
  return (supersededSets.get(superseded) as IdSet).has(writer, sequence);
}
