/** Tells the fault of one file, which is reported and passed over, from a fault of the store, which ends the run. */

import { LogidxError, reasonOf, systemCode } from '../base/errors.js';
import { LinkRefusal } from './link-guard.js';
import type { Notice } from './options.js';

const writerFaults = new WeakSet<object>();

/** Wraps each call to the writer that is made while a file is being read. */
export async function writing<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (typeof error === 'object' && error !== null) writerFaults.add(error);
    throw error;
  }
}

/** What to report of an error that was met in this file. A fault of the writer is thrown on. */
export function faultOf(name: string, error: unknown): Notice {
  if (writerFaults.has(error as object)) throw error;
  if (error instanceof LinkRefusal) return { level: 'note', name, message: error.message };
  const reason = reasonOf(error).split('\n')[0].replace(/\.$/, '');
  return { level: 'problem', name, message: `It cannot be read: ${reason}.${remedyFor(error)}` };
}

function remedyFor(error: unknown): string {
  if (error instanceof LogidxError) return ` ${error.remedy}`;
  const code = systemCode(error);
  if (code) return code === 'EACCES' ? ' Run as a user who may read it, or leave it out with --exclude.' : '';
  const isModuleMissing = /MODULE_NOT_FOUND/.test(String((error as NodeJS.ErrnoException | undefined)?.code));
  return isModuleMissing ? ' Install logidx again.' : ' Leave it out with --exclude, and report this as a bug.';
}
