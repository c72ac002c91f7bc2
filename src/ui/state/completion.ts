/** Completes the word that the user is typing: a command, a function, a field, a field's value or a term. */

import { plural } from '../../base/text.js';
import { textIn } from '../../explore/rows.js';
import { wordText } from '../../match/clause.js';
import { withoutStrings } from '../../search/browse/query-parts.js';
import type { Word, WordsRequest } from '../../search/browse/requests.js';
import type { UiSearcher } from './host.js';

export interface Slot {
  /** Where the word starts. */
  readonly start: number;
  readonly prefix: string;
  /** The command that the word is an argument of, or `search` in the search clause. Absent for a command's name. */
  readonly command?: string;
  /** The field that the word is a value of. */
  readonly field?: string;
}

const SAMPLE_EVENTS = 2000;
const MAX_SUGGESTIONS = 50;
const MAX_WORD = 200;
const SEARCH_FIELDS = ['earliest', 'latest'];
const TIMES = ['-15m', '-1h', '-24h', '-7d', '@d', '-1d@d', 'now'];
const FUNCTION_KINDS: readonly (readonly [RegExp, WordsRequest['kind']])[] = [
  [/stats$|chart$/, 'aggregate'],
  [/^(?:eval|where|fieldformat)$/, 'function'],
];

/** Describes the word at an offset. Returns undefined inside a string, or if there is nothing to complete from. */
export function slotAt(text: string, at: number): Slot | undefined {
  const before = withoutStrings(`${text.slice(0, at)} `);
  if (!before.endsWith(' ')) return undefined;
  const pipe = Math.max(before.lastIndexOf('|'), before.lastIndexOf('['));
  const part = before.slice(pipe + 1, at);
  if (pipe >= 0 && /^\s*\w*$/.test(part)) return { start: at - part.trimStart().length, prefix: part.trimStart() };
  const command = pipe < 0 ? 'search' : (/\w+/.exec(part)?.[0].toLowerCase() ?? '');
  const [, field, prefix] = /(?:([\w.{}@-]+)!?=)?([^\s=<>(),!]*)$/.exec(part.slice(-MAX_WORD)) as RegExpExecArray;
  if (text.slice(at - prefix.length, at) !== prefix) return undefined;
  const slot = { start: at - prefix.length, prefix, command, field: command === 'search' ? field : undefined };
  return prefix !== '' || slot.field || command !== 'search' ? slot : undefined;
}

/** The completions for a word. `fields` has the names that have been seen in results. */
export async function suggestionsFor(
  { prefix, command, field }: Slot,
  fields: readonly string[],
  searcher: UiSearcher,
  signal: AbortSignal,
): Promise<Word[]> {
  const words = (kind: WordsRequest['kind']): Promise<readonly Word[]> =>
    searcher.ask('words', { kind, prefix }, { signal });
  const fitting = (names: readonly string[], note: string, ending = ''): Word[] =>
    names
      .filter((name) => name.toLowerCase().startsWith(prefix.toLowerCase()))
      .map((name) => ({ text: wordText(name) + ending, note }));
  let suggestions: readonly Word[];
  if (command === undefined) {
    suggestions = await words('command');
  } else if (field !== undefined) {
    suggestions = SEARCH_FIELDS.includes(field)
      ? fitting(TIMES, 'time')
      : await valuesOf(field, prefix, searcher, signal);
  } else if (command === 'search') {
    suggestions = [...fitting([...fields, ...SEARCH_FIELDS], 'field', '='), ...(await words('term'))];
  } else {
    const kind = FUNCTION_KINDS.find(([commands]) => commands.test(command))?.[1];
    suggestions = [...fitting(fields, 'field'), ...(kind && prefix !== '' ? await words(kind) : [])];
  }
  return suggestions.slice(0, MAX_SUGGESTIONS);
}

async function valuesOf(field: string, prefix: string, searcher: UiSearcher, signal: AbortSignal): Promise<Word[]> {
  const name = wordText(field);
  const query = `${name}=${wordText(`${prefix}*`)} | head ${SAMPLE_EVENTS} | top limit=${MAX_SUGGESTIONS} countfield=_count showperc=f ${name}`;
  const { rows } = await searcher.ask('search', { query, direction: 1, limit: MAX_SUGGESTIONS }, { signal });
  return rows.map((row) => ({
    text: wordText(textIn(row, field)),
    note: plural(Number(textIn(row, '_count')), 'recent event'),
  }));
}
