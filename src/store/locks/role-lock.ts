/** Allows one writer of each role, such as file ingest, for each index. A second one is told who holds the lock. */

import { join } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import { readWholeFile, unlessMissing, withFile } from '../../base/file-system.js';
import { thisMachine } from '../../fields/computed-fields.js';
import type { IndexFolder } from '../store-folder.js';

/** Returns the lock's release. The lock file is never deleted, since that would let a second holder in. */
export async function lockRole(index: IndexFolder, role: string): Promise<() => void> {
  const { files } = index;
  // Windows lets no one else read a locked file, so the holder's name is kept beside it.
  const holderPath = join(index.path, `${role}.holder`);
  const release = files.tryLock(join(index.path, `${role}.lock`));
  if (!release) {
    const holder = unlessMissing(() => readWholeFile(files, holderPath))?.toString() || 'another process';
    throw new LogidxError('STORE_BUSY', {
      message: `Index ${index.name} is already being written by ${holder}.`,
      remedy: `Wait for that ${role} or stop it, or write to another index with --index NAME. Searches need not wait.`,
    });
  }
  try {
    const holder = `process ${process.pid} on ${thisMachine()}, since ${new Date().toISOString()}`;
    await withFile(files, holderPath, 'create', (file) => file.write(0, Buffer.from(holder)));
  } catch (error) {
    release();
    throw error;
  }
  return release;
}
