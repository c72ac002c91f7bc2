/** Runs a search, and prints its results and then what it skipped. */

import { LogidxError } from '../base/errors.js';
import { formatCount, printable } from '../base/text.js';
import type { Store } from '../index.js';
import type { ResultPage } from '../search/result-page.js';
import type { SearchRun } from '../search/search.js';
import { ALL_FIELDS } from '../spl/needs.js';
import { EXIT, reportFailure } from './failure.js';
import type { Printer } from './output/printer.js';
import { outputScreen, print, say } from './output/streams.js';
import { sayFunnel, sayHits } from './output/summary.js';
import { type QueryFlags, resolveQuery } from './query-flags.js';
import { stopSignal } from './stop-signal.js';

export interface SearchFlags extends QueryFlags {
  readonly format?: 'raw' | 'json' | 'csv' | 'table';
  readonly context?: number;
  readonly whyEmpty?: boolean;
  readonly limit?: number;
  readonly oldestFirst?: boolean;
  readonly withSource?: boolean;
  readonly follow?: boolean;
  readonly timeout?: number;
  readonly scan?: boolean;
  readonly stats: 'text' | 'json' | 'none';
}

const TERMINAL_EVENTS = 50;
const TERMINAL_ROWS = 1000;

export async function runSearch(store: Store, words: readonly string[], flags: SearchFlags): Promise<void> {
  const { oldestFirst, scan, follow, timeout, context } = flags;
  const { query, options } = await resolveQuery(store, words, flags);
  const isTerminal = outputScreen().isTerminal;
  // Otherwise Ctrl-C is left to the system, which can end even a regex that has run away.
  const signal = follow ? stopSignal() : undefined;
  const timeoutMilliseconds = timeout && timeout * 1000;
  const search = store.search(
    query,
    { ...options, oldestFirst, scan, signal, timeoutMilliseconds, keepsOrigin: Boolean(context) },
    true,
  );
  if (context && search.view !== 'events') {
    throw new LogidxError('BAD_OPTION', {
      message: '-C shows the neighbours of events, and this search gives a table.',
      remedy: 'Leave out -C, or the commands that make the table.',
    });
  }
  const isCapped = isTerminal && flags.limit === undefined;
  const cap = search.view === 'events' ? TERMINAL_EVENTS : TERMINAL_ROWS;
  const limit = (isCapped ? cap : flags.limit) || Number.POSITIVE_INFINITY;

  let count = 0;
  async function* counted(pages: AsyncIterable<ResultPage>): AsyncGenerator<ResultPage> {
    for await (const page of pages) {
      count += page.length;
      yield page;
    }
  }
  const pages = follow
    ? (await import('../search/follow.js')).follow(search, flags.limit)
    : search.pages(limit, isTerminal);
  const printer = await printerFor(search, flags, isTerminal);
  const isData = flags.format === 'json' || flags.format === 'csv';
  const shown = context ? await amongNeighbours(search, counted(pages), flags) : counted(pages);
  for await (const output of printer({ pages: shown, columns: () => (context ? undefined : search.columns) })) {
    if (!(await print(isTerminal && isData ? printable(String(output)) : output))) break;
  }

  process.exitCode = count > 0 || follow ? EXIT.success : EXIT.nothingFound;
  for (const warning of search.warnings) say(`warning: ${warning}`);
  const incomplete = search.incompleteness();
  if (incomplete) reportFailure(incomplete);
  if (flags.stats === 'text' && !follow) await sayFunnel(search, count);
  if (flags.stats === 'text' && !follow) sayHits(search, count >= limit);
  if (count === 0 && !follow && !incomplete && (flags.whyEmpty || (isTerminal && flags.stats === 'text')))
    for (const reason of await (await import('../search/why-empty.js')).whyEmpty(search)) say(reason);
  if (isCapped && search.hasMore) {
    const which = search.pipeline.steps.length > 0 ? 'first' : oldestFirst ? 'oldest' : 'newest';
    say(`These are the ${which} ${formatCount(count)}. For the rest, add --limit 0 or pipe the output.`);
  }
  if (flags.stats === 'json') say(JSON.stringify(search.stats));
}

async function amongNeighbours(
  search: SearchRun,
  pages: AsyncIterable<ResultPage>,
  { context = 0, format = 'raw' }: SearchFlags,
): Promise<AsyncIterable<ResultPage>> {
  const fields = format === 'raw' ? (await import('./output/events.js')).shownFields(search) : ALL_FIELDS;
  return (await import('../search/context.js')).withContext(search.session, pages, context, fields);
}

async function printerFor(search: SearchRun, flags: SearchFlags, isTerminal: boolean): Promise<Printer> {
  const { view, pipeline, session } = search;
  const screen = outputScreen(session.zone);
  switch (flags.format ?? (view === 'events' ? 'raw' : isTerminal ? 'table' : 'csv')) {
    case 'json':
      return (await import('./output/json.js')).jsonPrinter;
    case 'csv':
      return (await import('./output/csv.js')).csvPrinter;
    case 'table':
      if (!flags.format && pipeline.steps.findLast(({ command }) => command.view)?.name === 'patterns')
        return (await import('./output/table.js')).patternPrinter(screen);
      return (await import('./output/table.js')).tablePrinter(flags.format ? 'table' : view, screen);
    case 'raw': {
      const { eventPrinter, rawPrinter, shownFields } = await import('./output/events.js');
      if (!isTerminal && !flags.withSource && !flags.context) return rawPrinter;
      const origin = flags.withSource ? 'path' : flags.format || !isTerminal ? 'none' : 'name';
      return eventPrinter({ origin, marked: pipeline.filter?.clause, fields: shownFields(search) }, screen);
    }
  }
}
