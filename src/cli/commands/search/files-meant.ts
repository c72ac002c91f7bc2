/** Notices a search that was typed as for grep, with a file or a pipe, and says how to search that. */

import { existsSync, fstatSync } from 'node:fs';
import { shellWord } from '../../../base/text.js';
import type { SearchFlags } from './flags.js';

/**
 * Nothing is read from standard input, since it may be a script's. A socket does not count as a pipe, because some
 * programs give one to every child. `isEmpty` says that the search has nothing else to show.
 */
export function filesMeant(words: readonly string[], flags: SearchFlags, isEmpty: boolean): string | undefined {
  if (flags.in) return undefined;
  // A first word is a query, unless it looks like a path.
  const paths = words.filter((word, i) => (i > 0 || /[./]/.test(word) || isEmpty) && existsSync(word));
  const query = words.filter((word) => !paths.includes(word)).join(' ') || '*';
  const command = (paths: readonly string[]): string =>
    ['logidx', 'search', query, ...paths.flatMap((path) => ['--in', path])].map(shellWord).join(' ');
  if (paths.length > 0) return `${paths[0]} was taken as a word to find. To search in it, run: ${command(paths)}`;
  const input = fstatSync(0);
  const isPiped = input.isFIFO() || (input.isFile() && input.size > 0);
  return isPiped && flags.termsFrom !== '-' ? 'To search what is piped in, and not the store, add: --in -' : undefined;
}
