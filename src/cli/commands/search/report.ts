/** `search --format html`: runs a query and any saved searches, and prints one report of them all. */

import { statSync } from 'node:fs';
import { LogidxError, refuseOption } from '../../../base/errors.js';
import { didYouMean } from '../../../base/nearest.js';
import { plural } from '../../../base/text.js';
import { STDIN } from '../../../ingest/discover/roots.js';
import { tryOrUndefined } from '../../../ingest/discover/try.js';
import { quote } from '../../../match/cursor.js';
import type { Screen } from '../../../render/screen.js';
import type { Searcher, SearchRequest } from '../../../search/api.js';
import { nowMicros } from '../../../time/calendar.js';
import { machineZoneName, zoneNamed } from '../../../time/zone.js';
import type { Section } from '../../../wire/report.js';
import { EXIT, reportFailure } from '../../failure.js';
import { flagFor } from '../../flags.js';
import { reportHtml } from '../../output/html.js';
import { outputScreen, print, warn } from '../../output/streams.js';
import type { Engine } from './engine.js';
import { requestOf, type SearchFlags } from './flags.js';
import { ReportFull, ReportRows } from './report-rows.js';

const UNSUITED_FLAGS = ['follow', 'count', 'context', 'beforeContext', 'afterContext'] as const;

interface Planned extends Omit<Section, 'outcome'> {
  readonly request: SearchRequest;
}

/** Each search gets an engine of its own, since one that reads files keeps the notices of its search. */
export async function runReport(
  words: readonly string[],
  flags: SearchFlags,
  openEngine: () => Promise<Engine>,
): Promise<void> {
  const zone = zoneNamed(flags.tz);
  const screen = outputScreen(zone);
  checkFlags(words, flags, screen);
  const madeAt = nowMicros();
  const { searcher } = await openEngine();
  const planned = await plan(searcher, words, flags, screen);
  const rows = new ReportRows();
  const sections: Section[] = [];
  for (const [i, { request, ...heading }] of planned.entries()) {
    const outcome = await rows.gather(i === 0 ? searcher : (await openEngine()).searcher, request).catch((error) => {
      // The other searches are still worth having, and the report says that this one failed.
      if (planned.length === 1 || !(error instanceof LogidxError) || error instanceof ReportFull) throw error;
      const { code, message, remedy, location } = error;
      return { error: { code, message, remedy, location } };
    });
    sections.push({ ...heading, outcome });
  }
  const { title = sections.length === 1 ? (sections[0].name ?? 'Search report') : 'Search report' } = flags;
  const tz = zone.name ?? machineZoneName();
  await print(
    reportHtml({
      title,
      madeAt,
      tz,
      searched: searchedText(flags, planned),
      sections,
    }),
  );
  sayOutcomes(sections);
}

function checkFlags(words: readonly string[], flags: SearchFlags, { isTerminal }: Screen): void {
  const { saved = [], in: paths = [] } = flags;
  const unsuited = UNSUITED_FLAGS.find((name) => flags[name]);
  if (unsuited) refuseOption(`A report cannot take ${flagFor(unsuited)}.`, 'Leave it out, or choose another --format.');
  if (saved.length > 0 && flags.regex !== undefined)
    refuseOption('--regex does not apply to saved searches.', 'Put "| regex" in those that need it.');
  const isPipe = (path: string): boolean => path === STDIN || tryOrUndefined(() => statSync(path).isFIFO()) === true;
  if (saved.length + Math.min(words.length, 1) > 1 && paths.some(isPipe))
    refuseOption('A pipe can be read only once, and this report has several searches.', 'Save it to a file first.');
  if (isTerminal) refuseOption('A report is a file to open in a browser.', 'Add "> report.html" to the command.');
}

async function plan(
  searcher: Searcher,
  words: readonly string[],
  flags: SearchFlags,
  screen: Screen,
): Promise<Planned[]> {
  const { saved = [] } = flags;
  const hasQuery = words.length > 0 || saved.length === 0;
  const asked = await requestOf(searcher, hasQuery ? words : ['*'], flags, screen);
  const request = { ...asked, looksFurther: true, wantsFunnel: true };
  const known = saved.length > 0 ? await searcher.ask('savedSearches', null) : [];
  const named = saved.map((name): Planned => {
    const advice = `${didYouMean(
      name,
      known.map((search) => search.name),
    )}Searches are saved under [searches] in the store's logidx.toml.`;
    const found =
      known.find((search) => search.name === name) ?? refuseOption(`There is no saved search "${name}".`, advice);
    return { ...found, request: { ...request, query: `| savedsearch ${quote(name)}` } };
  });
  return hasQuery ? [{ query: request.query, request }, ...named] : named;
}

function searchedText(flags: SearchFlags, [{ request }]: readonly Planned[]): string {
  const paths = flags.in?.map((path) => (path === STDIN ? 'standard input' : path)).join(', ');
  const list = request.terms ? `, for a list of ${plural(request.terms.length, 'term')}` : '';
  return (paths ?? (flags.server === undefined ? 'a store' : 'a server')) + list;
}

/** Whoever runs the command hears of the problems too, and gets the exit code of a plain search. */
function sayOutcomes(sections: readonly Section[]): void {
  const hasResults = sections.some(({ outcome }) => 'rows' in outcome && outcome.rows.length > 0);
  process.exitCode = hasResults ? EXIT.success : EXIT.nothingFound;
  for (const { name, outcome } of sections) {
    const where = name === undefined || sections.length === 1 ? '' : `${name}: `;
    for (const warning of 'error' in outcome ? [] : outcome.warnings) warn(where + warning);
    for (const failure of 'error' in outcome ? [outcome.error] : outcome.losses)
      reportFailure(new LogidxError(failure.code, { ...failure, message: where + failure.message }));
  }
}
