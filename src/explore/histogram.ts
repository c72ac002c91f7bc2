/** Events over time by level. The engine counts in fine bins once, and they are merged here for any width. */

import type { FoundRow } from '../search/browse/requests.js';
import type { TimeRange } from '../spl/context.js';
import { numberOf } from '../spl/rows/row.js';
import { MICROS_PER_SECOND } from '../time/calendar.js';
import type { Zone } from '../time/zone.js';
import { timeIn } from './rows.js';
import { floored, roundStep } from './time-range.js';

export const FINE_BINS = 1500;
/** The histogram is padded to this many bars, so that a lone event's bar does not fill the width. */
const MIN_BARS = 24;

export interface Counts {
  error: number;
  warn: number;
  all: number;
}

export interface Bars extends TimeRange {
  readonly step: number;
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
    const first = range.earliest ?? bins[0]?.time;
    const end = range.latest ?? (bins.at(-1)?.time ?? Number.NaN) + span;
    if (!(first < end)) return undefined;
    const step = roundStep(Math.max((end - first) / Math.max(width - 1, 1), span * 0.95), roundStep(span * 0.95));
    const start = floored(first, step, zone);
    const needed = Math.min(Math.ceil((end - start) / step), width);
    const padding = range.earliest === undefined ? Math.max(Math.min(MIN_BARS, width) - needed, 0) >> 1 : 0;
    const earliest = start - padding * step;
    const counts = Array.from({ length: needed + 2 * padding }, noCounts);
    for (const bin of bins) {
      const bar = Math.floor((bin.time + span / 2 - earliest) / step);
      addTo(counts[Math.min(Math.max(bar, 0), counts.length - 1)], bin.counts);
    }
    return { earliest, latest: earliest + counts.length * step, step, counts };
  }

  /** The start of the nearest bar in that direction that has events, among those last drawn. */
  nextBar(time: number, direction: 1 | -1): number | undefined {
    const bars = this.made?.bars;
    if (!bars) return undefined;
    let bar = Math.floor((time - bars.earliest) / bars.step) + direction;
    while (bars.counts[bar]?.all === 0) bar += direction;
    return bars.counts[bar] && bars.earliest + bar * bars.step;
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
