/** Runs a search, and prints its results, then what it skipped, and then whatever could make its answer mislead. */

import { LogidxError, refuseOption } from '../../../base/errors.js';
import { formatCount, printable } from '../../../base/text.js';
import type { Store } from '../../../index.js';
import type { Frame, SearchStream, StartFrame } from '../../../search/api.js';
import { LocalSearcher } from '../../../search/transports/local.js';
import { zoneNamed } from '../../../time/zone.js';
import { EXIT, reportFailure } from '../../failure.js';
import { flagFor } from '../../flags.js';
import { outputScreen, print, say, warn } from '../../output/streams.js';
import { sayFunnel, sayTermsHit } from '../../output/summary.js';
import { stopSignal } from '../../stop-signal.js';
import { adviseAfter, adviseBefore } from './advice.js';
import { BlankColumns } from './blank-columns.js';
import type { Engine } from './engine.js';
import { filesMeant } from './files-meant.js';
import { formatOf, regexOf, requestOf, type SearchFlags, shapeOf } from './flags.js';
import { type PrinterOptions, printerFor } from './printers.js';

const READ_FLAGS = [
  'include',
  'exclude',
  'year',
  'source',
  'sourcetype',
  'host',
  'timeFormat',
  'timeField',
  'encoding',
] as const;

export async function runSearch(store: Store, words: readonly string[], flags: SearchFlags): Promise<void> {
  if (flags.typed && (flags.format ?? 'json') !== 'json') refuseOption('--typed is for JSON.', 'Leave out --format.');
  if (flags.format === 'html')
    return (await import('./report.js')).runReport(words, flags, () => engineFor(store, flags));
  if (flags.saved)
    refuseOption('--saved names the searches of a report.', 'Add --format html, or search for "| savedsearch NAME".');
  if (flags.title !== undefined) refuseOption('--title is for a report.', 'Add --format html.');
  const { searcher, sources } = await engineFor(store, flags);
  const screen = outputScreen(zoneNamed(flags.tz), flags.color);
  const asked = await requestOf(searcher, words, flags, screen);
  const request = flags.count ? { ...asked, query: `${asked.query} | stats count` } : asked;
  const { follow, oldestFirst } = flags;

  // Other searches leave Ctrl-C to the system, which can end even a runaway regex.
  const stop = follow ? stopSignal() : undefined;
  const stream = searcher.search(request, stop);
  const blanks = new BlankColumns();
  const printing = { flags, screen, sources, regex: regexOf(words, flags) };
  const onStart = (start: StartFrame): Promise<void> =>
    adviseBefore({ store, words, flags, screen, request: asked, start });
  const start = await printResults(stream, printing, onStart, blanks).catch((error: unknown) => {
    if (!(error instanceof LogidxError) || error.code !== 'NO_STORE') throw error;
    const remedy =
      filesMeant(words, flags, true) ?? `${error.remedy} To search with no store, add --in PATH, or --in - for a pipe.`;
    throw new LogidxError(error.code, { message: error.message, remedy });
  });
  const summary = stream.summary();
  // There is none if a server's results were not read to their end.
  if (!summary) return;

  const { count, stats, incompleteness, files } = summary;
  const isEmpty = count === 0 || (flags.count === true && blanks.hasBlank);
  process.exitCode = !isEmpty || stop?.aborted ? EXIT.success : EXIT.nothingFound;
  for (const warning of summary.warnings) warn(warning);
  if (files)
    (await import('./files.js')).sayNotices(
      files.notices.filter(({ level }) => level === 'problem' || flags.stats !== 'none'),
    );
  if (incompleteness) reportFailure(new LogidxError(incompleteness.code, incompleteness));
  if (flags.stats === 'text' && !follow) {
    const { limit } = shapeOf(start.view === 'events', flags, screen);
    await sayFunnel(request, start, summary);
    if (request.terms) sayTermsHit(request.terms, start, summary, Boolean(limit && count >= limit));
  }
  if (!follow)
    await adviseAfter(
      { store, words, flags, screen, request: asked, start },
      { searcher, summary, isEmpty, hasBlank: blanks.hasBlank },
    );
  if (screen.isTerminal && flags.limit === undefined && summary.hasMore) {
    const which = start.commands.length > 0 ? 'first' : oldestFirst ? 'oldest' : 'newest';
    say(`These are the ${which} ${formatCount(count)}. For the rest, add --limit 0 or pipe the output.`);
  }
  if (flags.stats === 'json') say(JSON.stringify({ ...stats, files: files && { ...files, notices: undefined } }));
}

async function engineFor(store: Store, flags: SearchFlags): Promise<Engine> {
  if (flags.in) return (await import('./files.js')).engineForFiles(store, flags.in, flags);
  const unused = READ_FLAGS.find((name) => flags[name] !== undefined);
  if (unused) {
    const remedy = ['host', 'source', 'sourcetype'].includes(unused)
      ? `Put ${unused}=${flags[unused]} in the query.`
      : 'Leave it out.';
    refuseOption(`${flagFor(unused)} says how --in reads files, and there is no --in.`, remedy);
  }
  if (flags.server !== undefined) {
    const { HttpSearcher } = await import('../../../client/http-searcher.js');
    return { searcher: new HttpSearcher(flags.server), sources: async () => [] };
  }
  const sources = async (): Promise<string[]> => (await import('../../stored-logs.js')).storedSources(store);
  // The idle thread does not keep the process alive, so it needs no closing.
  if (flags.timeout)
    return { searcher: (await import('../../../search/transports/thread.js')).searcherInThreads(store.path), sources };
  return { searcher: new LocalSearcher({ store: store.folder }), sources };
}

/** Prints until the results end or the reader of the output goes away. Returns the stream's first frame. */
async function printResults(
  stream: SearchStream,
  options: PrinterOptions,
  onStart: (start: StartFrame) => Promise<void>,
  blanks: BlankColumns,
): Promise<StartFrame> {
  const { flags, screen } = options;
  const frames = stream[Symbol.asyncIterator]();
  const next = async (): Promise<IteratorResult<Frame>> => blanks.see(await frames.next());
  try {
    const start: StartFrame = (await frames.next()).value;
    if (!start) return start;
    await onStart(start);
    const printer = await printerFor(start, options);
    const isData = !['raw', 'table'].includes(formatOf(start.view === 'events', flags, screen));
    for await (const output of printer({ [Symbol.asyncIterator]: () => ({ next }) }))
      if (!(await print(screen.isTerminal && isData ? printable(String(output)) : output))) break;
    return start;
  } finally {
    await frames.return?.();
  }
}
