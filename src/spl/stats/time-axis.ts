/**
 * The time bins of a chart. If no span is given, the bins get coarser as the rows' times spread, so that the rows need
 * not be kept until their range is known. Rows are aggregated in cells, which are bins cut at midnight.
 *
 * Invariant: every cell lies within one bin of each coarser automatic span. So cells can always be merged into the
 * final bins, and those depend only on the earliest and latest time, whichever thread saw them.
 */

import { LogidxError } from '../../base/errors.js';
import { formatCount } from '../../base/text.js';
import { isoTime } from '../../time/calendar.js';
import type { Zone } from '../../time/zone.js';
import { nominalRange, type TimeRange } from '../context.js';
import { type Bins, nominalMicros, type Span, TIME_SPAN, timeBins } from './span.js';

export const DEFAULT_BINS = 100;
/** Enough for one-minute bins over a quarter of a year. */
export const MAX_BINS = 200_000;

const AUTOMATIC_SPANS = ['1s', '5s', '10s', '30s', '1m', '5m', '10m', '30m', '1h', '1d', '1mon', '1y'];

export interface AxisOptions {
  readonly span?: Span;
  readonly bins?: number;
  readonly minspan?: Span;
  /** The time that fixed-length bins are aligned to, in microseconds. */
  readonly origin?: number;
}

export class TimeAxis {
  /** The index of the span in use. It only increases. */
  level = 0;
  private readonly spans: readonly Span[];
  private readonly scales: readonly Bins[];
  private readonly days: Bins | undefined;
  private earliest = Infinity;
  private latest = -Infinity;
  private cellStart = 0;
  private cellEnd = 0;

  /** The axis starts out covering the finite ends of `range`, and grows to cover every time that it is given. */
  constructor(
    private readonly options: AxisOptions,
    zone: Zone,
    range: TimeRange,
  ) {
    this.spans = options.span ? [options.span] : automaticSpans(options.minspan);
    this.scales = this.spans.map((span) => timeBins(span, zone, options.origin));
    // Cells are also cut at midnight, because in a zone such as India's an hour's bin can span two days.
    this.days = options.span ? undefined : timeBins(TIME_SPAN.read('1d') as Span, zone);
    const { earliest, latest } = nominalRange(range);
    for (const end of [earliest, latest - 1]) if (Number.isFinite(end)) this.cover(end);
  }

  get span(): Span {
    return this.spans[this.level];
  }

  get bins(): Bins {
    return this.scales[this.level];
  }

  cover(micros: number): void {
    if (micros >= this.earliest && micros <= this.latest) return;
    this.earliest = Math.min(this.earliest, micros);
    this.latest = Math.max(this.latest, micros);
    const most = this.options.bins ?? DEFAULT_BINS;
    while (this.level < this.scales.length - 1 && this.binCount() > most) this.coarsen(this.level + 1);
  }

  coarsen(level: number): void {
    if (level <= this.level) return;
    this.level = level;
    this.cellEnd = this.cellStart;
  }

  /** Extends the axis to cover a time, and returns the start of that time's cell. */
  cellStartOf(micros: number): number {
    if (micros >= this.cellStart && micros < this.cellEnd) return this.cellStart;
    this.cover(micros);
    [this.cellStart, this.cellEnd] = this.cellAround(micros);
    return this.cellStart;
  }

  cellAround(micros: number): [start: number, end: number] {
    const [start, end] = binAround(this.bins, micros);
    if (!this.days || this.span.unit?.scale !== 'micros') return [start, end];
    const [dayStart, dayEnd] = binAround(this.days, micros);
    return [Math.max(start, dayStart), Math.min(end, dayEnd)];
  }

  /** The index of every bin that the axis covers, in order. */
  indexes(): number[] {
    if (this.earliest > this.latest) return [];
    this.refuseTooMany();
    const { bins } = this;
    const first = bins.indexOf(this.earliest);
    const all = Array.from({ length: this.binCount() }, (_, i) => first + i);
    // Drops empty bins, which occur where a zone skipped a day by crossing the date line.
    return all.filter((index) => bins.startOf(index) < bins.startOf(index + 1));
  }

  refuseTooMany(): void {
    if (this.earliest > this.latest || this.binCount() <= MAX_BINS) return;
    throw new LogidxError('LIMIT_EXCEEDED', {
      message: `A span of ${this.span.text} from ${isoTime(this.earliest)} to ${isoTime(this.latest)} makes more than ${formatCount(MAX_BINS)} bins.`,
      remedy: 'Give a longer span or none, or narrow the time range with earliest= and latest=.',
    });
  }

  private binCount(): number {
    return this.bins.indexOf(this.latest) - this.bins.indexOf(this.earliest) + 1;
  }
}

export function automaticSpans(minspan?: Span): Span[] {
  const spans = AUTOMATIC_SPANS.map((text) => TIME_SPAN.read(text) as Span);
  if (!minspan) return spans;
  const longEnough = spans.filter((span) => nominalMicros(span) >= nominalMicros(minspan));
  return longEnough.length > 0 ? longEnough : [minspan];
}

function binAround(bins: Bins, micros: number): [start: number, end: number] {
  const index = bins.indexOf(micros);
  return [bins.startOf(index), bins.startOf(index + 1)];
}
