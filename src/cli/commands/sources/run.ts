/** Prints the list of sources, which is a user's first look at unfamiliar logs. */

import { type Profile, profileSources } from '../../../admin/source-profile.js';
import { formatCount, printable } from '../../../base/text.js';
import { LEVELS, type Level } from '../../../formats/level/names.js';
import { listSources, type SourceInfo } from '../../../ingest/checkpoints/sources.js';
import { drawBars } from '../../../render/chart.js';
import { screenOf } from '../../../render/screen.js';
import { QueryContext } from '../../../search/query-context.js';
import type { StoreFolder } from '../../../store/store-folder.js';
import type { ListFormat } from '../../flags.js';
import { type ListColumn, printList } from '../../output/list.js';
import { shortPath } from '../../output/notices.js';
import { printLines, warn } from '../../output/streams.js';

type Source = Omit<SourceInfo, 'stored'> & Partial<Profile>;

/** A terminal that is narrower than these widths gets fewer columns. */
const WIDE = 150;
const MEDIUM = 110;

export async function printSources(store: StoreFolder, format: ListFormat, isExact: boolean): Promise<void> {
  const listed = listSources(store);
  const context = QueryContext.open({ store });
  const profiled = listed.flatMap(({ source, index, events, stored }) =>
    stored ? { source, index, events, ...stored } : [],
  );
  const profiles = (await profileSources(context, profiled, isExact)).values();
  const sources = listed.map(({ stored, ...info }): Source => ({ ...info, ...(stored && profiles.next().value) }));

  const notes = [...new Set(sources.flatMap((source) => source.notes))];
  await printList(sources, format, columnsFor(sources, notes));
  const { width, minute } = screenOf(process.stdout);
  const span = width < MEDIUM ? context.store.timeRange() : undefined;
  const footnotes = [
    ...(span ? [`The events run from ${minute(span.earliest)} to ${minute(span.latest)}.`] : []),
    ...notes.map((note, i) => `[${i + 1}] ${printable(note)}`),
    ...(sources.some(({ isEstimate }) => isEstimate) ? [ESTIMATES] : []),
  ];
  if (format === 'table' && footnotes.length > 0) await printLines(['', ...footnotes]);
  for (const warning of context.warnings) warn(warning);
}

const ESTIMATES = '~ marks an estimate from a sample, which can miss a rare level. --exact reads every event.';

function columnsFor(sources: readonly Source[], notes: readonly string[]): ListColumn<Source>[] {
  const { width } = screenOf(process.stdout);
  const numbers = new Map(notes.map((note, i) => [note, i + 1]));
  const levels = LEVELS.slice(width >= WIDE ? 0 : LEVELS.indexOf('warn')).reverse();
  const timeColumn = (title: 'earliest' | 'latest'): ListColumn<Source> => ({
    title,
    cell: (source, { minute }) => (source[title] ? minute(Date.parse(source[title]) * 1000) : ''),
  });
  const columns: (ListColumn<Source> | false)[] = [
    { title: 'source', cell: ({ source }) => shortPath(source) },
    (width >= WIDE || sources.some(({ index }) => index !== sources[0].index)) && {
      title: 'index',
      cell: ({ index }) => index,
    },
    width >= MEDIUM && { title: 'sourcetype', cell: ({ sourcetype }) => sourcetype ?? '(skipped)' },
    { title: 'events', isNumeric: true, cell: ({ events }) => formatCount(events) },
    ...levels.filter((level) => sources.some((source) => source.levels?.[level])).map(levelColumn),
    width >= MEDIUM && timeColumn('earliest'),
    { title: 'activity', cell: ({ activity }) => (activity ? drawBars(activity, 0, Math.max(...activity), 1)[0] : '') },
    width >= MEDIUM && timeColumn('latest'),
    notes.length > 0 && {
      title: 'notes',
      cell: (source) => source.notes.map((note) => `[${numbers.get(note)}]`).join(''),
    },
  ];
  return columns.filter((column) => column !== false);
}

function levelColumn(level: Level): ListColumn<Source> {
  return {
    title: level,
    isNumeric: true,
    cell: ({ levels, isEstimate }) => (levels?.[level] ? `${isEstimate ? '~' : ''}${formatCount(levels[level])}` : ''),
  };
}
