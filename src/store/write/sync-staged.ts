/** Makes a bucket that has been built durable, as it must be before a commit names it. */

import { join } from 'node:path';
import { type FileSystem, withFile } from '../../base/file-system.js';
import { BLOOM, JOURNAL, TSIDX } from '../../bucket/bucket.js';

export async function syncStaged(files: FileSystem, folder: string): Promise<void> {
  await Promise.all(
    [JOURNAL, TSIDX, BLOOM].map((name) => withFile(files, join(folder, name), 'update', (file) => file.sync())),
  );
  await files.syncFolder(folder);
}
