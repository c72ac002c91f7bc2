/** Notices a search that was typed as for grep, with a file or a pipe, and says how to search that. */

import { fstatSync, statSync } from 'node:fs';
import { shellWord } from '../../../base/text.js';
import { tryOrUndefined } from '../../../ingest/discover/try.js';
import type { SearchFlags } from './flags.js';

const isFolder = (path: string): boolean | undefined => tryOrUndefined(() => statSync(path).isDirectory());

/**
 * Nothing is read from standard input, since it may be a script's. A socket does not count as a pipe, because some
 * programs give one to every child. `isEmpty` says that the search has nothing else to show.
 */
export function filesMeant(words: readonly string[], flags: SearchFlags, isEmpty: boolean): string | undefined {
  const isQuery = (i: number): boolean => flags.in !== undefined && i === 0;
  const paths = words.filter(
    (word, i) => !isQuery(i) && (isEmpty || /[./]/.test(word)) && isFolder(word) !== undefined,
  );
  if (paths.length > 0) {
    const lacksQuery = paths.length === words.length && typeof flags.regex !== 'string';
    const typed = process.argv.slice(2);
    const args = typed.flatMap((arg, i) => (paths.includes(arg) && typed[i - 1] !== '--in' ? ['--in', arg] : arg));
    const command = ['logidx', ...args, ...(lacksQuery ? ['*'] : [])].map(shellWord).join(' ');
    return `${paths[0]} was taken as a word to find. To search in it, run: ${command}`;
  }
  if (flags.in) return undefined;
  const input = fstatSync(0);
  const isPiped = input.isFIFO() || (input.isFile() && input.size > 0);
  return isPiped && flags.termsFrom !== '-' ? 'To search what is piped in, and not the store, add: --in -' : undefined;
}

/** A shell makes `--in a.log b.log` of `--in *.log`, so the paths that follow one belong to it. */
export function withGlobbedPaths(words: readonly string[], flags: SearchFlags): [readonly string[], SearchFlags] {
  if (!flags.in) return [words, flags];
  const { argv } = process;
  const further: string[] = [];
  argv.forEach((arg, at) => {
    for (let i = at + 2; arg === '--in' && words.includes(argv[i]); i++) {
      const kind = isFolder(argv[i]);
      if (kind === undefined || (!argv[i].includes('/') && (kind || isFolder(argv[at + 1]) !== false))) break;
      further.push(argv[i]);
    }
  });
  const rest = [...words];
  // The last word stays, unless something else can be the query.
  const kept =
    [flags.since, flags.until, flags.around, flags.termsFrom].some(Boolean) || typeof flags.regex === 'string' ? 0 : 1;
  const moved = further.filter((path) => rest.length > kept && rest.splice(rest.lastIndexOf(path), 1).length > 0);
  return [rest, { ...flags, in: [...flags.in, ...moved] }];
}
