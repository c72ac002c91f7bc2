/** The paths that a command was given. */

import { resolve } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import type { IngestOptions } from '../options.js';
import { statOrNothing } from './walk.js';

export const STDIN = '-';

/** Makes the paths absolute, leaving out standard input. It throws if there is nothing to read. */
export function rootsOf(paths: readonly string[], options: IngestOptions): string[] {
  const roots = paths.filter((path) => path !== STDIN).map((path) => resolve(path));
  const isNothingThere = roots.length === paths.length && !roots.some(statOrNothing);
  if (paths.includes('') || (isNothingThere && (paths.length === 0 || !options.follow))) {
    const isGiven = roots.length > 0 && !paths.includes('');
    throw new LogidxError('BAD_INPUT', {
      message: isGiven ? `There is no readable file or folder at ${roots.join(' or ')}.` : 'No path was given.',
      remedy: 'Give the path of a log or of a folder of logs, or - for standard input.',
    });
  }
  return roots;
}
