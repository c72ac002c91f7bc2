/** Waits for a file lock by polling, so that the wait can be aborted. */

import { LogidxError } from '../../base/errors.js';
import type { FileSystem } from '../../base/file-system.js';

const LOCK_RETRY_MILLISECONDS = 5;
const LOCK_PATIENCE_MILLISECONDS = 60_000;

/** Resolves to a function that releases the lock. */
export async function waitForLock(files: FileSystem, path: string, signal?: AbortSignal): Promise<() => void> {
  for (const deadline = Date.now() + LOCK_PATIENCE_MILLISECONDS; Date.now() < deadline; ) {
    signal?.throwIfAborted();
    const release = files.tryLock(path);
    if (release) return release;
    await new Promise((resume) => setTimeout(resume, LOCK_RETRY_MILLISECONDS));
  }
  throw new LogidxError('STORE_BUSY', {
    message: `Another logidx process has held ${path} for a minute.`,
    remedy: 'Run the command again once it has finished. If it is suspended, resume or end it.',
  });
}
