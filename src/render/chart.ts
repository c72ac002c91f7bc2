/** Bars and time charts, in block characters. */

import { formatCount, printable } from '../base/text.js';
import { timeOf } from '../search/results/result.js';
import { numberOf, type Row } from '../spl/rows/row.js';
import { padded, widthOf } from './cells.js';
import type { Screen, Style } from './screen.js';

export const RISING = ' ▁▂▃▄▅▆▇█';
const WIDENING = ['', ...'▏▎▍▌▋▊▉'];
const COLOURS: readonly Style[] = ['cyan', 'yellow', 'magenta', 'green', 'blue', 'red'];
const CHART_LINES = 12;
const MAX_CELLS_PER_BIN = 4;

export function drawBar(cells: number): string {
  const eighths = cells > 0 ? Math.max(Math.round(cells * 8), 1) : 0;
  return '█'.repeat(eighths >> 3) + WIDENING[eighths & 7];
}

/** Downsamples by taking the highest of every `size` values, so that peaks stay visible. */
export function highestOf(values: readonly number[], size: number): number[] {
  return Array.from({ length: Math.ceil(values.length / size) }, (_, i) =>
    Math.max(...values.slice(i * size, (i + 1) * size)),
  );
}

/** Draws vertical bars, top line first. A value above the floor always shows, however small. */
export function drawBars(values: readonly number[], floor: number, top: number, lines: number): string[] {
  const eighths = values.map((value) =>
    value > floor ? Math.max(Math.round(((value - floor) / (top - floor)) * lines * 8), 1) : 0,
  );
  return Array.from({ length: lines }, (_, line) =>
    eighths.map((height) => RISING[Math.min(Math.max(height - (lines - 1 - line) * 8, 0), 8)]).join(''),
  );
}

/**
 * Draws a small chart for each series, one above another, so that none hides another and colour is not needed. Returns
 * undefined unless the rows are numbers over ascending times. With `pane`, it fills a pane of the UI.
 */
export function drawChart(
  columns: readonly string[],
  rows: readonly Row[],
  screen: Screen,
  pane?: { readonly height: number },
): string[] | undefined {
  const times = rows.map((row) => timeOf(row.get('_time')) ?? Number.NaN);
  const series = seriesOf(columns, rows, times);
  if (!series) return undefined;

  const margin = Math.max(...series.flatMap(({ top, floor }) => [figure(top).length, figure(floor).length]));
  const across = Math.max(screen.width - margin - 2, 10);
  const binsPerCell = Math.ceil(rows.length / across);
  const cellsPerBin = Math.min(Math.max(Math.floor(across / rows.length), 1), MAX_CELLS_PER_BIN);
  const width = pane ? across : Math.ceil(rows.length / binsPerCell) * cellsPerBin;
  const advice = [
    binsPerCell > 1 && `Each bar is the highest of ${binsPerCell} rows.`,
    !pane && 'Add --format table for the figures.',
  ]
    .filter(Boolean)
    .join(' ');
  const lines = pane ? pane.height - series.length - (advice ? 3 : 2) : CHART_LINES;
  const height = Math.max(Math.floor(lines / series.length), pane ? 1 : 2);

  const charts = series.flatMap(({ name, values, top, floor, peakAt }, i) => {
    const highest = highestOf(values, binsPerCell);
    const cells = Array.from({ length: width }, (_, cell) => highest[Math.floor((cell * highest.length) / width)]);
    const peak = top > 0 ? screen.paint('dim', `  peak at ${screen.minute(peakAt)}`) : '';
    return [
      `${' '.repeat(margin + 2)}${screen.paint('bold', printable(name))}${peak}`,
      ...drawBars(cells, floor, top, height).map((bars, line) => {
        const label = line === 0 ? figure(top) : line === height - 1 ? figure(floor) : '';
        const axis = screen.paint('dim', `${padded(label, margin, 'left')} ${label ? '┤' : '│'}`);
        return axis + screen.paint(COLOURS[i % COLOURS.length], bars.trimEnd());
      }),
    ];
  });
  const [first, last] = [screen.minute(times[0]), screen.minute(times[times.length - 1])];
  const footer = [
    `${' '.repeat(margin + 1)}└${'─'.repeat(width)}`,
    `${' '.repeat(margin + 2)}${first} ${padded(last, width - widthOf(first) - 1, 'left')}`,
    ...(advice ? [advice] : []),
  ];
  return [...charts, ...footer.map((line) => screen.paint('dim', line))];
}

interface Series {
  readonly name: string;
  readonly values: readonly number[];
  readonly top: number;
  readonly floor: number;
  readonly peakAt: number;
}

function seriesOf(columns: readonly string[], rows: readonly Row[], times: readonly number[]): Series[] | undefined {
  const names = columns.filter((name) => !name.startsWith('_'));
  const isPlottable = (row: Row): boolean =>
    names.every((name) => !row.has(name) || numberOf(row.get(name)) !== undefined);
  const isRising = times.every((time, i) => time > (times[i - 1] ?? Number.NEGATIVE_INFINITY));
  if (rows.length < 2 || names.length === 0 || !isRising || !rows.every(isPlottable)) return undefined;
  return names.map((name) => {
    const values = rows.map((row) => numberOf(row.get(name)) ?? Number.NEGATIVE_INFINITY);
    const top = Math.max(...values, 0);
    const floor = Math.min(...values.filter(Number.isFinite), 0);
    return { name, values, top, floor, peakAt: times[values.indexOf(top)] };
  });
}

function figure(value: number): string {
  return Math.abs(value) >= 100 ? formatCount(value) : String(Number(value.toPrecision(3)));
}
