/** Separates an error in one file, which is reported and skipped, from an error of the store, which ends the run. */

import { LogidxError, reasonOf, systemCode } from '../../base/errors.js';
import { ForbiddenLinkError } from '../discover/link-guard.js';
import type { Notice } from '../options.js';

const CANNOT_READ = 'It cannot be read:';
const fatalErrors = new WeakSet<object>();

/** Marks an error from the writer or the caller's callbacks, so that it is not blamed on the file being read. */
export function rethrowAsFatal(error: unknown): never {
  if (typeof error === 'object' && error !== null) fatalErrors.add(error);
  throw error;
}

/** Turns an error from reading a file into a notice. A fatal error is thrown again. */
export function errorNotice(name: string, error: unknown): Notice {
  if (fatalErrors.has(error as object)) throw error;
  if (error instanceof ForbiddenLinkError) return { level: 'note', name, message: error.message };
  const reason = reasonOf(error).split('\n')[0].replace(/\.$/, '');
  return { level: 'problem', name, message: `${CANNOT_READ} ${reason}.${remedyFor(error)}` };
}

/** Whether the notice is of a failed read. Unlike damage, that may succeed next time with the file unchanged. */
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
