/** Makes each node drop its cache, and so its jobs, once after each deletion. That includes a node that was down. */

import { join } from 'node:path';
import { readWholeFile, replaceFile, unlessMissing } from '../../base/file-system.js';
import { storeError } from '../../base/store-error.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { emptyCache } from '../../store/tiers/s3/store-cache.js';

/** The key of the cluster's checkpoint, and the name of the file in which a node keeps the last id that it has seen. */
export const DELETION = 'deletion';

export interface Deletion {
  readonly id: string;
}

export async function dropCacheFor(store: StoreFolder, id: string): Promise<void> {
  const { files, path } = store;
  try {
    if (unlessMissing(() => readWholeFile(files, join(path, DELETION)))?.toString() === id) return;
    await emptyCache(store);
    await replaceFile(files, path, DELETION, Buffer.from(id));
  } catch (error) {
    throw storeError(error, 'write', path);
  }
}
