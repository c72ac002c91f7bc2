/** The key actions that do not change the query. `filters.ts` has those that do. */

import { textIn, timeIn } from '../../explore/rows.js';
import { typedTime } from '../../explore/time-range.js';
import { startOf } from '../../search/browse/position.js';
import { nowMicros } from '../../time/calendar.js';
import { strftime } from '../../time/strftime.js';
import type { App } from './app.js';
import { Editor } from './editor.js';
import { setRange } from './filters.js';
import { type ErrorInfo, errorText } from './host.js';
import { Detail, originOf, Source } from './overlays.js';

const NO_TIMELINE = 'These results are not in the order of time.';

export function nextBar(app: App, direction: 1 | -1): void {
  const { results } = app;
  const time = timeIn(results?.pager.selected);
  if (!results?.outline.isTimeline || time === undefined) return void app.say(NO_TIMELINE);
  const start = results.histogram?.nextBar(time, direction);
  if (start !== undefined) results.pager.openAt(startOf(start));
}

export function askTime(app: App): void {
  if (!app.results?.outline.isTimeline) return void app.say(NO_TIMELINE);
  const { pager } = app.results;
  const near = timeIn(pager.selected) ?? nowMicros();
  const hint = `14:05, ${strftime('%m-%d %H:%M', near, app.zone)}, ${strftime('%F', near, app.zone)}, -10m or +1h`;
  const answer = (text: string): void => {
    const time = typedTime(text, near, app.zone);
    if (time === undefined) app.say(`"${text}" is not a time. Write one such as ${hint}.`);
    else pager.openAt(startOf(time));
  };
  app.prompt = { label: 'Go to', hint, editor: new Editor(), answer };
}

export function askRange(app: App): void {
  const answer = (text: string): void => {
    const [earliest, latest] = text.split(/\s+to\s+/).map((end) => end.replace(/^\d+[a-z]+$/i, '-$&'));
    setRange(app, earliest, latest);
  };
  app.prompt = { label: 'Time range', hint: '15m, 24h, @d or 2026-03-11 to 2026-03-12', editor: new Editor(), answer };
}

export function askFile(app: App): void {
  const { results, host } = app;
  if (!results) return;
  if (results.outline.writes)
    return void app.say('Saving runs the search again, so first take out the command that writes.');
  const answer = (path: string): void => {
    app.say(`Saving to ${path} …`);
    host.save(results.query, path, results.outline.isTimeline).then(
      (outcome) => app.say(outcome),
      (error: ErrorInfo) => app.warn(errorText(error)),
    );
  };
  const name = `${strftime('results-%Y%m%d-%H%M%S', nowMicros(), app.zone)}.${results.outline.view === 'events' ? 'log' : 'csv'}`;
  app.prompt = { label: 'Save all to', hint: '.log .csv .tsv .md .json', editor: new Editor(name, true), answer };
}

export function copy(app: App): void {
  const { overlay, results, host } = app;
  const value = overlay?.kind === 'detail' ? overlay.chosen?.value : undefined;
  const text = value ?? host.commandFor(results?.query ?? '*');
  app.device.copy(text);
  app.say(`Copied: ${text}`);
}

export function copyEvent(app: App): void {
  const row = app.selected;
  if (!row) return;
  app.device.copy(textIn(row, '_raw'));
  app.say(row.isCut ? 'Copied the start of the event. Its detail has all of it.' : 'Copied the event.');
}

export function openDetail(app: App): Detail | undefined {
  const { pager, results } = app;
  if (!pager?.selected) return undefined;
  const detail = new Detail(pager.selected, pager === results?.pager ? results.query : undefined, app);
  app.overlays.push(detail);
  return detail;
}

export function stepDetail(app: App, by: number): void {
  const { overlay } = app;
  app.overlays.pop();
  app.pager?.move(by);
  const detail = openDetail(app);
  const field = overlay?.kind === 'detail' ? overlay.chosen?.field : undefined;
  detail?.cursor.select(detail.entries.findIndex((entry) => entry.field === field));
}

export function openSource(app: App): void {
  const row = app.pager?.selected;
  const origin = row && originOf(row);
  if (origin) app.overlays.push(new Source(origin, app.results?.outline.marked, app));
  else if (row) app.say('A command has removed the source, line or time of this row.');
}

export function toggleFold({ pager, unfolded }: App): void {
  const place = pager?.selected?.place.join();
  if (place && !unfolded.delete(place)) unfolded.add(place);
}

export function toggleTail(app: App): void {
  if (app.results?.outline.writes) return void app.say('A search that writes is run only when you ask.');
  app.isTailing = !app.isTailing;
  if (!app.isTailing) return;
  app.closeOverlays();
  app.refresh();
  if (/\blatest\s*=/.test(app.results?.query ?? ''))
    app.say('The time range has an end. Press 0 to see all that is new.');
  else if (app.host.isBeingWritten?.() === false)
    app.say('Nothing is writing to the store. Run "logidx ingest --follow PATH" too, or "logidx ui PATH".');
}

/** Backs out one step: closes an overlay, leaves a tab, or stops a running search. */
export function back(app: App): void {
  if (app.overlay) app.closeOverlays(app.overlays.length - 1);
  else if (app.tab === 'fields' && app.fields.isOnValues) app.fields.focusValues(false);
  else if (app.tab !== 'results') app.show('results');
  else if (app.isBusy || app.isTailing) {
    app.stopSearches();
    app.isTailing = false;
  }
}
