/** Allows one writer of each role, such as file ingest, for each index. A second one is told who holds the lock. */

import { join } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import type { IndexFolder, StoreFolder } from '../store-folder.js';
import { HOLDER_EXTENSION, holderAt, isHolderRunning, nameHolder } from './holder.js';

/** Returns the lock's release. The lock file is never deleted, since that would let a second holder in. */
export async function lockRole(index: IndexFolder, role: string): Promise<() => void> {
  const { files } = index;
  const holderPath = join(index.path, role + HOLDER_EXTENSION);
  const release = files.tryLock(join(index.path, `${role}.lock`));
  if (release) return nameHolder(files, holderPath, release);
  throw new LogidxError('STORE_BUSY', {
    message: `Index ${index.name} is already being written by ${holderAt(files, holderPath) ?? 'another process'}.`,
    remedy: `Wait for that ${role} or stop it, or write to another index with --index NAME. Searches need not wait.`,
  });
}

export function isRoleRunning({ files, path }: IndexFolder | StoreFolder, role: string): boolean {
  return isHolderRunning(files, join(path, role + HOLDER_EXTENSION));
}

/** Whether a server or an ingest is running on the store. */
export function isBeingWritten(store: StoreFolder): boolean {
  return isRoleRunning(store, 'serve') || store.indexes().some((index) => isRoleRunning(index, 'ingest'));
}
