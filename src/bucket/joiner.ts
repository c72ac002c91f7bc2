/** Joins buckets into a larger one. Their blocks are copied as they are, and one index is made for them all. */

import { asBuffer } from '../base/bytes.js';
import { type FileSystem, withFile } from '../base/file-system.js';
import { type Bounds, joinBounds } from '../event/bounds.js';
import { type Bucket, totalOf } from './bucket.js';
import { FolderReader } from './files.js';
import type { BucketReader } from './reader.js';
import { type IndexedPart, joinIndexes } from './v2/join-index.js';
import { VERSION } from './v2/tsidx.js';

export type { IndexedPart };

export interface JoinJob {
  readonly id: string;
  /** The new bucket's own folder, which has its journal already. The caller syncs the files. */
  readonly folder: string;
  readonly parts: readonly IndexedPart[];
}

/** Verifies a bucket's files, and copies its journal to the end of a new one, after those of the earlier parts. */
export async function copyPart(
  files: FileSystem,
  { folder, parts }: JoinJob,
  reader: BucketReader,
): Promise<IndexedPart> {
  const [tsidx] = await reader.verify('index');
  const [journal] = await reader.verify('journal');
  const offset = parts.reduce((sum, { bucket }) => sum + bucket.journalBytes, 0);
  const mode = parts.length === 0 ? 'create' : 'update';
  await withFile(files, `${folder}/${journal.name}`, mode, (file) => file.write(offset, journal.bytes));
  return { bucket: reader.bucket, tsidx: tsidx.bytes };
}

/** Writes the other files of a bucket whose parts have all been copied. */
export async function indexJoined(files: FileSystem, { id, folder, parts }: JoinJob): Promise<Bucket> {
  const journal = new FolderReader(files, folder);
  // A Buffer comes from another thread as a plain array of bytes.
  const received = parts.map(({ bucket, tsidx }) => ({ bucket, tsidx: asBuffer(tsidx) }));
  const { lexicon, contents } = await joinIndexes(id, received, journal).finally(() => journal.close());
  for (const { name, bytes } of contents)
    await withFile(files, `${folder}/${name}`, 'create', (file) => file.write(0, bytes));
  const old = parts.map(({ bucket }) => bucket);
  return {
    id,
    layout: VERSION,
    state: 'warm',
    events: totalOf(old, 'events'),
    slices: totalOf(old, 'slices'),
    rawBytes: totalOf(old, 'rawBytes'),
    journalBytes: totalOf(old, 'journalBytes'),
    ...old.reduce<Bounds>((all, bucket) => joinBounds(all, bucket), old[0]),
    lexicon: { ...lexicon, hasFields: old.some((bucket) => bucket.lexicon?.hasFields !== false) },
    arrived: Math.max(...old.map(({ arrived = 0 }) => arrived)),
    parts: old.map(({ events, arrived = 0 }) => [events, arrived]),
  };
}
