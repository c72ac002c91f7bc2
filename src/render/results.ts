/** Draws rows in the way that suits the command that made them. */

import { cellPlacer } from '../base/sparse-rows.js';
import { timeOf } from '../search/results/result.js';
import type { View } from '../spl/command.js';
import { numberOf, type Row, textOf, type Value } from '../spl/rows/row.js';
import { SPARKLINE_MARK } from '../spl/stats/functions/sparkline.js';
import { strftime } from '../time/strftime.js';
import { padded } from './cells.js';
import { drawBar, drawBars, drawChart, highestOf } from './chart.js';
import type { Screen } from './screen.js';
import { Table } from './table.js';

const MIN_BAR_WIDTH = 8;
const MAX_BAR_WIDTH = 40;
const MAX_SPARKLINE_WIDTH = 40;

export function* drawResults(
  view: View,
  columns: readonly string[],
  rows: readonly Row[],
  screen: Screen,
): Generator<string> {
  const chart = view === 'timechart' ? drawChart(columns, rows, screen) : undefined;
  if (chart) return yield* chart;
  const { heading, draw } = tableWithBars(view, columns, rows, screen);
  yield* heading;
  for (const row of rows) yield* draw([row]);
}

/** Makes a table with a bar beside each row, if the view calls for bars and the screen is wide enough. */
export function tableWithBars(
  view: View,
  columns: readonly string[],
  sample: readonly Row[],
  screen: Screen,
): RowTable {
  const plain = tableFor(columns, sample, screen);
  const { table, heading } = plain;
  const numeric = columns.filter(numericTest(sample));
  const measure = view === 'bars' && numeric.includes('count') ? 'count' : numeric.at(-1);
  const hasBars = view === 'bars' || (view === 'chart' && columns.length === 2);
  const barWidth = Math.min(screen.width - table.width - 2, MAX_BAR_WIDTH);
  if (!hasBars || measure === undefined || barWidth < MIN_BAR_WIDTH) return plain;

  const sizeOf = (row: Row): number => Math.max(numberOf(row.get(measure)) ?? 0, 0);
  const most = Math.max(...sample.map(sizeOf)) || 1;
  const drawRow = (row: Row): string[] => {
    const [first, ...others] = plain.draw([row]);
    const bar = drawBar(Math.min(sizeOf(row) / most, 1) * barWidth);
    return [`${padded(first, table.width)}  ${screen.paint('cyan', bar)}`, ...others];
  };
  return { table, heading, draw: (rows) => rows.flatMap(drawRow) };
}

export interface RowTable {
  readonly table: Table;
  readonly heading: readonly string[];
  draw(rows: readonly Row[]): string[];
}

export function tableFor(columns: readonly string[], sample: readonly Row[], screen: Screen): RowTable {
  const hasFractions = sample.some((row) => (timeOf(row.get('_time')) ?? 0) % 1e6 !== 0);
  const timeFormat = `%Y-%m-%d %H:%M:%S${hasFractions ? '.%3N' : ''}`;
  const cellsOf = cellPlacer(columns, (name, value: Value) => {
    const time = name === '_time' ? timeOf(value) : undefined;
    return time === undefined ? cellText(value) : strftime(timeFormat, time, screen.zone);
  });
  const isNumeric = numericTest(sample);
  const headings = columns.map((title) => ({ title, isNumeric: isNumeric(title) }));
  const table = new Table(headings, sample.map(cellsOf), screen);
  return { table, heading: table.heading, draw: (rows) => rows.flatMap((row) => table.drawRow(cellsOf(row))) };
}

export function cellText(value: Value): string {
  if (typeof value !== 'object' || value[0] !== SPARKLINE_MARK) return textOf(value);
  const heights = value.slice(1).map((text) => numberOf(text) ?? 0);
  const shown = highestOf(heights, Math.ceil(heights.length / MAX_SPARKLINE_WIDTH));
  return drawBars(shown, Math.min(...shown, 0), Math.max(...shown), 1)[0];
}

/** Makes a test of whether a column holds only numbers in these rows. */
export function numericTest(rows: readonly Row[]): (name: string) => boolean {
  const others = new Set(['_time']);
  for (const row of rows) for (const [name, value] of row) if (numberOf(value) === undefined) others.add(name);
  return (name) => !others.has(name);
}
