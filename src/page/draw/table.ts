/** Draws statistics: a table that can be sorted, with bars or a chart where they suit. */

import { compareText } from '../../base/text.js';
import { namesIn, rowOf, timeIn, valueIn } from '../../explore/rows.js';
import { cellText, numericTest } from '../../render/results.js';
import type { FoundRow } from '../../search/browse/requests.js';
import type { View } from '../../spl/command.js';
import { numberOf, textOf, type Value } from '../../spl/rows/row.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import { strftime } from '../../time/strftime.js';
import type { Zone } from '../../time/zone.js';
import { drawTimechart } from './charts.js';
import { button, h, inBatches, isSelecting, withArrowKeys } from './dom.js';
import type { Plot } from './plot.js';

export interface Statistics {
  readonly view: View;
  readonly columns: readonly string[] | undefined;
  readonly rows: readonly FoundRow[];
  readonly zone: Zone;
  /** Whether these are all the rows. Sorting only some would put the wrong ones on top. */
  readonly isWhole: boolean;
  /** How many rows to show at first. */
  readonly batch: number;
  /** What a click on the row does, if anything. */
  actionOf?(row: FoundRow): (() => void) | undefined;
  /** The end of the bin that starts at a row's time. */
  endOf?(start: number): number;
  readonly onZoom?: Plot['onZoom'];
}

export function drawStatistics(statistics: Statistics): HTMLElement {
  const { view, rows, zone, endOf, onZoom, columns = namesIn(rows) } = statistics;
  return h(
    'div',
    {},
    view === 'timechart' && drawTimechart(columns, rows, zone, endOf, onZoom),
    drawTable(statistics, columns),
  );
}

function drawTable(
  { view, rows, zone, isWhole, batch, actionOf }: Statistics,
  columns: readonly string[],
): HTMLElement {
  const isNumeric = numericTest(rows.map(rowOf));
  const measures = measuresOf(view, columns, columns.filter(isNumeric));
  const sizeOf = (value: Value | undefined): number => Math.max(numberOf(value) ?? 0, 0);
  const most = rows.reduce((top, row) => Math.max(top, ...measures.map((name) => sizeOf(valueIn(row, name)))), 0);
  const timeFormat = rows.some((row) => (timeIn(row) ?? 0) % MICROS_PER_SECOND !== 0) ? '%F %T.%3N' : '%F %T';
  const classOf = (name: string): string | undefined =>
    measures.includes(name) ? 'number measure' : isNumeric(name) ? 'number' : name === '_time' ? 'time' : undefined;

  const drawRow = (row: FoundRow): HTMLElement => {
    const values = rowOf(row);
    const onRow = actionOf?.(row);
    const cells = columns.map((name, i) => {
      const [value, time] = [values.get(name), name === '_time' ? timeIn(row) : undefined];
      const text = time === undefined ? cellText(value ?? '') : strftime(timeFormat, time, zone);
      const content =
        i === 0 && onRow
          ? h('button', { type: 'button', class: 'link', title: 'Show these events' }, text || '(empty)')
          : text;
      return h(
        'td',
        { class: classOf(name) },
        measures.includes(name) ? withBar(text, sizeOf(value) / (most || 1)) : content,
      );
    });
    const line = h('tr', { class: onRow && 'drills' }, cells);
    if (onRow) line.addEventListener('click', ({ detail }) => (detail > 0 && isSelecting()) || onRow());
    return line;
  };

  const body = h('tbody');
  let more = inBatches(body, rows, drawRow, batch);
  const headings = columns.map((name) => {
    const heading = h('th', { scope: 'col', class: classOf(name) });
    const sort = (): void => {
      const current = heading.getAttribute('aria-sort');
      const descends = current ? current === 'ascending' : isNumeric(name);
      for (const other of headings) other.removeAttribute('aria-sort');
      heading.setAttribute('aria-sort', descends ? 'descending' : 'ascending');
      body.replaceChildren();
      const old = more;
      more = inBatches(body, sorted(rows, name, descends), drawRow, batch);
      old.replaceWith(more);
    };
    heading.append(
      isWhole && rows.length > 1 ? button(name, sort, { class: 'link', title: 'Sort' }) : h('span', {}, name),
    );
    return heading;
  });
  const table = h(
    'table',
    { class: measures.length > 0 ? 'data wide' : 'data' },
    h('thead', {}, h('tr', {}, headings)),
    withArrowKeys(body, 'button'),
  );
  // The bars start after the longest figure, so that they line up.
  const figures = rows.flatMap((row) => measures.map((name) => textOf(valueIn(row, name) ?? '').length));
  table.style.setProperty('--figures', `${figures.reduce((a, b) => Math.max(a, b), 1)}ch`);
  return h(
    'div',
    {},
    h('div', { class: 'scrolls' }, table),
    rows.some(({ isCut }) => isCut) &&
      h('p', { class: 'dim' }, 'Very long rows are shortened. "logidx search" gives them whole.'),
    more,
  );
}

/** The columns that get bars, all on one scale. The first names the row, and so never does. */
function measuresOf(view: View, columns: readonly string[], numeric: readonly string[]): readonly string[] {
  const figures = numeric.filter((name) => name !== columns[0]);
  if (view === 'timechart') return [];
  if (figures.includes('count')) return ['count'];
  return view === 'chart' || columns.length === 2 ? figures : view === 'bars' ? figures.slice(-1) : [];
}

export function withBar(text: string, share: number): HTMLElement {
  const bar = h('i');
  bar.style.width = share > 0 ? `max(${share * 100}%, 1px)` : '0';
  return h('span', { class: 'barred' }, h('span', {}, text), h('span', { class: 'track' }, bar));
}

/** Numbers come before texts, and rows that lack the field come last. */
function sorted(rows: readonly FoundRow[], name: string, descends: boolean): FoundRow[] {
  const keyed = rows.map((row) => {
    const value = valueIn(row, name);
    const number = numberOf(value);
    return { row, number, text: textOf(value ?? ''), rank: value === undefined ? 2 : number === undefined ? 1 : 0 };
  });
  keyed.sort(
    (a, b) =>
      a.rank - b.rank || (descends ? -1 : 1) * ((a.number ?? 0) - (b.number ?? 0) || compareText(a.text, b.text)),
  );
  return keyed.map(({ row }) => row);
}
