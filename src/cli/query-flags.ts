/** Turns the flags that say what a query means into a search request. */

import { readFileSync } from 'node:fs';
import { reasonOf, refuseOption } from '../base/errors.js';
import type { Store } from '../index.js';
import type { Searcher, SearchRequest } from '../search/api.js';
import { LocalSearcher } from '../search/transports/local.js';
import { isoTime } from '../time/calendar.js';
import { relativeTime } from '../time/relative-time.js';
import { zoneNamed } from '../time/zone.js';
import { say } from './output/streams.js';
import { asQueryTime } from './time-flags.js';

export interface QueryFlags {
  readonly earliest?: string;
  readonly latest?: string;
  readonly since?: string;
  readonly until?: string;
  readonly around?: string;
  readonly window?: string;
  readonly tz?: string;
  readonly termsFrom?: string;
}

const DEFAULT_WINDOW = '5m';

export async function resolveQuery(
  searcher: Searcher,
  words: readonly string[],
  flags: QueryFlags,
): Promise<SearchRequest> {
  const { since, until, around, window, tz, termsFrom } = flags;
  const { earliest = since && asQueryTime(since, zoneNamed(tz)), latest = until && asQueryTime(until, zoneNamed(tz)) } =
    flags;
  if (window !== undefined && around === undefined)
    refuseOption('--window needs --around.', 'Give the time in its middle.');
  const mayBeBare = (around ?? since ?? until ?? termsFrom) !== undefined;
  if (words.length === 0 && !mayBeBare)
    refuseOption('There is no query.', 'Give one, such as "error user=bob", or "*" for every event.');
  const query = words.join(' ');
  const range = around === undefined ? { earliest, latest } : await rangeAround(searcher, around, flags);
  const terms = termsFrom === undefined ? undefined : await readTerms(termsFrom);
  // With a list or a time, the query may leave out its search clause, which then matches everything.
  const whole = mayBeBare && /^\s*(?:\||$)/.test(query) ? `* ${query}`.trim() : query;
  return { query: whole, ...range, tz, terms, termsPath: termsFrom };
}

/** `resolveQuery` for the commands that work only on a local store. */
export function localQuery({ folder }: Store, words: readonly string[], flags: QueryFlags): Promise<SearchRequest> {
  return resolveQuery(new LocalSearcher({ store: folder }), words, flags);
}

async function rangeAround(searcher: Searcher, text: string, flags: QueryFlags): Promise<Partial<SearchRequest>> {
  const { window = DEFAULT_WINDOW, tz } = flags;
  const middle = await searcher.ask('time', { name: '--around', text }, { tz });
  const [from, to] = ['-', '+'].map(
    (sign) =>
      (/^\d+[a-z]+$/i.test(window) ? relativeTime(middle, sign + window, zoneNamed(tz)) : undefined) ??
      refuseOption(`"${window}" is not a length of time.`, 'Give one such as 30s, 5m or 2h.'),
  );
  return { earliest: isoTime(from), latest: isoTime(to + 1) };
}

async function readTerms(path: string): Promise<string[]> {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path === '-' ? 0 : path);
  } catch (error) {
    return refuseOption(
      `${path} cannot be read: ${reasonOf(error)}.`,
      'Give --terms-from a file with one term on each line.',
    );
  }
  const { parseTermsFile } = await import('./terms-file.js');
  const { decodingOf } = await import('../ingest/decode/decoding.js');
  const text = new TextDecoder().decode(decodingOf(bytes).convert?.(bytes) ?? bytes);
  const { terms, warnings } = parseTermsFile(text, path === '-' ? 'Standard input' : path);
  for (const warning of warnings) say(`note: ${warning}`);
  return terms;
}
