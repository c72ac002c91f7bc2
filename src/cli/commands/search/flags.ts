/** The flags of `search`, and the request that they make. */

import { refuseOption } from '../../../base/errors.js';
import type { IngestOptions } from '../../../index.js';
import { quote } from '../../../match/cursor.js';
import type { Screen } from '../../../render/screen.js';
import type { OutputShape, Searcher, SearchRequest } from '../../../search/api.js';
import { joinParts, partsOf } from '../../../search/browse/query-parts.js';
import { MATCHED } from '../../../search/scan/added-fields.js';
import { isInteractive } from '../../output/streams.js';
import { type QueryFlags, resolveQuery } from '../../query-flags.js';

export const OUTPUT_FORMATS = ['raw', 'json', 'csv', 'tsv', 'markdown', 'table', 'html'] as const;
type OutputFormat = (typeof OUTPUT_FORMATS)[number];

export type FileFlags = Pick<
  IngestOptions,
  'include' | 'exclude' | 'year' | 'source' | 'sourcetype' | 'host' | 'timeFormat' | 'timeField' | 'encoding' | 'tz'
>;

export interface SearchFlags extends QueryFlags, FileFlags {
  readonly in?: readonly string[];
  /** `true` if the arguments are the regex. */
  readonly regex?: string | true;
  readonly ignoreCase?: boolean;
  readonly count?: boolean;
  readonly format?: OutputFormat;
  readonly typed?: boolean;
  readonly saved?: readonly string[];
  readonly title?: string;
  readonly color?: 'auto' | 'always' | 'never';
  readonly context?: number;
  readonly beforeContext?: number;
  readonly afterContext?: number;
  readonly whyEmpty?: boolean;
  readonly limit?: number;
  readonly oldestFirst?: boolean;
  readonly withSource?: boolean;
  readonly follow?: boolean;
  readonly timeout?: number;
  readonly scan?: boolean;
  readonly server?: string;
  readonly stats: 'text' | 'json' | 'none';
}

const TERMINAL_EVENTS = 50;
const TERMINAL_ROWS = 1000;

export async function requestOf(
  searcher: Searcher,
  words: readonly string[],
  flags: SearchFlags,
  screen: Screen,
): Promise<SearchRequest> {
  const {
    oldestFirst,
    scan,
    follow,
    timeout,
    context = 0,
    beforeContext: before = context,
    afterContext: after = context,
  } = flags;
  const regex = regexOf(words, flags);
  const [clause, ...commands] = partsOf(words.slice(flags.regex === true ? patternWords(words) : 0).join(' '));
  const query = regex === undefined ? words : [joinParts([clause || '*', `regex ${quote(regex)}`, ...commands])];
  return {
    ...(await resolveQuery(searcher, query, flags)),
    ...shapeOf(true, flags, screen),
    forTable: shapeOf(false, flags, screen),
    oldestFirst,
    scan,
    follow,
    context: before + after > 0 ? { before, after } : undefined,
    timeoutMilliseconds: timeout && timeout * 1000,
    looksFurther: screen.isTerminal,
    wantsFunnel: flags.stats === 'text' && isInteractive() && !flags.in,
  };
}

/** As in grep, `^` and `$` match at each line, of which an event can have several. */
export function regexOf(words: readonly string[], { regex, ignoreCase }: SearchFlags): string | undefined {
  const pattern = regex === true ? words.slice(0, patternWords(words)).join(' ') : regex;
  if (pattern === '') refuseOption('--regex needs a pattern.', String.raw`Give one such as --regex 'took \d{4} ms'.`);
  const modes = `${ignoreCase ? 'i' : ''}${/[$^]/.test(pattern ?? '') ? 'm' : ''}`;
  return pattern && (modes ? `(?${modes})${pattern}` : pattern);
}

/** After a bare `--regex`, the arguments are the pattern, up to one that starts with a pipe. */
function patternWords(words: readonly string[]): number {
  const commands = words.findIndex((word, i) => i > 0 && word.trimStart().startsWith('|'));
  return commands < 0 ? words.length : commands;
}

export function formatOf(isEvents: boolean, { format, typed }: SearchFlags, { isTerminal }: Screen): OutputFormat {
  return format ?? (typed ? 'json' : isEvents ? 'raw' : isTerminal ? 'table' : 'csv');
}

/** How many results are printed, and which of their fields. */
export function shapeOf(isEvents: boolean, flags: SearchFlags, screen: Screen): OutputShape {
  if (flags.count) return {};
  const isCut = screen.isTerminal && !flags.follow;
  const limit = flags.limit ?? (isCut ? (isEvents ? TERMINAL_EVENTS : TERMINAL_ROWS) : undefined);
  if (formatOf(isEvents, flags, screen) !== 'raw') return { limit };
  const hasNeighbours = flags.context || flags.beforeContext || flags.afterContext;
  if (!screen.isStyled && !flags.withSource && !hasNeighbours) return { limit, fields: 'text' };
  return { limit, fields: ['source', 'host', '_line', '_raw', ...(flags.termsFrom === undefined ? [] : [MATCHED])] };
}
