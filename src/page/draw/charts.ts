/** The histogram of a search's events, and the chart of a `timechart`. */

import { FINE_BINS, Histogram } from '../../explore/histogram.js';
import { textIn, timeIn, valueIn } from '../../explore/rows.js';
import { stepText } from '../../explore/time-range.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { ALL_TIME, type TimeRange } from '../../spl/context.js';
import { numberOf } from '../../spl/rows/row.js';
import { TimeAxis } from '../../spl/stats/time-axis.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import type { Zone } from '../../time/zone.js';
import { drawPlot, type Plot, type Series } from './plot.js';

const [MIN_BARS, MAX_BARS] = [40, 180];
const BAR_PIXELS = 7;
const SERIES_COLOURS = 10;

const hint = (onZoom: Plot['onZoom']): string => (onZoom ? ' Drag to zoom.' : '');

export function drawHistogram(histogram: Histogram, zone: Zone, onZoom?: Plot['onZoom']): HTMLElement | undefined {
  const bars = histogram.bars(Math.min(Math.max(Math.floor(innerWidth / BAR_PIXELS), MIN_BARS), MAX_BARS));
  if (!bars || histogram.total.all === 0) return undefined;
  const { edges, step, counts } = bars;
  const series: Series[] = [
    { name: 'errors', colour: 'error', values: counts.map(({ error }) => error) },
    { name: 'warnings', colour: 'warn', values: counts.map(({ warn }) => warn) },
    { name: 'others', colour: 'other', values: counts.map(({ all, error, warn }) => all - error - warn) },
  ];
  return drawPlot({
    label: 'Histogram of the events',
    kind: 'bars',
    bins: counts.map((_, i) => ({ earliest: edges[i], latest: edges[i + 1] })),
    series: series.filter(({ values }) => values.some(Boolean)),
    zone,
    height: 130,
    caption: `Each bar is ${stepText(step)}.${hint(onZoom)}`,
    onZoom,
  });
}

/** Counts events that are at hand, in the bins that the engine would give. */
export function histogramOf(events: readonly FoundRow[], range: Partial<TimeRange>, zone: Zone): Histogram {
  const timed = events.flatMap((row) => {
    const time = timeIn(row);
    return time === undefined ? [] : [{ time, level: textIn(row, '_level') }];
  });
  const axis = new TimeAxis({ bins: FINE_BINS }, zone, ALL_TIME);
  for (const { time } of timed) axis.cover(time);
  const bins = new Map(axis.indexes().map((index) => [index, new Map<string, number>()]));
  for (const { time, level } of timed) {
    const bin = bins.get(axis.bins.indexOf(time));
    bin?.set(level, (bin.get(level) ?? 0) + 1);
  }
  const rows = Array.from(
    bins,
    ([index, bin]): FoundRow => ({
      place: [index],
      fields: [['_time', axis.bins.startOf(index) / MICROS_PER_SECOND], ...bin],
    }),
  );
  return new Histogram(rows, range, zone);
}

/** Returns undefined unless the rows are numbers over ascending times. Without `endOf`, each row is a moment. */
export function drawTimechart(
  columns: readonly string[],
  rows: readonly FoundRow[],
  zone: Zone,
  endOf?: (start: number) => number,
  onZoom?: Plot['onZoom'],
): HTMLElement | undefined {
  const times = rows.map((row) => timeIn(row) ?? Number.NaN);
  const names = columns.filter((name) => !name.startsWith('_'));
  const isRising = times.every((time, i) => time > (times[i - 1] ?? Number.NEGATIVE_INFINITY));
  const isPlottable = ({ fields }: FoundRow): boolean =>
    fields.every(([name, value]) => name.startsWith('_') || numberOf(value) !== undefined);
  if (rows.length < 2 || names.length === 0 || !isRising || !rows.every(isPlottable)) return undefined;
  const bins = times.map((earliest) => ({ earliest, latest: endOf?.(earliest) ?? earliest }));
  return drawPlot({
    label: 'Chart of the table below',
    kind: 'lines',
    bins,
    series: names.map((name, i) => ({
      name,
      colour: `series-${i % SERIES_COLOURS}`,
      values: rows.map((row) => numberOf(valueIn(row, name)) ?? null),
    })),
    zone,
    height: 280,
    caption: hint(onZoom).trim(),
    onZoom,
  });
}
