/** Runs a search, and prints its results and then what it skipped. */

import { LogidxError } from '../../../base/errors.js';
import { formatCount, printable } from '../../../base/text.js';
import type { Store } from '../../../index.js';
import type { Wishes } from '../../../search/delivery.js';
import type { SearchRun } from '../../../search/search.js';
import { EXIT, reportFailure } from '../../failure.js';
import type { Printer } from '../../output/printer.js';
import { outputScreen, print, say, warn } from '../../output/streams.js';
import { sayFunnel, sayHits } from '../../output/summary.js';
import { type QueryFlags, resolveQuery } from '../../query-flags.js';
import { stopSignal } from '../../stop-signal.js';
import { localTarget, serverTarget } from './target.js';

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
  readonly server?: string;
  readonly stats: 'text' | 'json' | 'none';
}

const TERMINAL_EVENTS = 50;
const TERMINAL_ROWS = 1000;

export async function runSearch(store: Store, words: readonly string[], flags: SearchFlags): Promise<void> {
  const { oldestFirst, scan, follow, timeout, context, server } = flags;
  const target = server === undefined ? localTarget(store) : await serverTarget(store, server);
  const { query, options } = await resolveQuery(target.store, words, flags);
  const isTerminal = outputScreen().isTerminal;
  // Otherwise Ctrl-C is left to the system, which can end even a regex that has run away.
  const signal = follow ? stopSignal() : undefined;
  const timeoutMilliseconds = timeout && timeout * 1000;
  const { search, deliver } = target.start(query, {
    ...options,
    oldestFirst,
    scan,
    signal,
    timeoutMilliseconds,
    keepsOrigin: Boolean(context),
  });
  if (context && search.view !== 'events') {
    throw new LogidxError('BAD_OPTION', {
      message: '-C shows the neighbours of events, and this search gives a table.',
      remedy: 'Leave out -C, or the commands that make the table.',
    });
  }
  const isCapped = isTerminal && flags.limit === undefined;
  const cap = search.view === 'events' ? TERMINAL_EVENTS : TERMINAL_ROWS;
  const limit = (isCapped ? cap : flags.limit) || undefined;

  const delivery = deliver({
    limit: follow ? flags.limit : limit,
    looksFurther: isTerminal,
    follow,
    context,
    fields: await fieldsShown(search, flags, isTerminal),
    whyEmpty: flags.whyEmpty || (isTerminal && flags.stats === 'text'),
  });
  const printer = await printerFor(search, flags, isTerminal);
  const isData = flags.format === 'json' || flags.format === 'csv';
  let isRead = true;
  for await (const output of printer({
    pages: delivery.pages(),
    columns: () => (context ? undefined : search.columns),
  })) {
    isRead = await print(isTerminal && isData ? printable(String(output)) : output);
    if (!isRead) break;
  }
  // A server tells what it skipped only at the end of its results.
  if (!isRead && server !== undefined) return;

  const { count } = delivery;
  process.exitCode = count > 0 || follow ? EXIT.success : EXIT.nothingFound;
  for (const warning of search.warnings) warn(warning);
  const incomplete = search.incompleteness();
  if (incomplete) reportFailure(incomplete);
  if (flags.stats === 'text' && !follow) await sayFunnel(search, count);
  if (flags.stats === 'text' && !follow) sayHits(search, limit !== undefined && count >= limit);
  for (const reason of await delivery.reasons()) say(reason);
  if (isCapped && search.hasMore) {
    const which = search.pipeline.steps.length > 0 ? 'first' : oldestFirst ? 'oldest' : 'newest';
    say(`These are the ${which} ${formatCount(count)}. For the rest, add --limit 0 or pipe the output.`);
  }
  if (flags.stats === 'json') say(JSON.stringify(search.stats));
}

function formatOf(
  { view }: SearchRun,
  { format }: SearchFlags,
  isTerminal: boolean,
): NonNullable<SearchFlags['format']> {
  return format ?? (view === 'events' ? 'raw' : isTerminal ? 'table' : 'csv');
}

function printsBytes({ withSource, context }: SearchFlags, isTerminal: boolean): boolean {
  return !isTerminal && !withSource && !context;
}

async function fieldsShown(search: SearchRun, flags: SearchFlags, isTerminal: boolean): Promise<Wishes['fields']> {
  if (formatOf(search, flags, isTerminal) !== 'raw') return undefined;
  return printsBytes(flags, isTerminal) ? 'text' : [...(await import('../../output/events.js')).shownFields(search)];
}

async function printerFor(search: SearchRun, flags: SearchFlags, isTerminal: boolean): Promise<Printer> {
  const { view, pipeline, session } = search;
  const screen = outputScreen(session.zone);
  switch (formatOf(search, flags, isTerminal)) {
    case 'json':
      return (await import('../../output/json.js')).jsonPrinter;
    case 'csv':
      return (await import('../../output/csv.js')).csvPrinter;
    case 'table':
      if (!flags.format && pipeline.steps.findLast(({ command }) => command.view)?.name === 'patterns')
        return (await import('../../output/table.js')).patternPrinter(screen);
      return (await import('../../output/table.js')).tablePrinter(flags.format ? 'table' : view, screen);
    case 'raw': {
      const { eventPrinter, rawPrinter, shownFields } = await import('../../output/events.js');
      if (printsBytes(flags, isTerminal)) return rawPrinter;
      const origin = flags.withSource ? 'path' : flags.format || !isTerminal ? 'none' : 'name';
      return eventPrinter({ origin, marked: pipeline.filter?.clause, fields: shownFields(search) }, screen);
    }
  }
}
