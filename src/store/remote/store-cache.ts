/** A store's cache of remote blocks. */

import { join } from 'node:path';
import type { FileSystem } from '../../base/file-system.js';
import { readConfig } from '../config.js';
import { parseSize } from '../quantities.js';
import { StoreFolder } from '../store-folder.js';
import { BlockCache } from './block-cache.js';

const CACHE = 'cache';
const DEFAULT_SIZE = '1GiB';

export function cacheOf(files: FileSystem, storePath: string): BlockCache {
  const { cacheSize = DEFAULT_SIZE } = readConfig(new StoreFolder(files, storePath));
  return new BlockCache(files, join(storePath, CACHE), parseSize(cacheSize) ?? 0);
}

export async function emptyCache({ files, path }: StoreFolder): Promise<void> {
  files.remove(join(path, CACHE));
  await files.syncFolder(path);
}
