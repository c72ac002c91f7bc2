/**
 * The bins of time that a chart covers. With no span given, they grow coarser as the rows' times spread, so the rows
 * need not be kept until the range is known.
 *
 * Invariant: every cell lies within one bin of each coarser automatic span. So cells can always be merged into the
 * final bins, and those depend only on the earliest and latest time, whichever thread saw them.
 */

import { LogidxError } from '../../base/errors.js';
import { formatCount } from '../../base/text.js';
import { isoTime } from '../../time/calendar.js';
import type { Zone } from '../../time/zone.js';
import { nominalRange, type TimeRange } from '../environment.js';
import { type Bins, nominalMicros, type Span, TIME_SPAN, timeBins } from './span.js';

export const DEFAULT_BINS = 100;
/** A minute's span over a quarter of a year is within it. */
export const MAX_BINS = 200_000;

const AUTOMATIC_SPANS = ['1s', '5s', '10s', '30s', '1m', '5m', '10m', '30m', '1h', '1d', '1mon', '1y'];

export interface AxisOptions {
  readonly span?: Span;
  readonly bins?: number;
  readonly minspan?: Span;
  /** Microseconds. */
  readonly origin?: number;
}

export class TimeAxis {
  /** Which of the spans is in use. It only grows. */
  level = 0;
  private readonly spans: readonly Span[];
  private readonly scales: readonly Bins[];
  private readonly days: Bins | undefined;
  private earliest = Infinity;
  private latest = -Infinity;
  private cellStart = 0;
  private cellEnd = 0;

  /** It covers the ends of `range` that are not open, and every time that it is shown. */
  constructor(
    private readonly options: AxisOptions,
    zone: Zone,
    range: TimeRange,
  ) {
    this.spans = options.span ? [options.span] : automaticSpans(options.minspan);
    this.scales = this.spans.map((span) => timeBins(span, zone, options.origin));
    // In a zone such as India's, an hour from the epoch straddles midnight.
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

  /** Covers the time, and gives the start of its cell. */
  place(micros: number): number {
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

  /** The number of every bin that is covered, in order. */
  indexes(): number[] {
    if (this.earliest > this.latest) return [];
    this.refuseTooMany();
    const { bins } = this;
    const first = bins.indexOf(this.earliest);
    const all = Array.from({ length: this.binCount() }, (_, i) => first + i);
    // A zone that crosses the date line skips a day.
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

function automaticSpans(minspan: Span | undefined): Span[] {
  const spans = AUTOMATIC_SPANS.map((text) => TIME_SPAN.read(text) as Span);
  if (!minspan) return spans;
  const longEnough = spans.filter((span) => nominalMicros(span) >= nominalMicros(minspan));
  return longEnough.length > 0 ? longEnough : [minspan];
}

function binAround(bins: Bins, micros: number): [start: number, end: number] {
  const index = bins.indexOf(micros);
  return [bins.startOf(index), bins.startOf(index + 1)];
}
