/** Events over time by level. The engine counts in fine bins once, and they are merged here for any width. */

import type { FoundRow } from '../search/browse/requests.js';
import type { TimeRange } from '../spl/context.js';
import { numberOf } from '../spl/rows/row.js';
import { MICROS_PER_DAY, MICROS_PER_SECOND } from '../time/calendar.js';
import type { Zone } from '../time/zone.js';
import { timeIn } from './rows.js';
import { floored, roundStep } from './time-range.js';

export const FINE_BINS = 1500;
/** The histogram is padded to this many bars, so that a lone event's bar does not fill the width. */
const MIN_BARS = 24;
const HALF_MONTH = 15 * MICROS_PER_DAY;

export interface Counts {
  error: number;
  warn: number;
  all: number;
}

export interface Bars extends TimeRange {
  /** A bar's nominal length. Days and months follow the calendar, so only `edges` says what a bar covers. */
  readonly step: number;
  /** The start of each bar, and then the end of the last. */
  readonly edges: readonly number[];
  readonly counts: readonly Counts[];
}

const noCounts = (): Counts => ({ error: 0, warn: 0, all: 0 });

export class Histogram {
  readonly total = noCounts();
  private readonly bins: { readonly time: number; readonly counts: Counts }[];
  private made: { readonly width: number; readonly bars: Bars | undefined } | undefined;

  /** `rows` is the output of a `timechart`. An end that the range leaves open is fitted to the events. */
  constructor(
    rows: readonly FoundRow[],
    private readonly range: Partial<TimeRange>,
    private readonly zone: Zone,
  ) {
    this.bins = rows.map((row) => {
      const counts = noCounts();
      for (const [name, value] of row.fields) {
        const count = name.startsWith('_') ? 0 : (numberOf(value) ?? 0);
        if (name === 'error' || name === 'fatal') counts.error += count;
        if (name === 'warn') counts.warn += count;
        counts.all += count;
      }
      addTo(this.total, counts);
      return { time: timeIn(row) ?? 0, counts };
    });
  }

  /** Merges the bins into at most `width` bars. Returns undefined if there is no time range to show. */
  bars(width: number): Bars | undefined {
    if (this.made?.width !== width) this.made = { width, bars: this.merged(width) };
    return this.made.bars;
  }

  private merged(width: number): Bars | undefined {
    const { bins, range, zone } = this;
    // Daylight saving time makes one day short, so the bin's span is the larger of two gaps.
    const gaps = bins.slice(1, 3).map(({ time }, i) => time - bins[i].time);
    const span = Math.max(...gaps, MICROS_PER_SECOND);
    const last = bins.at(-1)?.time ?? Number.NaN;
    // A query that rewrites `_time` can have bins outside its range.
    const first = range.earliest === undefined || bins[1]?.time <= range.earliest ? bins[0]?.time : range.earliest;
    const end = range.latest === undefined || last >= range.latest ? last + 1 : range.latest;
    if (!(first < end)) return undefined;
    const unit = roundStep(span * 0.95);
    // Bins shorter than a day ignore the zone, so a round time can fall inside one. A bar must hold whole bins.
    const origin = bins[0]?.time ?? 0;
    const onBin = (time: number): number =>
      unit < MICROS_PER_DAY ? origin + Math.floor((time - origin) / span) * span : time;
    let step = roundStep(Math.max((end - first) / Math.max(width - 1, 1), span * 0.95), unit);
    const next = (edge: number): number => floored(edge + step + Math.min(step / 2, HALF_MONTH), step, zone);
    const covering = (): number[] => {
      const round = [floored(first, step, zone)];
      while (onBin(round[round.length - 1]) < end) round.push(next(round[round.length - 1]));
      return round;
    };
    let round = covering();
    // Short months and days can make a bar too many.
    if (round.length - 1 > width) {
      step = roundStep(step + 1, unit);
      round = covering();
    }
    const padding = range.earliest === undefined ? Math.max(Math.min(MIN_BARS, width) - round.length + 1, 0) >> 1 : 0;
    for (let i = 0; i < padding; i++) {
      round.unshift(floored(round[0] - step + Math.min(step / 2, HALF_MONTH), step, zone));
      round.push(next(round[round.length - 1]));
    }
    const edges = [...new Set(round.map(onBin))];
    const counts = edges.slice(1).map(noCounts);
    let bar = 0;
    for (const bin of bins) {
      while (bar < counts.length - 1 && bin.time >= edges[bar + 1]) bar++;
      addTo(counts[bar], bin.counts);
    }
    return { earliest: edges[0], latest: edges[counts.length], step, edges, counts };
  }

  /** The start of the nearest bar in that direction that has events, among those last drawn. */
  nextBar(time: number, direction: 1 | -1): number | undefined {
    const bars = this.made?.bars;
    if (!bars) return undefined;
    let bar = bars.edges.findLastIndex((edge) => edge <= time) + direction;
    while (bars.counts[bar]?.all === 0) bar += direction;
    return bars.counts[bar] && bars.edges[bar];
  }

  get shownRange(): TimeRange | undefined {
    return this.made?.bars;
  }
}

function addTo(sum: Counts, { error, warn, all }: Counts): void {
  sum.error += error;
  sum.warn += warn;
  sum.all += all;
}
