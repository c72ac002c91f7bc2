/** A store's cache of remote blocks. */

import { join } from 'node:path';
import type { FileSystem } from '../../../base/file-system.js';
import { readConfig } from '../../../config/config.js';
import { parseSize } from '../../../config/quantities.js';
import { CACHE_FOLDER, StoreFolder } from '../../store-folder.js';
import { BlockCache } from './block-cache.js';

const DEFAULT_SIZE = '1GiB';
/** The size is remembered this long: a search opens a bucket for every task, yet a server must notice a new size. */
const SIZE_LIFE_MILLISECONDS = 10_000;

let known: { files: FileSystem; storePath: string; cache?: BlockCache; until: number } | undefined;

/** Another user's store is searched with no cache, since its owner could neither use nor remove the blocks. */
export function cacheOf(files: FileSystem, storePath: string): BlockCache | undefined {
  if (known?.files === files && known.storePath === storePath && known.until > Date.now()) return known.cache;
  const store = new StoreFolder(files, storePath);
  const maxBytes = parseSize(readConfig(store).cacheSize ?? DEFAULT_SIZE) ?? 0;
  const isOwn = store.otherOwner() === undefined;
  const cache = isOwn ? new BlockCache(files, join(storePath, CACHE_FOLDER), maxBytes) : undefined;
  known = { files, storePath, cache, until: Date.now() + SIZE_LIFE_MILLISECONDS };
  return cache;
}

/** The folder itself must go: that is how a running server knows to drop the results of its jobs. */
export async function emptyCache({ files, path }: StoreFolder): Promise<void> {
  files.remove(join(path, CACHE_FOLDER));
  await files.syncFolder(path);
}
