/** Reads, writes and syncs a bucket's files whole. */

import { join } from 'node:path';
import { type FileSystem, readWholeFile, replaceFile, withFile } from '../base/file-system.js';
import { type Bucket, isUnreadable } from './bucket.js';
import type { Contents, FileRole } from './files.js';
import { layoutOf } from './layouts.js';
import type { BucketReader } from './reader.js';

export interface EncodedBucket {
  readonly bucket: Bucket;
  readonly contents: Contents;
}

/**
 * Reads a bucket that is to be moved. Every byte is verified, so that a move cannot spread damage. It gives undefined if
 * the index or the filter is damaged, since only a rewrite can make those again.
 */
export async function readContents(reader: BucketReader): Promise<EncodedBucket | undefined> {
  const filter = await intactFiles(reader, 'filter');
  const index = filter && (await intactFiles(reader, 'index'));
  return index && { bucket: reader.bucket, contents: [...(await reader.verify('journal')), ...index, ...filter] };
}

/** Undefined if the files are missing or damaged. It throws if S3 cannot be reached, since they may be whole. */
export function intactFiles(reader: BucketReader, role: FileRole): Promise<Contents | undefined> {
  return reader.verify(role).catch((error: unknown) => {
    if (!isUnreadable(error) || error.code === 'REMOTE_FAILED') throw error;
    return undefined;
  });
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
