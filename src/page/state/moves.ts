/** The searches that a click leads to. Each is only another address, so Back undoes it and a link can hold it. */

import { groupFinder } from '../../explore/drill-down.js';
import {
  asListed,
  eventsWith,
  type FieldValue,
  groupedBy,
  hasBoundRange,
  hasRange,
  ofEvents,
  withRange,
  withTerm,
  withValue,
} from '../../explore/query-edit.js';
import { secondsAround, timeText, zoomed } from '../../explore/time-range.js';
import { partsOf } from '../../search/browse/query-parts.js';
import type { FoundRow } from '../../search/browse/requests.js';
import type { TimeRange } from '../../spl/context.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import type { Address } from './address.js';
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

/** The range beside the query would narrow its subsearches too, and would give way to modifiers that have to stay. */
function needsModifiers({ address, outline }: Searched): boolean {
  return outline.hasSubsearch || hasBoundRange(address.query, outline);
}

/** Whether a narrower range can be given to the search clause alone. */
export function canNarrow(run: Searched): boolean {
  return !needsModifiers(run) || partsOf(run.address.query)[0] !== '';
}

function textsOf({ zone }: Searched, range: Partial<TimeRange>): Pick<Address, 'earliest' | 'latest'> {
  const [earliest, latest] = [range.earliest, range.latest].map((time) =>
    time === undefined ? undefined : timeText(time, zone),
  );
  return { earliest, latest };
}

export function inRange(run: Searched, range: Partial<TimeRange>, query = run.address.query): Address {
  const { earliest, latest } = textsOf(run, range);
  const modified = needsModifiers(run) && withRange(query, earliest, latest);
  return modified ? asking(run, modified) : { ...asking(run, withoutRange(query)), earliest, latest };
}

/** Zooms in on a part of a chart. Its first and last bars can reach past what was searched. */
export function zoomedTo(run: Searched, { earliest, latest }: TimeRange, query?: string): Address {
  const { earliest: first = earliest, latest: end = latest } = run.outline;
  const within = { earliest: Math.max(earliest, first), latest: Math.min(latest, end) };
  return inRange(run, within.earliest < within.latest ? within : { earliest, latest }, query);
}

/** Undefined if the search covers all time already, or its range cannot be widened. */
export function zoomedOut(run: Searched): Address | undefined {
  const { address, outline, overview, zone } = run;
  if (hasBoundRange(address.query, outline) || !canNarrow(run)) return undefined;
  if (outline.earliest === undefined && outline.latest === undefined) return undefined;
  const latest = endOf(run);
  const earliest = outline.earliest ?? overview.earliest ?? latest;
  const wider = zoomed({ earliest, latest }, ZOOM, (earliest + latest) / 2, zone);
  const coversAll = wider.earliest <= Math.max(overview.earliest ?? 0, 0) && wider.latest > (overview.latest ?? 0);
  // Without modifiers, the clause would fall back to the range that is kept for the subsearches.
  const keepsRange = outline.hasSubsearch && (address.earliest ?? address.latest) !== undefined;
  return inRange(run, coversAll && !keepsRange ? {} : wider);
}

/** Whether the range ends with the events, and not at a given time or the present. */
export function endsWithEvents({ outline }: Pick<Searched, 'outline'>): boolean {
  return outline.latest === undefined && (outline.earliest === undefined || outline.countsFromData);
}

/** Where the range ends. An open one is closed at the present or after the newest event, as its chart is. */
function endOf(run: Searched, newest = Number.POSITIVE_INFINITY): number {
  const { earliest, latest, now } = run.outline;
  const last = endsWithEvents(run) ? Math.min(run.overview.latest ?? now, newest) : now;
  return latest ?? secondsAround({ earliest: last, latest: Math.max(last, earliest ?? last) }).latest;
}

/** The same search, over the times that it covered when it ran. `newest` is the time of its own newest event. */
export function withFixedRange(run: Searched, newest?: number): Address {
  const { address, outline } = run;
  const requested = textsOf(run, outline.requested);
  const covered = textsOf(run, { earliest: outline.earliest, latest: endOf(run, newest) });
  if (!hasRange(address.query)) return { ...address, ...(hasBoundRange(address.query, outline) ? requested : covered) };
  // The modifiers stay in the query, because its subsearches use the other range.
  const start = covered.earliest ?? (requested.earliest === undefined ? undefined : '0');
  return { ...address, ...requested, query: withRange(address.query, start, covered.latest) ?? address.query };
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
  const { query } = run.address;
  const shape = asListed(run.outline);
  if (keeps) return asking(run, withTerm(ofEvents(query, shape), shape, term));
  return { ...asking(run, withTerm(query, shape, `NOT ${term}`)), tab: 'patterns' };
}

export function topValues(run: Searched, field: string): Address {
  const { address, outline } = run;
  const parts = outline.view === 'events' ? partsOf(address.query).length : outline.eventParts;
  return asking(run, ofEvents(address.query, { ...outline, eventParts: parts }, groupedBy('top limit=20', field)));
}

/** What every source said at about this time. */
export function around(run: Searched, time: number): Address {
  const range = secondsAround({ earliest: time - AROUND_MICROS, latest: time + AROUND_MICROS });
  return { ...asking(run, '*'), ...textsOf(run, range), isOldestFirst: true };
}

/** Makes a function that gives the search for the events behind a table's row, if there is an exact one. */
export function drillDown(run: Searched, rows: readonly FoundRow[]): (row: FoundRow) => Address | undefined {
  const { address, outline, zone } = run;
  const groupOf = groupFinder(outline, rows, zone);
  return (row) => {
    const group = groupOf(row);
    if (!group || (group.period && !canNarrow(run))) return undefined;
    const query = eventsWith(address.query, outline, group.values);
    return group.period ? zoomedTo(run, group.period, query) : asking(run, query);
  };
}
