/** Tells the fault of one file, which is reported and passed over, from a fault of the store, which ends the run. */

import { LogidxError, reasonOf, systemCode } from '../../base/errors.js';
import { ForbiddenLinkError } from '../discover/link-guard.js';
import type { Notice } from '../options.js';

const CANNOT_READ = 'It cannot be read:';
const fatalErrors = new WeakSet<object>();

/** Marks an error of the writer or of the caller's callbacks, which is met while a file is read but is not its fault. */
export function rethrowAsFatal(error: unknown): never {
  if (typeof error === 'object' && error !== null) fatalErrors.add(error);
  throw error;
}

/** What to report of an error that was met in this file. A fatal one is thrown on. */
export function faultOf(name: string, error: unknown): Notice {
  if (fatalErrors.has(error as object)) throw error;
  if (error instanceof ForbiddenLinkError) return { level: 'note', name, message: error.message };
  const reason = reasonOf(error).split('\n')[0].replace(/\.$/, '');
  return { level: 'problem', name, message: `${CANNOT_READ} ${reason}.${remedyFor(error)}` };
}

/** Unlike damage, such a fault may be gone by the next run, with the file unchanged. */
export const isReadError = ({ message }: Notice): boolean => message.startsWith(CANNOT_READ);

function remedyFor(error: unknown): string {
  if (error instanceof LogidxError) return ` ${error.remedy}`;
  const code = systemCode(error);
  if (code) return code === 'EACCES' ? ' Run as a user who may read it, or leave it out with --exclude.' : '';
  const isModuleMissing = /MODULE_NOT_FOUND/.test(String((error as NodeJS.ErrnoException | undefined)?.code));
  return isModuleMissing ? ' Install logidx again.' : ' Leave it out with --exclude, and report this as a bug.';
}

/** Whether the error only says that a pipe was destroyed before its end. */
export const isPrematureClose = (error: unknown): boolean =>
  (error as NodeJS.ErrnoException).code === 'ERR_STREAM_PREMATURE_CLOSE';
