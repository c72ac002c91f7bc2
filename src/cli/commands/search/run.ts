/** Runs a search, and prints its results and then what it skipped. */

import { LogidxError } from '../../../base/errors.js';
import { formatCount, printable } from '../../../base/text.js';
import type { Store } from '../../../index.js';
import type { OutputShape, Searcher, SearchRequest, SearchStream, StartFrame, Summary } from '../../../search/api.js';
import { MATCHED } from '../../../search/scan/added-fields.js';
import { LocalSearcher } from '../../../search/transports/local.js';
import { zoneNamed } from '../../../time/zone.js';
import { EXIT, reportFailure } from '../../failure.js';
import type { Printer } from '../../output/printer.js';
import { isInteractive, outputScreen, print, say, warn } from '../../output/streams.js';
import { sayFunnel, sayTermsHit } from '../../output/summary.js';
import { type QueryFlags, resolveQuery } from '../../query-flags.js';
import { stopSignal } from '../../stop-signal.js';

type OutputFormat = 'raw' | 'json' | 'csv' | 'table';

export interface SearchFlags extends QueryFlags {
  readonly format?: OutputFormat;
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
  const searcher = await searcherFor(store, flags);
  const { oldestFirst, scan, follow, timeout, context } = flags;
  const { isTerminal } = outputScreen();
  const request: SearchRequest = {
    ...(await resolveQuery(searcher, words, flags)),
    ...shapeOf(true, flags, isTerminal),
    forTable: shapeOf(false, flags, isTerminal),
    oldestFirst,
    scan,
    follow,
    context,
    timeoutMilliseconds: timeout && timeout * 1000,
    looksFurther: isTerminal,
    wantsFunnel: flags.stats === 'text' && isInteractive(),
  };
  // Other searches leave Ctrl-C to the system, which can end even a runaway regex.
  const stream = searcher.search(request, follow ? stopSignal() : undefined);
  const start = await printResults(stream, flags, isTerminal);
  const summary = stream.summary();
  // There is none if a server's results were not read to their end.
  if (!summary) return;

  const { count, stats, incompleteness } = summary;
  process.exitCode = count > 0 || follow ? EXIT.success : EXIT.nothingFound;
  for (const warning of summary.warnings) warn(warning);
  if (incompleteness) reportFailure(new LogidxError(incompleteness.code, incompleteness));
  if (flags.stats === 'text' && !follow) {
    const { limit } = shapeOf(start.view === 'events', flags, isTerminal);
    await sayFunnel(request, start, summary);
    if (request.terms) sayTermsHit(request.terms, start, summary, Boolean(limit && count >= limit));
  }
  if (flags.whyEmpty || (isTerminal && flags.stats === 'text')) await sayWhyEmpty(searcher, request, summary);
  if (isTerminal && flags.limit === undefined && summary.hasMore) {
    const which = start.commands.length > 0 ? 'first' : oldestFirst ? 'oldest' : 'newest';
    say(`These are the ${which} ${formatCount(count)}. For the rest, add --limit 0 or pipe the output.`);
  }
  if (flags.stats === 'json') say(JSON.stringify(stats));
}

async function searcherFor(store: Store, { server, timeout }: SearchFlags): Promise<Searcher> {
  if (server !== undefined) return new (await import('../../../client/http-searcher.js')).HttpSearcher(server);
  // The idle thread does not keep the process alive, so it needs no closing.
  if (timeout) return (await import('../../../search/transports/thread.js')).searcherInThreads(store.path);
  return new LocalSearcher({ store: store.folder });
}

function formatOf(isEvents: boolean, { format }: SearchFlags, isTerminal: boolean): OutputFormat {
  return format ?? (isEvents ? 'raw' : isTerminal ? 'table' : 'csv');
}

/** How many results are printed, and which of their fields. */
function shapeOf(isEvents: boolean, flags: SearchFlags, isTerminal: boolean): OutputShape {
  const limit = flags.limit ?? (isTerminal && !flags.follow ? (isEvents ? TERMINAL_EVENTS : TERMINAL_ROWS) : undefined);
  if (formatOf(isEvents, flags, isTerminal) !== 'raw') return { limit };
  if (!isTerminal && !flags.withSource && !flags.context) return { limit, fields: 'text' };
  return { limit, fields: ['source', '_line', '_raw', ...(flags.termsFrom === undefined ? [] : [MATCHED])] };
}

/** Prints until the results end or the reader of the output goes away. Returns the stream's first frame. */
async function printResults(stream: SearchStream, flags: SearchFlags, isTerminal: boolean): Promise<StartFrame> {
  const frames = stream[Symbol.asyncIterator]();
  try {
    const start: StartFrame = (await frames.next()).value;
    const printer = start && (await printerFor(start, flags, isTerminal));
    const isData = flags.format === 'json' || flags.format === 'csv';
    for await (const output of printer?.({ [Symbol.asyncIterator]: () => frames }) ?? [])
      if (!(await print(isTerminal && isData ? printable(String(output)) : output))) break;
    return start;
  } finally {
    await frames.return?.();
  }
}

async function printerFor(start: StartFrame, flags: SearchFlags, isTerminal: boolean): Promise<Printer> {
  const screen = outputScreen(zoneNamed(flags.tz));
  switch (formatOf(start.view === 'events', flags, isTerminal)) {
    case 'json':
      return (await import('../../output/json.js')).jsonPrinter;
    case 'csv':
      return (await import('../../output/csv.js')).csvPrinter;
    case 'table': {
      const { patternPrinter, tablePrinter } = await import('../../output/table.js');
      if (flags.format) return tablePrinter('table', screen);
      return start.viewCommand === 'patterns' ? patternPrinter(screen) : tablePrinter(start.view, screen);
    }
    case 'raw': {
      const origin = flags.withSource ? 'path' : flags.format || !isTerminal ? 'none' : 'name';
      return (await import('../../output/events.js')).eventPrinter({ origin, marked: start.clause }, screen);
    }
  }
}

async function sayWhyEmpty(searcher: Searcher, request: SearchRequest, summary: Summary): Promise<void> {
  if (request.follow || summary.count > 0 || summary.incompleteness) return;
  const { query, earliest, latest, oldestFirst, terms, tz } = request;
  const emptySearch = { query, earliest, latest, oldestFirst, terms, matched: summary.stats.events.matched };
  for (const reason of await searcher.ask('whyEmpty', emptySearch, { tz })) say(reason);
}
