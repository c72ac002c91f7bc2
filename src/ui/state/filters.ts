/** The key actions that edit the query. */

import { plural } from '../../base/text.js';
import { groupFinder } from '../../explore/drill-down.js';
import { patternTerm } from '../../explore/pattern-term.js';
import {
  asListed,
  canGroupBy,
  eventsWith,
  type FieldValue,
  groupedBy,
  ofEvents,
  withRange,
  withTerm,
  withValue,
} from '../../explore/query-edit.js';
import { timeIn } from '../../explore/rows.js';
import { panned, secondsAround, timeText, zoomed } from '../../explore/time-range.js';
import { wordText } from '../../match/clause.js';
import { startOf } from '../../search/browse/position.js';
import type { TimeRange } from '../../spl/context.js';
import type { App } from './app.js';

const ZOOM = 4;

function chosenValue({ overlay, fields }: App): FieldValue | undefined {
  return overlay?.kind === 'detail' ? overlay.chosen : fields.chosen;
}

export function filterValue(app: App, keeps: boolean): void {
  const { results } = app;
  const chosen = chosenValue(app);
  if (!results || !chosen) return;
  const query = withValue(results.query, results.outline, chosen, keeps);
  app.search(query, { place: app.place, tab: keeps || app.overlay ? 'results' : 'fields' });
}

/** Searches all sources for the chosen value. It is sought as text, since their fields may have other names. */
export function pivot(app: App): void {
  const { field, value = '' } = chosenValue(app) ?? {};
  if (value.trim() === '') return;
  const isInText = !['host', 'source', 'sourcetype', 'index'].includes(field ?? '');
  app.search(`${isInText ? '' : `${field}=`}${wordText(value)}`, { place: app.place, tab: 'results' });
}

/** Shows what every source said at the time of the selected event. */
export function showAround(app: App): void {
  const { selected, results, overlay } = app;
  const time = timeIn(selected);
  if (!selected || time === undefined) return void app.say('This row has no time.');
  const hasId = results?.outline.isTimeline || app.pager !== results?.pager || overlay?.kind === 'marks';
  app.isTailing = false;
  app.search('*', { place: hasId ? selected.place.with(0, time) : startOf(time), tab: 'results' });
}

export function toggleColumn(app: App): void {
  const field = app.overlay?.kind === 'detail' ? app.overlay.chosen?.field : app.fields.selected?.name;
  if (field === undefined) return;
  const isShown = app.columns.includes(field);
  app.columns = isShown ? app.columns.filter((name) => name !== field) : [...app.columns, field];
  app.say(`${field} is ${isShown ? 'no longer' : 'now'} a column of the events.`);
}

export function filterPattern(app: App, keeps: boolean): void {
  const { results, patterns } = app;
  if (!results || !patterns.selected) return;
  const found = patternTerm(patterns.selected, patterns.items);
  if (!found) return void app.say('This pattern has no fixed text to search by.');
  const query = withTerm(results.query, asListed(results.outline), keeps ? found.term : `NOT ${found.term}`);
  app.search(query, { place: app.place, tab: keeps ? 'results' : 'patterns' });
  if (found.alsoMatches > 0) app.warn(`That term also matches ${plural(found.alsoMatches, 'other pattern')}.`);
}

export function summariseField(app: App, command: string): void {
  const { results, fields } = app;
  if (!results || !fields.selected) return;
  const { name } = fields.selected;
  if (!canGroupBy(name)) return void app.say('A field with a star in its name cannot be grouped by.');
  app.search(ofEvents(results.query, results.outline, groupedBy(command, name)), { tab: 'results' });
}

/** Searches for the events behind a table's row. If `keeps` is false, it hides them from the table instead. */
export function drillDown(app: App, keeps: boolean): void {
  const { results, zone } = app;
  const row = results?.pager.selected;
  if (!results || !row) return;
  const { outline, pager } = results;
  const group = groupFinder(outline, pager.rows, zone)(row);
  if (!group) return void app.say('This row names no field or time that its events could be found by.');
  const { values, period } = group;
  if (!keeps && values.length === 1) return void app.search(withValue(results.query, outline, values[0], false));
  if (!keeps) return void app.say('A row can be hidden only from a table that is split by one field.');
  const query = eventsWith(results.query, outline, values);
  if (!period) return void app.search(query);
  if (!outline.grouping?.span) return void app.search(query, { place: startOf(period.earliest) });
  // The first and the last bin can reach past what was searched.
  const earliest = Math.max(period.earliest, outline.earliest ?? period.earliest);
  const latest = Math.min(period.latest, outline.latest ?? period.latest);
  searchRanged(app, withRange(query, timeText(earliest, zone), timeText(latest, zone)));
}

function searchRanged(app: App, query: string | undefined, options?: Parameters<App['search']>[1]): void {
  if (query) app.search(query, options);
  else app.say('This query has no search clause to put a time range in.');
}

export function setRange(app: App, earliest?: string, latest?: string): void {
  searchRanged(app, withRange(app.results?.query ?? '*', earliest, latest), { place: app.place });
}

function setTimes(app: App, { earliest, latest }: TimeRange): void {
  app.isTailing = false;
  setRange(app, timeText(earliest, app.zone), timeText(latest, app.zone));
}

/** The query's time range. An open end is taken from the histogram, or else from the store. */
function shownRange({ results, store }: App): TimeRange | undefined {
  const fallback = results?.histogram?.shownRange ?? store.overview;
  const earliest = results?.outline.earliest ?? fallback?.earliest;
  const latest = results?.outline.latest ?? fallback?.latest;
  return earliest === undefined || latest === undefined ? undefined : { earliest, latest };
}

export function zoom(app: App, direction: 'in' | 'out'): void {
  const range = shownRange(app);
  if (!range) return;
  const middle = (range.earliest + range.latest) / 2;
  const selected = app.results?.showsChart ? undefined : timeIn(app.results?.pager.selected);
  if (direction === 'in') return void setTimes(app, zoomed(range, 1 / ZOOM, selected ?? middle, app.zone));
  const wider = zoomed(range, ZOOM, middle, app.zone);
  const { earliest = 0, latest = 0 } = app.store.overview ?? {};
  if (wider.earliest <= Math.max(earliest, 0) && wider.latest > latest) setRange(app);
  else setTimes(app, wider);
}

export function pan(app: App, direction: 1 | -1): void {
  const range = shownRange(app);
  if (range) setTimes(app, panned(range, direction));
}

export function zoomToBucket(app: App): void {
  const { figures } = app.buckets;
  if (!figures) return;
  app.show('results');
  setTimes(app, secondsAround(figures));
}
