/** Every key binding. The hints on the screen and the help page are generated from this table. */

import * as act from './actions.js';
import { type App, TABS } from './app.js';
import * as filter from './filters.js';
import * as mark from './mark-actions.js';
import { TextPage } from './overlays.js';
import * as seek from './seek.js';

export type KeyScope = 'events' | 'table' | 'detail' | 'source' | 'fields' | 'patterns' | 'buckets' | 'marks' | 'text';

export interface Binding {
  /** Key names, separated by spaces. With two lists, `run` gets the direction -1 for the first and 1 for the second. */
  readonly keys: readonly [string] | readonly [string, string];
  readonly shown: string;
  readonly help: string;
  /** The binding's label on the bottom line. Only the most used bindings have one. */
  readonly hint?: string;
  run(app: App, direction: 1 | -1): unknown;
}

const SIDEWAYS_CELLS = 20;
const NEXT_WRAPPING = { selected: 'all', all: 'none', none: 'selected' } as const;

function key(keys: string | [string, string], shown: string, help: string, run: Binding['run'], hint = ''): Binding {
  return { keys: typeof keys === 'string' ? [keys] : keys, shown, help, run, hint };
}

function openText(app: App, kind: TextPage['kind']): void {
  if (app.overlay?.kind === kind) act.back(app);
  else app.overlays.push(new TextPage(kind));
}

const nextTab = (app: App, by: number): void =>
  app.show(TABS[(TABS.indexOf(app.tab) + by + TABS.length) % TABS.length]);

const focusValues = (app: App, way: number): void => app.fields.focusValues(way === 1);
const chartField = (app: App): void => filter.summariseField(app, 'timechart limit=5 count by');
const nextOutcome = (app: App, way: 1 | -1): void => app.buckets.toNextOutcome(way);

function toggleChart({ results }: App): void {
  if (results) results.showsChart = !results.showsChart;
}

const openRow = (app: App): void => (app.results?.showsChart ? toggleChart(app) : filter.drillDown(app, true));

export const COMMON: Readonly<Record<string, readonly Binding[]>> = {
  Everywhere: [
    key('/', '/', 'edit the search', (app) => app.edit()),
    key('u backspace', 'u', 'go back to the search before', (app) => app.undo()),
    key(['shift-tab', 'tab'], 'Tab 1-4', 'the next view, or one of four', nextTab),
    ...TABS.map((tab, i) => key(String(i + 1), '', '', (app) => app.show(tab))),
    key('f', 'f', 'live tail, on and off', act.toggleTail),
    key('r', 'r', 'run the search again', (app) => {
      app.lookAtLogs();
      app.refresh();
    }),
    key('H', 'H', 'hide the histogram, or show it', (app) =>
      Object.assign(app, { showsHistogram: !app.showsHistogram }),
    ),
    key('s', 's', 'save all results to a file', act.askFile),
    key('y', 'y', 'copy the search as a command', act.copy),
    key("'", "'", 'the list of marks', mark.openMarks),
    key('!', '!', 'notes and warnings', (app) => openText(app, 'notes')),
    key('? f1', '?', 'this help', (app) => openText(app, 'help')),
    key('escape', 'Esc', 'close, or stop the search', act.back),
    key('q', 'q', 'close, or quit', (app) => (app.overlay ? act.back(app) : app.device.quit())),
    key('ctrl-l', '', '', (app) => app.device.redraw()),
    key('ctrl-z', '', '', (app) => app.device.suspend()),
  ],
  Moving: [
    key(['up k ctrl-p', 'down j ctrl-n'], '↑ ↓ k j', 'a row', (app, way) => app.focus?.move(way)),
    key(['pageup ctrl-b b', 'pagedown ctrl-f space'], 'b Space', 'a screen; so do PgUp and PgDn', (app, way) =>
      app.focus?.turn(way),
    ),
    key(['ctrl-u', 'ctrl-d'], '^U ^D', 'half a screen', (app, way) => app.focus?.turn(way / 2)),
    key(['g home', 'G end'], 'g G', 'the first, the last', (app, way) => app.focus?.toEnd(way)),
    key(['left h', 'right l'], '← → h l', 'sideways', (app, way) => {
      app.sideways = Math.max(app.sideways + way * SIDEWAYS_CELLS, 0);
      if (way === 1 && app.results?.outline.view === 'events') app.wraps = 'none';
    }),
  ],
  'Time range': [
    key(['- _', '+ ='], '+ -', 'zoom in on the event, and out', (app, way) =>
      filter.zoom(app, way === 1 ? 'in' : 'out'),
    ),
    key(['< ,', '> .'], '< >', 'pan earlier, later', filter.pan),
    key('T', 'T', 'type a range, such as 15m', act.askRange),
    key('0', '0', 'all time', (app) => filter.setRange(app)),
  ],
};

const OPEN = key('enter', 'Enter', 'the detail of the event', act.openDetail, 'detail');
const ERROR = key(['E', 'e'], 'e E', 'the next error, the previous', seek.nextError, 'error');
const FIND = [
  key('F', 'F', 'find a text, with no filtering', seek.askFind, 'find'),
  key(['N', 'n'], 'n N', 'its next match, the previous', seek.nextFound),
];
const AROUND = key('a', 'a', 'all sources at this time', filter.showAround, 'around');
const MARK = [
  key('m', 'm', 'mark the event, or unmark it', mark.toggleMark, 'mark'),
  key('M', 'M', 'write a note on it', mark.askNote),
];
const COLUMN = key('C', 'C', 'the field as a column, or not', filter.toggleColumn, 'column');
const IN_SOURCE = key('c', 'c', 'the event in its file', act.openSource, 'file');
const FOLD = key('z', 'z', 'unfold a trace or long line', act.toggleFold);
const COPY_EVENT = key('Y', 'Y', 'copy the event', act.copyEvent);
const READING = [
  key('Z', 'Z', 'unfold all', (app) => {
    app.unfoldsAll = !app.unfoldsAll;
    app.unfolded.clear();
  }),
  key('w', 'w', 'wrap all lines, none, or this', (app) =>
    Object.assign(app, { wraps: NEXT_WRAPPING[app.wraps], sideways: 0 }),
  ),
  key('J', 'J', 'JSON as it stands, or in short', (app) => Object.assign(app, { showsRawJson: !app.showsRawJson })),
  COPY_EVENT,
];
const VALUE_KEYS = [
  key('i enter', 'i', 'filter for the value', (app) => filter.filterValue(app, true), 'filter'),
  key('x o', 'x', 'filter it out', (app) => filter.filterValue(app, false), 'exclude'),
  key('p', 'p', 'pivot on it in every source', filter.pivot, 'pivot'),
];
const OF_ALL = key('a', 'a', 'of all events, or of the newest', (app) => {
  if (!app.summary || !app.results) return;
  app.summary.coversAll = !app.summary.coversAll;
  void app.summary.show(app.results, true);
});

export const SCOPES: Readonly<Record<KeyScope, { readonly title?: string; readonly bindings: readonly Binding[] }>> = {
  events: {
    title: 'Events',
    bindings: [
      OPEN,
      AROUND,
      ...FIND,
      ERROR,
      key(['O', 'o'], 'o O', 'the next warning, the previous', seek.nextWarning),
      ...MARK,
      key(['{', '}'], '{ }', 'the mark before, the next mark', mark.nextMark),
      key('t', 't', 'go to a time', act.askTime, 'time'),
      key(['[', ']'], '[ ]', 'the bar before, the next bar', act.nextBar),
      key('p', 'p', 'the detail, at its first id', (app) => act.openDetail(app)?.selectId()),
      IN_SOURCE,
      FOLD,
      ...READING,
    ],
  },
  detail: {
    title: 'Detail',
    bindings: [
      ...VALUE_KEYS,
      COLUMN,
      IN_SOURCE,
      AROUND,
      ...MARK,
      key(['left h N', 'right l n'], '← →', 'the event before, after', act.stepDetail, 'event'),
      key(['pageup ctrl-b b', 'pagedown ctrl-f space'], 'b Space', 'scroll its text', ({ overlay }, way) => {
        if (overlay?.kind === 'detail') overlay.text.turn(way);
      }),
      key('y', 'y', 'copy the value', act.copy, 'copy'),
      COPY_EVENT,
    ],
  },
  source: { bindings: [OPEN, AROUND, ...FIND, ERROR, ...MARK, FOLD, ...READING] },
  marks: {
    title: 'Marks',
    bindings: [
      key('enter a', 'Enter', 'all sources at its time', filter.showAround, 'go to it'),
      key('M', 'M', 'edit its note', mark.askNote, 'note'),
      key('m x', 'm', 'unmark it, or mark it again', mark.toggleMark, 'unmark'),
      key('s', 's', 'save a timeline in Markdown', mark.askTimelineFile, 'save as Markdown'),
    ],
  },
  fields: {
    title: 'Fields',
    bindings: [
      key(['left h', 'right l'], '← →', 'the names, the values', focusValues, 'values'),
      key('enter', '', '', (app) =>
        app.fields.isOnValues ? filter.filterValue(app, true) : app.fields.focusValues(true),
      ),
      ...VALUE_KEYS,
      key('t', 't', 'a table of its top values', (app) => filter.summariseField(app, 'top limit=100'), 'top'),
      key('c', 'c', 'a chart of them over time', chartField, 'chart'),
      COLUMN,
      OF_ALL,
    ],
  },
  patterns: {
    title: 'Patterns',
    bindings: [
      key('enter i', 'Enter', 'the events of the pattern', (app) => filter.filterPattern(app, true), 'events'),
      key('x o', 'x', 'hide the pattern', (app) => filter.filterPattern(app, false), 'hide'),
      OF_ALL,
    ],
  },
  table: {
    title: 'Tables and charts',
    bindings: [
      key('enter i', 'Enter', 'the events of the row', openRow, 'drill down'),
      key('x o', 'x', 'hide the row', (app) => filter.drillDown(app, false), 'hide'),
      key('v', 'v', 'as a chart, or as a table', toggleChart, 'chart/table'),
      ...FIND,
    ],
  },
  buckets: {
    title: 'Buckets',
    bindings: [
      key(['left h', 'right l'], '← →', 'select a bucket', (app, way) => app.buckets.cursor.move(way), 'select'),
      key(['N', 'n'], 'n N', 'the next with another outcome', nextOutcome, 'next outcome'),
      key('enter', 'Enter', 'zoom to its time range', filter.zoomToBucket, 'zoom to it'),
    ],
  },
  text: { bindings: [] },
};

export function scopeOf({ overlay, tab, results }: App): KeyScope {
  if (overlay) return overlay.kind === 'help' || overlay.kind === 'notes' ? 'text' : overlay.kind;
  if (tab !== 'results') return tab;
  return (results?.outline.view ?? 'events') === 'events' ? 'events' : 'table';
}
