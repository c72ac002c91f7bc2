/** Deals with what writers leave when they die: a hot bucket, and buckets that were staged but not committed. */

import { join } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import { isBucket } from '../catalog/entry.js';
import { type IndexFolder, StoreFolder } from '../store-folder.js';
import { BuildPool } from '../write/build-pool.js';
import { IndexWriter } from '../write/index-writer.js';
import { type Compactor, MAINTENANCE_ROLE } from './compactor.js';

/** The kinds of writer that have ever added events to the index. */
export function rolesOf({ files, path }: IndexFolder): string[] {
  return files.list(join(path, 'staging')).filter((role) => role !== MAINTENANCE_ROLE && !role.startsWith('.'));
}

/** Runs work as an index's writer, which first rolls what the last writer left. It throws if one is running. */
export async function asWriter<T>(
  index: IndexFolder,
  role: string,
  work: (writer: IndexWriter) => Promise<T>,
): Promise<T> {
  const pool = new BuildPool(index.files, 0);
  const writer = await IndexWriter.open(new StoreFolder(index.files, index.storePath), index.name, { role, pool });
  try {
    return await work(writer);
  } finally {
    await writer.release();
  }
}

export const isBusy = (error: unknown): boolean => error instanceof LogidxError && error.code === 'STORE_BUSY';

/** Rolls the hot buckets of writers that have died. A writer that is still running keeps its own. */
export async function rollAbandoned({ index, catalog }: Compactor): Promise<void> {
  const staging = rolesOf(index).filter((role) => index.files.list(join(index.path, 'staging', role)).length > 0);
  const buckets = catalog.refresh().entries.filter(isBucket);
  const owners = buckets.flatMap(({ owner }) => owner ?? []);
  for (const role of new Set([...staging, ...owners])) {
    await asWriter(index, role, () => index.files.syncFolder(join(index.path, 'staging'))).catch((error) => {
      if (!isBusy(error)) throw error;
    });
  }
}
