/** A manifest's folder: `entries`, a second copy of that, and its buckets' filters in `filters.N`. */

import { LogidxError } from '../../base/errors.js';
import type { FileSystem } from '../../base/file-system.js';
import { isUnreadable } from '../../bucket/bucket.js';
import { type BucketFile, type Contents, FolderReader, type RangeReader } from '../../bucket/files.js';
import { PagedFile, toPages } from '../../bucket/pages.js';
import type { Entry, Manifest } from '../catalog/entry.js';

/** There are two copies, because some of a bucket's record cannot be rebuilt from its files. */
export const ENTRIES_FILES: readonly BucketFile[] = [
  { name: 'entries', role: 'journal' },
  { name: 'entries.spare', role: 'journal' },
];

export interface ManifestAddress {
  readonly storePath: string;
  readonly folder: string;
  readonly manifest: Manifest;
  /** Set to read S3 without the cache. */
  readonly isDirect?: boolean;
}

export async function withManifest<T>(
  files: FileSystem,
  { storePath, folder, manifest, isDirect }: ManifestAddress,
  use: (source: RangeReader) => Promise<T>,
): Promise<T> {
  let source: RangeReader = new FolderReader(files, folder);
  if (manifest.home) {
    const { RemoteReader } = await import('../tiers/s3/remote-reader.js');
    const { cacheOf } = await import('../tiers/s3/store-cache.js');
    source = new RemoteReader(manifest.home, isDirect ? undefined : cacheOf(files, storePath));
  }
  try {
    return await use(source);
  } finally {
    source.close();
  }
}

export function encodeEntries(id: string, entries: readonly Entry[]): { contents: Contents; entriesBytes: number } {
  const text = Buffer.from(JSON.stringify(entries));
  const bytes = toPages([text], `${id}/entries`);
  return { contents: ENTRIES_FILES.map((file) => ({ ...file, bytes })), entriesBytes: text.length };
}

/** Oldest first. It reads the second copy if the first is damaged. */
export async function readEntries(source: RangeReader, manifest: Manifest): Promise<Entry[]> {
  const [first, spare] = ENTRIES_FILES;
  try {
    return await readCopy(source, manifest, first);
  } catch (error) {
    if (!(error instanceof LogidxError) || error.code !== 'BUCKET_DAMAGED') throw error;
    return readCopy(source, manifest, spare).catch((again) => {
      throw isUnreadable(again) ? error : again;
    });
  }
}

export async function readCopy(
  source: RangeReader,
  { id, entriesBytes }: Manifest,
  file: BucketFile,
): Promise<Entry[]> {
  return JSON.parse((await new PagedFile(source, file, `${id}/entries`).read(0, entriesBytes)).toString());
}
