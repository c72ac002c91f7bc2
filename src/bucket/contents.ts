/** Reads, writes and syncs a bucket's files whole. */

import { join } from 'node:path';
import { type FileSystem, readWholeFile, replaceFile, withFile } from '../base/file-system.js';
import { type Bucket, ignoreUnreadable } from './bucket.js';
import type { Contents } from './files.js';
import { layoutOf } from './layouts.js';
import type { BucketReader } from './reader.js';

export interface EncodedBucket {
  readonly bucket: Bucket;
  readonly contents: Contents;
}

/**
 * Reads a bucket that is to be moved. Every byte is verified, so that a move cannot spread damage. The index and the
 * filter are rebuilt if either is unreadable, or if `mustReindex` is set.
 */
export async function readContents(reader: BucketReader, mustReindex = false): Promise<EncodedBucket> {
  const { bucket } = reader;
  const [journal] = await reader.verify('journal');
  const index = !mustReindex && (await reader.verify('index').catch(ignoreUnreadable));
  const filter = index && (await reader.verify('filter').catch(ignoreUnreadable));
  if (index && filter) return { bucket, contents: [journal, ...index, ...filter] };
  throw new Error('reindex');
}

/** Writes each file atomically and durably. */
export async function writeContents(files: FileSystem, folder: string, contents: Contents): Promise<void> {
  for (const { name, bytes } of contents) await replaceFile(files, folder, name, bytes);
}

/** Reads a bucket that this process has just built, without verifying it. */
export function readBuilt(files: FileSystem, folder: string, bucket: Bucket): Contents {
  return layoutOf(bucket).files.map((file) => ({ ...file, bytes: readWholeFile(files, join(folder, file.name)) }));
}

/** Makes a bucket that has just been built durable, as it must be before a commit names it. */
export async function syncBuilt(files: FileSystem, folder: string, bucket: Bucket): Promise<void> {
  const paths = layoutOf(bucket).files.map(({ name }) => join(folder, name));
  await Promise.all(paths.map((path) => withFile(files, path, 'update', (file) => file.sync())));
  await files.syncFolder(folder);
}
