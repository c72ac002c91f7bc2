/** The searches that a click leads to. Each is only another address, so Back undoes it and a link can hold it. */

import {
  eventsWith,
  type FieldValue,
  groupValues,
  hasRange,
  ofEvents,
  withRange,
  withTerm,
  withValue,
} from '../../explore/query-edit.js';
import { timeIn } from '../../explore/rows.js';
import { secondsAround, timeText, zoomed } from '../../explore/time-range.js';
import { wordText } from '../../match/clause.js';
import { partsOf } from '../../search/browse/query-parts.js';
import type { FoundRow } from '../../search/browse/requests.js';
import type { TimeRange } from '../../spl/context.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import type { Address } from './address.js';
import { binEnds } from './bins.js';
import type { Run } from './run.js';

type Searched = Pick<Run, 'address' | 'outline' | 'overview' | 'zone'>;

const ZOOM = 4;
const KEEPS_FIELDS = /^(?:sort|head|tail|dedup|reverse|search|where|regex)\b/i;
const AROUND_MICROS = 30 * MICROS_PER_SECOND;

const asking = ({ address }: Searched, query: string): Address => ({ ...address, query, tab: 'results' });

/** The query's own modifiers would override a new range, so they go. */
export function withoutRange(query: string): string {
  return (hasRange(query) && withRange(query)) || query;
}

export function inRange(run: Searched, range: Partial<TimeRange>, query = run.address.query): Address {
  const [earliest, latest] = [range.earliest, range.latest].map((time) =>
    time === undefined ? undefined : timeText(time, run.zone),
  );
  return { ...asking(run, withoutRange(query)), earliest, latest };
}

/** Zooms in on a part of a chart. Its first and last bars can reach past what was searched. */
export function zoomedTo(run: Searched, { earliest, latest }: TimeRange, query?: string): Address {
  const { earliest: first = earliest, latest: end = latest } = run.outline;
  const within = { earliest: Math.max(earliest, first), latest: Math.min(latest, end) };
  return inRange(run, within.earliest < within.latest ? within : { earliest, latest }, query);
}

/** Undefined if the search covers all time already. */
export function zoomedOut(run: Searched): Address | undefined {
  const { outline, overview, zone } = run;
  if (outline.earliest === undefined && outline.latest === undefined) return undefined;
  const latest = endOf(run);
  const earliest = outline.earliest ?? overview.earliest ?? latest;
  const wider = zoomed({ earliest, latest }, ZOOM, (earliest + latest) / 2, zone);
  const coversAll = wider.earliest <= Math.max(overview.earliest ?? 0, 0) && wider.latest > (overview.latest ?? 0);
  return inRange(run, coversAll ? {} : wider);
}

/** Where the range ends. An open one is closed at the present or after the newest event, as its chart is. */
function endOf({ outline, overview }: Searched): number {
  const { earliest, latest, now, countsFromData } = outline;
  const last = earliest !== undefined && !countsFromData ? now : (overview.latest ?? now);
  return latest ?? secondsAround({ earliest: last, latest: Math.max(last, earliest ?? last) }).latest;
}

/** The same search, over the times that it covered when it ran. */
export function withFixedRange(run: Searched): Address {
  const { address, outline, zone } = run;
  const text = (time: number | undefined): string | undefined =>
    time === undefined ? undefined : timeText(time, zone);
  if (!hasRange(address.query)) return { ...address, earliest: text(outline.earliest), latest: text(endOf(run)) };
  // The modifiers stay in the query, because its subsearches use the other range.
  const { earliest, latest } = outline.requested;
  const start = text(outline.earliest) ?? (earliest === undefined ? undefined : '0');
  const query = withRange(address.query, start, text(endOf(run))) ?? address.query;
  return { ...address, query, earliest: text(earliest), latest: text(latest) };
}

export function filtered(run: Searched, value: FieldValue, keeps: boolean): Address {
  const { address, outline } = run;
  const parts = partsOf(address.query);
  // The field may have been made by a later command, and then can be tested only at the end.
  const isMadeLater = !parts.slice(outline.eventParts).every((command) => KEEPS_FIELDS.test(command));
  const shape = isMadeLater ? { eventParts: parts.length, changesFields: true } : outline;
  return asking(run, withValue(address.query, shape, value, keeps));
}

export function withPattern(run: Searched, term: string, keeps: boolean): Address {
  const { address, outline } = run;
  if (keeps) return asking(run, withTerm(ofEvents(address.query, outline), outline, term));
  return { ...asking(run, withTerm(address.query, outline, `NOT ${term}`)), tab: 'patterns' };
}

export function topValues(run: Searched, field: string): Address {
  const { address, outline } = run;
  const parts = outline.view === 'events' ? partsOf(address.query).length : outline.eventParts;
  return asking(run, ofEvents(address.query, { ...outline, eventParts: parts }, `top limit=20 ${wordText(field)}`));
}

/** What every source said at about this time. */
export function around(run: Searched, time: number): Address {
  const range = secondsAround({ earliest: time - AROUND_MICROS, latest: time + AROUND_MICROS });
  return { ...inRange(run, range, '*'), isOldestFirst: true };
}

/** Makes a function that gives the search for the events behind a table's row. Undefined if the rows name none. */
export function drillDown(run: Searched, rows: readonly FoundRow[]): ((row: FoundRow) => Address) | undefined {
  const { address, outline } = run;
  if (outline.eventParts === 0) return undefined;
  const command = partsOf(address.query)[outline.eventParts] ?? '';
  const isByTime = outline.view === 'timechart' || /\s(?:by|over)\s.*\b_time\b/is.test(command);
  const ends = isByTime ? binEnds(rows.flatMap((row) => timeIn(row) ?? [])) : undefined;
  if (!ends?.size && !rows.some((row) => groupValues(address.query, outline, row).length > 0)) return undefined;
  return (row) => {
    const query = eventsWith(address.query, outline, groupValues(address.query, outline, row));
    const earliest = timeIn(row);
    if (earliest === undefined || !ends) return asking(run, query);
    return zoomedTo(run, { earliest, latest: ends.get(earliest) ?? endOf(run) }, query);
  };
}
