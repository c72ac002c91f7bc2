/** Mends a remote bucket's Bloom filter from the copy in S3, which spares the bucket a rewrite. */

import type { FileSystem } from '../../base/file-system.js';
import { intactFiles, writeContents } from '../../bucket/contents.js';
import { openBucket } from '../../bucket/layouts.js';
import { type StoredBucket, withBucket } from '../catalog/snapshot.js';

/** Resolves to whether the store has an intact filter afterwards. */
export async function refetchFilter(files: FileSystem, stored: StoredBucket): Promise<boolean> {
  if (await withBucket(files, stored, (reader) => intactFiles(reader, 'filter'))) return true;
  const { bucket, folder } = stored;
  const { RemoteReader } = await import('../tiers/s3/remote-reader.js');
  const filter = await intactFiles(openBucket(new RemoteReader(bucket.home as string), bucket), 'filter');
  if (!filter) return false;
  files.makeFolder(folder);
  await writeContents(files, folder, filter);
  return true;
}
