/** The histogram of a search's events, and the chart of a `timechart`. */

import { FINE_BINS, Histogram } from '../../explore/histogram.js';
import { textIn, timeIn, valueIn } from '../../explore/rows.js';
import { floored, roundStep, stepText } from '../../explore/time-range.js';
import type { FoundRow } from '../../search/browse/requests.js';
import type { TimeRange } from '../../spl/context.js';
import { numberOf } from '../../spl/rows/row.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import type { Zone } from '../../time/zone.js';
import { binEnds } from '../state/bins.js';
import { drawPlot, type Plot, type Series } from './plot.js';

const [MIN_BARS, MAX_BARS] = [40, 180];
const BAR_PIXELS = 7;
const SERIES_COLOURS = 10;

const hint = (onZoom: Plot['onZoom']): string => (onZoom ? ' Drag to zoom.' : '');

export function drawHistogram(histogram: Histogram, zone: Zone, onZoom?: Plot['onZoom']): HTMLElement | undefined {
  const bars = histogram.bars(Math.min(Math.max(Math.floor(innerWidth / BAR_PIXELS), MIN_BARS), MAX_BARS));
  if (!bars || histogram.total.all === 0) return undefined;
  const { earliest, step, counts } = bars;
  const series: Series[] = [
    { name: 'errors', colour: 'error', values: counts.map(({ error }) => error) },
    { name: 'warnings', colour: 'warn', values: counts.map(({ warn }) => warn) },
    { name: 'others', colour: 'other', values: counts.map(({ all, error, warn }) => all - error - warn) },
  ];
  return drawPlot({
    label: 'Histogram of the events',
    kind: 'bars',
    bins: counts.map((_, i) => ({ earliest: earliest + i * step, latest: earliest + (i + 1) * step })),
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
  timed.sort((a, b) => a.time - b.time);
  if (timed.length === 0) return new Histogram([], range, zone);
  const [first, last] = [timed[0].time, timed[timed.length - 1].time];
  const step = roundStep((last - first) / FINE_BINS);
  const start = floored(first, step, zone);
  const bins = Array.from({ length: Math.floor((last - start) / step) + 1 }, () => new Map<string, number>());
  for (const { time, level } of timed) {
    const bin = bins[Math.floor((time - start) / step)];
    bin.set(level, (bin.get(level) ?? 0) + 1);
  }
  const rows = bins.map(
    (bin, i): FoundRow => ({ place: [i], fields: [['_time', (start + i * step) / MICROS_PER_SECOND], ...bin] }),
  );
  return new Histogram(rows, range, zone);
}

/** Returns undefined unless the rows are numbers over ascending times. */
export function drawTimechart(
  columns: readonly string[],
  rows: readonly FoundRow[],
  zone: Zone,
  onZoom?: Plot['onZoom'],
): HTMLElement | undefined {
  const times = rows.map((row) => timeIn(row) ?? Number.NaN);
  const names = columns.filter((name) => !name.startsWith('_'));
  const isRising = times.every((time, i) => time > (times[i - 1] ?? Number.NEGATIVE_INFINITY));
  const isPlottable = ({ fields }: FoundRow): boolean =>
    fields.every(([name, value]) => name.startsWith('_') || numberOf(value) !== undefined);
  if (rows.length < 2 || names.length === 0 || !isRising || !rows.every(isPlottable)) return undefined;
  const ends = binEnds(times);
  const bins = times.map((earliest) => ({ earliest, latest: ends.get(earliest) ?? earliest }));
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
