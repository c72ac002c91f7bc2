/** A chart over time, drawn by uPlot. Its axis is labelled here, since uPlot knows no zone such as +05:30. */

import uPlot from 'uplot';
import { formatCount } from '../../base/text.js';
import { floored, roundStep } from '../../explore/time-range.js';
import type { TimeRange } from '../../spl/context.js';
import { MICROS_PER_DAY, MICROS_PER_SECOND } from '../../time/calendar.js';
import { strftime } from '../../time/strftime.js';
import type { Zone } from '../../time/zone.js';
import { addBrush } from './brush.js';
import { fill, h } from './dom.js';
import { rangeText } from './times.js';

export interface Series {
  readonly name: string;
  /** The name of a colour in the style sheet. */
  readonly colour: string;
  readonly values: readonly (number | null)[];
}

export interface Plot {
  readonly label: string;
  /** Bars are stacked, with the first series at the foot. */
  readonly kind: 'bars' | 'lines';
  readonly bins: readonly TimeRange[];
  readonly series: readonly Series[];
  readonly zone: Zone;
  readonly height: number;
  /** What the legend says while no bin is pointed at. */
  readonly caption: string;
  onZoom?(range: TimeRange): void;
}

const LABEL_PIXELS = 100;
const FONT = '12px system-ui, sans-serif';
const DARK = '(prefers-color-scheme: dark)';

const colourOf = (name: string) => (): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

export function drawPlot(plot: Plot): HTMLElement {
  const { bins, series, zone, height, onZoom } = plot;
  const keys = `Arrow keys pick a time${onZoom ? ', Shift widens it, and Enter zooms in' : ''}.`;
  const area = h('div', { class: 'plot', tabindex: '0', role: 'application', 'aria-label': `${plot.label}. ${keys}` });
  const legend = h('figcaption', { 'aria-live': 'polite' });
  const describe = (first?: number, last = first): void => {
    const range =
      first === undefined || last === undefined
        ? undefined
        : { earliest: bins[first].earliest, latest: bins[last].latest };
    const entries = series.map(({ name, colour, values }) => {
      const swatch = h('i', { class: 'swatch' });
      swatch.style.background = `var(--${colour})`;
      const picked = values.slice(first, last === undefined ? undefined : last + 1);
      // Counts can be added up, but a line may be of averages.
      const value =
        plot.kind === 'bars'
          ? picked.reduce((sum: number, one) => sum + (one ?? 0), 0)
          : range && first === last
            ? picked[0]
            : null;
      return h('span', {}, swatch, name, value !== null && value !== undefined && h('b', {}, figure(value)));
    });
    fill(legend, entries, h('span', { class: 'dim when' }, range ? rangeText(range, zone) : plot.caption));
  };
  describe();
  area.style.height = `${height}px`;
  whileShown(area, (width) => {
    const chart = new uPlot(optionsOf(plot, width), dataOf(plot), area);
    addBrush(chart, area, { bins, describe, onZoom });
    return chart;
  });
  return h('figure', {}, area, legend);
}

/** Makes the chart once its element has a width, fits it to that and to the theme, and ends it with the element. */
function whileShown(area: HTMLElement, make: (width: number) => uPlot): void {
  let chart: uPlot | undefined;
  const theme = matchMedia(DARK);
  const repaint = (): void => chart?.redraw(false);
  const observer = new ResizeObserver(() => {
    const width = area.clientWidth;
    if (!area.isConnected && chart) {
      observer.disconnect();
      theme.removeEventListener('change', repaint);
      chart.destroy();
    } else if (width > 0 && chart) {
      chart.setSize({ width, height: chart.height });
    } else if (width > 0) {
      chart = make(width);
      theme.addEventListener('change', repaint);
    }
  });
  observer.observe(area);
}

/** A stack is drawn as running totals, the tallest first, so that each covers the foot of the one before. */
function dataOf({ bins, series, kind }: Plot): uPlot.AlignedData {
  const middles = bins.map(({ earliest, latest }) => (earliest + latest) / 2 / MICROS_PER_SECOND);
  if (kind === 'lines') return [middles, ...series.map(({ values }) => [...values])];
  const totals = series.map((_, top) =>
    bins.map((_bin, i) => series.slice(0, top + 1).reduce((sum, { values }) => sum + (values[i] ?? 0), 0)),
  );
  return [middles, ...totals.reverse()];
}

function optionsOf({ bins, series, kind, zone, height }: Plot, width: number): uPlot.Options {
  const [earliest, latest] = [bins[0].earliest, bins[bins.length - 1].latest];
  const axis = { stroke: colourOf('dim'), font: FONT, ticks: { show: false } };
  const grid = { stroke: colourOf('line'), width: 1 };
  const bars = uPlot.paths.bars?.({ size: [1, Number.POSITIVE_INFINITY, 1], gap: 2 });
  const drawn = kind === 'bars' ? series.toReversed() : series;
  const isWhole = series.every(({ values }) => values.every((value) => value === null || Number.isInteger(value)));
  const stepOf = (chart: uPlot): number => roundStep(((latest - earliest) * LABEL_PIXELS) / chart.width);
  return {
    width,
    height,
    padding: [8, 20, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: [earliest / MICROS_PER_SECOND, latest / MICROS_PER_SECOND] },
      y: { range: (_chart, least, most) => [Math.min(least ?? 0, 0), most > 0 ? most * 1.05 : 1] },
    },
    axes: [
      {
        ...axis,
        size: 26,
        grid: { ...grid, show: kind === 'lines' },
        ticks: { ...grid, size: 4 },
        gap: 4,
        splits: (chart) => ticksIn({ earliest, latest }, stepOf(chart), zone).map((time) => time / MICROS_PER_SECOND),
        values: (chart, ticks) =>
          tickLabels(
            ticks.map((tick) => tick * MICROS_PER_SECOND),
            stepOf(chart),
            zone,
          ),
      },
      {
        ...axis,
        grid,
        size: 48,
        space: 28,
        values: (_chart, ticks) =>
          ticks.map((tick) => (isWhole && !Number.isInteger(tick) ? '' : AXIS_NUMBERS.format(tick))),
      },
    ],
    series: [
      {},
      ...drawn.map(
        ({ colour }): uPlot.Series =>
          kind === 'bars'
            ? { paths: bars, fill: colourOf(colour), width: 0, points: { show: false } }
            : {
                stroke: colourOf(colour),
                width: 1.75,
                points: { filter: lonePoints, fill: colourOf(colour), size: 5 },
              },
      ),
    ],
  };
}

/** A value between two gaps has no line to show it, so it gets a dot even where the others have none. */
function lonePoints(chart: uPlot, series: number, showsAll: boolean): number[] | null {
  const values = Array.from<number | null | undefined>(chart.data[series]);
  const has = (i: number): boolean => typeof values[i] === 'number';
  return showsAll ? null : [...values.keys()].filter((i) => has(i) && !has(i - 1) && !has(i + 1));
}

function ticksIn({ earliest, latest }: TimeRange, step: number, zone: Zone): number[] {
  const ticks = new Set<number>();
  // Half steps miss no month and no short day.
  for (let near = earliest; near < latest + step; near += step / 2) ticks.add(floored(near, step, zone));
  return [...ticks].filter((time) => time >= earliest && time <= latest);
}

function tickLabels(ticks: readonly number[], step: number, zone: Zone): string[] {
  const date = step > 365 * MICROS_PER_DAY ? '%Y' : step > 30 * MICROS_PER_DAY ? '%b %Y' : '%b %-d';
  const days = ticks.map((time) => strftime(date, time, zone));
  if (step >= MICROS_PER_DAY) return days;
  const clock = step < 60 * MICROS_PER_SECOND ? '%T' : '%H:%M';
  return ticks.map((time, i) => `${days[i] === days[i - 1] ? '' : `${days[i]} `}${strftime(clock, time, zone)}`);
}

const AXIS_NUMBERS = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

function figure(value: number): string {
  return Math.abs(value) >= 1000 ? formatCount(value) : String(Number(value.toPrecision(4)));
}
