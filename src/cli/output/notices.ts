/** Formats an ingest's notices: what it guessed, skipped or could not read. */

import { relative } from 'node:path';
import { groupBy } from '../../base/group-by.js';
import { formatCount } from '../../base/text.js';
import type { Notice } from '../../index.js';

const NAMES_SHOWN = { note: 3, problem: 20 } as const;

/** Makes a path relative to the working directory, if it is inside that. */
export function shortPath(path: string): string {
  const short = relative(process.cwd(), path);
  return short === '' || short.startsWith('..') ? path : short;
}

/** Gives one line for each message, however many sources it is about. Problems come last, so that they are seen. */
export function noticeLines(notices: readonly Notice[], whereMore = ' (see "logidx sources")'): string[] {
  return (['note', 'problem'] as const).flatMap((level) => {
    const ofLevel = notices.filter((notice) => notice.level === level);
    return [...groupBy(ofLevel, ({ message }) => message)].map(([message, group]) => {
      const shown = group.slice(0, NAMES_SHOWN[level]).map(({ name }) => shortPath(name));
      const rest = group.length - shown.length;
      const others = rest > 0 ? ` and ${formatCount(rest)} more${whereMore}` : '';
      return `${level === 'note' ? 'note' : 'error'}: ${shown.join(', ')}${others}: ${message}`;
    });
  });
}
