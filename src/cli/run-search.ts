/** Runs a search, and prints its results and then what it skipped. */

import { formatCount, printable } from '../base/text.js';
import type { Store } from '../index.js';
import type { ResultPage } from '../search/result-page.js';
import type { SearchRun } from '../search/search.js';
import { screenOf } from '../ui/text/screen.js';
import { EXIT, reportFailure } from './failure.js';
import type { Printer } from './output/printer.js';
import { print, say } from './output/streams.js';
import { sayFunnel } from './output/summary.js';
import { stopSignal } from './stop-signal.js';

export interface SearchFlags {
  readonly format?: 'raw' | 'json' | 'csv' | 'table';
  readonly earliest?: string;
  readonly latest?: string;
  readonly tz?: string;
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

export async function runSearch(store: Store, query: string, flags: SearchFlags): Promise<void> {
  const { earliest, latest, tz, oldestFirst, scan, follow, timeout } = flags;
  const isTerminal = Boolean(process.stdout.isTTY);
  // Otherwise Ctrl-C is left to the system, which can end even a regex that has run away.
  const signal = follow ? stopSignal() : undefined;
  const timeoutMilliseconds = timeout && timeout * 1000;
  const search = store.search(query, { earliest, latest, tz, oldestFirst, scan, signal, timeoutMilliseconds }, true);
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
  for await (const output of printer({ pages: counted(pages), columns: () => search.columns })) {
    if (!(await print(isTerminal && isData ? printable(String(output)) : output))) break;
  }

  process.exitCode = count > 0 || follow ? EXIT.success : EXIT.nothingFound;
  for (const warning of search.warnings) say(`warning: ${warning}`);
  const incomplete = search.incompleteness();
  if (incomplete) reportFailure(incomplete);
  if (flags.stats === 'text' && !follow) await sayFunnel(search, count);
  if (isCapped && search.hasMore) {
    const which = search.pipeline.steps.length > 0 ? 'first' : oldestFirst ? 'oldest' : 'newest';
    say(`These are the ${which} ${formatCount(count)}. For the rest, add --limit 0 or pipe the output.`);
  }
  if (flags.stats === 'json') say(JSON.stringify(search.stats));
}

async function printerFor(search: SearchRun, flags: SearchFlags, isTerminal: boolean): Promise<Printer> {
  const { view, pipeline, session } = search;
  const screen = screenOf(process.stdout, session.zone);
  switch (flags.format ?? (view === 'events' ? 'raw' : isTerminal ? 'table' : 'csv')) {
    case 'json':
      return (await import('./output/json.js')).jsonPrinter;
    case 'csv':
      return (await import('./output/csv.js')).csvPrinter;
    case 'table':
      return (await import('./output/table.js')).tablePrinter(flags.format ? 'table' : view, screen);
    case 'raw': {
      const { eventPrinter, rawPrinter } = await import('./output/events.js');
      if (!isTerminal && !flags.withSource) return rawPrinter;
      const origin = flags.withSource ? 'path' : flags.format ? 'none' : 'name';
      return eventPrinter({ origin, marked: pipeline.filter?.clause }, screen);
    }
  }
}
