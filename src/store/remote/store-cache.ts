/** A store's cache of remote blocks. */

import { join } from 'node:path';
import type { FileSystem } from '../../base/file-system.js';
import { readConfig } from '../config.js';
import { parseSize } from '../quantities.js';
import { CACHE_FOLDER, StoreFolder } from '../store-folder.js';
import { BlockCache } from './block-cache.js';

const DEFAULT_SIZE = '1GiB';
/** A search opens a bucket for each of its tasks, and a server should still follow a new size. */
const SIZE_LIFE_MS = 10_000;

let known: { files: FileSystem; storePath: string; cache: BlockCache; until: number } | undefined;

export function cacheOf(files: FileSystem, storePath: string): BlockCache {
  if (known?.files === files && known.storePath === storePath && known.until > Date.now()) return known.cache;
  const { cacheSize = DEFAULT_SIZE } = readConfig(new StoreFolder(files, storePath));
  const cache = new BlockCache(files, join(storePath, CACHE_FOLDER), parseSize(cacheSize) ?? 0);
  known = { files, storePath, cache, until: Date.now() + SIZE_LIFE_MS };
  return cache;
}

export async function emptyCache({ files, path }: StoreFolder): Promise<void> {
  files.remove(join(path, CACHE_FOLDER));
  await files.syncFolder(path);
}
