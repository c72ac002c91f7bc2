/** Turns a failed system call on a store into an error with a remedy. */

import { LogidxError, reasonOf, systemCode } from './errors.js';

const REMEDIES: Readonly<Record<string, string>> = {
  ENOSPC: 'Free some space and run the command again. Nothing that was committed is lost.',
  EDQUOT: 'Free some space and run the command again. Nothing that was committed is lost.',
  EACCES: 'Run as the user who owns the store, or name another with --data DIR.',
  EPERM: 'Run as the user who owns the store, or name another with --data DIR.',
  EROFS: 'Name a store on a writable disk with --data DIR.',
  ENOTDIR: 'Give --data a folder.',
  EEXIST: 'Give --data a folder.',
};

/** Returns any error that is not from a system call unchanged. */
export function storeError(error: unknown, action: 'read' | 'write', path: string): unknown {
  const code = systemCode(error);
  if (!code) return error;
  return new LogidxError('STORE_IO', {
    message: `Cannot ${action === 'read' ? 'read' : 'write to'} the store at ${path}: ${reasonOf(error)}.`,
    remedy: REMEDIES[code] ?? 'Check the disk, then run the command again. Nothing that was committed is lost.',
    cause: error,
  });
}
