/** Says, on standard error, whatever could make a search's answer mislead. Each check runs only where it is cheap. */

import type { Store } from '../../../index.js';
import type { Screen } from '../../../render/screen.js';
import type { Searcher, SearchRequest, StartFrame, Summary } from '../../../search/api.js';
import { misreadings } from '../../../search/diagnostics/misreadings.js';
import { isWatched, say } from '../../output/streams.js';
import { filesMeant } from './files-meant.js';
import { formatOf, type SearchFlags } from './flags.js';

export interface Asked {
  readonly store: Store;
  readonly words: readonly string[];
  readonly flags: SearchFlags;
  readonly screen: Screen;
  /** Without what `-c` adds. */
  readonly request: SearchRequest;
  readonly start: StartFrame;
}

export interface Answered {
  readonly searcher: Searcher;
  readonly summary: Summary;
  readonly isEmpty: boolean;
  /** Whether a column of the results has only zeros or nothing. */
  readonly hasBlank: boolean;
}

const note = (text: string | undefined): void => void (text && say(`note: ${text}`));

/** A followed search has no end at which to give advice. */
export async function adviseBefore({ store, words, flags, screen, request, start }: Asked): Promise<void> {
  if (!flags.follow) return;
  for (const hint of misreadings(request.query, start.clause, false)) note(hint);
  const needsColumns = !['raw', 'json'].includes(formatOf(start.view === 'events', flags, screen));
  if (needsColumns && start.view === 'events')
    note('A table of events is printed only at the end, when its columns are known. Name them with "| table".');
  note(filesMeant(words, flags, false));
  if (flags.in || flags.server !== undefined || !store.folder.exists()) return;
  const remedy = 'Run "logidx ingest --follow PATH" too, or add --in PATH.';
  (await import('../../stored-logs.js')).watchWriters(store, remedy, note);
}

export async function adviseAfter(asked: Asked, { searcher, summary, isEmpty, hasBlank }: Answered): Promise<void> {
  const { store, words, flags, screen, request, start } = asked;
  const { query, earliest, latest, oldestFirst, terms, tz } = request;
  const { matched } = summary.stats.events;
  const hasNoMatch = start.clause !== undefined && matched === 0;
  const isBare = isEmpty || hasNoMatch;
  for (const hint of misreadings(query, start.clause, hasNoMatch)) note(hint);
  if (!start.clause && !summary.stats.buckets.total) return;

  const isChatty = screen.isTerminal && flags.stats === 'text';
  const search = { query, earliest, latest, oldestFirst, terms, matched };
  const wantsReasons = isEmpty && (flags.whyEmpty || isChatty) && !summary.incompleteness;
  for (const reason of wantsReasons ? await searcher.ask('whyEmpty', search, { tz }) : []) say(reason);
  const readsFields = /[=<>|(`]/.test(query);
  const wanted = {
    missingFields: (isBare || hasBlank) && readsFields && !wantsReasons && !summary.incompleteness,
    longerWords: isChatty,
  };
  if (wanted.missingFields || wanted.longerWords)
    for (const hint of await searcher.ask('hints', { ...search, ...wanted }, { tz })) note(hint);

  note(filesMeant(words, flags, isBare));
  if ((isBare || hasBlank || isWatched()) && !flags.in && flags.server === undefined)
    note((await import('../../stored-logs.js')).changesText(store));
}
