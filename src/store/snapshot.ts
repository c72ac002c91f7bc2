/** The buckets of a store at one moment, and the way to each one's files. */

import type { FileSystem } from '../base/file-system.js';
import { type Bucket, FolderReader, type RangeReader } from '../bucket/bucket.js';
import type { EventId } from '../events/events.js';
import { mayHold } from '../events/span.js';
import { Catalog } from './catalog.js';
import type { StoreFolder } from './store-folder.js';

/** Plain data, with all that another thread needs to read the bucket. */
export interface StoredBucket {
  readonly index: string;
  readonly folder: string;
  readonly bucket: Bucket;
  /** The events in it that a search must pass over. */
  readonly superseded: readonly EventId[];
  /** For a follower: each writer's last sequence number that it has seen, and so also passes over. */
  readonly seen?: ReadonlyMap<number, number>;
}

export function bucketsOf(catalog: Catalog): StoredBucket[] {
  const { index, superseded } = catalog;
  return [...catalog.buckets.values()].map((bucket) => ({
    index: index.name,
    folder: index.bucketPath(bucket.id),
    bucket,
    superseded: superseded.filter((id) => mayHold(bucket, id)),
  }));
}

export function readSnapshot(store: StoreFolder): StoredBucket[] {
  store.mustExist();
  return store.indexes().flatMap((index) => bucketsOf(new Catalog(index).refresh()));
}

export function openBucket(files: FileSystem, { folder }: StoredBucket): RangeReader {
  return new FolderReader(files, folder);
}

export async function withBucket<T>(
  files: FileSystem,
  stored: StoredBucket,
  use: (reader: RangeReader) => Promise<T>,
): Promise<T> {
  const reader = openBucket(files, stored);
  try {
    return await use(reader);
  } finally {
    reader.close();
  }
}

export function isPassedOver({ superseded, seen }: StoredBucket, writer: number, sequence: number): boolean {
  return sequence <= (seen?.get(writer) ?? -1) || superseded.some((id) => id[1] === sequence && id[0] === writer);
}
