/**
 * Percentiles. A state counts each distinct number until there are too many, and from then on each bin of a DDSketch.
 * Whether that happens depends only on the whole set of numbers, and so not on how it was split.
 */

import type { DDSketch } from '@datadog/sketches-js';
import { requirePackage } from '../../../base/package.js';
import { formatCount } from '../../../base/text.js';
import { numberOf } from '../../rows/row.js';
import { decimalOf, minus, plus, times, toNumber } from '../decimal.js';
import { ENTRY_BYTES, type Reducer, type ReducerContext, type Running, type StatsFunction } from '../reducer.js';
import { firstNotBelow, SortedList } from '../sorted-list.js';

/** The most distinct numbers that one group counts exactly. */
export const MAX_EXACT_NUMBERS = 10_000;
const SKETCH_ACCURACY = 0.001;
/** The significant digits that an estimate is rounded to. More would be noise. */
const ESTIMATE_DIGITS = 6;

interface Histogram {
  counts: Map<number, number>;
  isSketch: boolean;
  least: number;
  greatest: number;
}

/** Computes a percentile of `count` numbers. `at` returns the number at a position in ascending order. */
type Pick = (count: number, at: (position: number) => number) => number | undefined;

let mapping: DDSketch['mapping'] | undefined;

/**
 * The representative value of a number's DDSketch bin. Only the library's bin mapping is used, because its sketches
 * cannot be cloned between threads, and its merge drops negative numbers.
 */
function binned(number: number): number {
  mapping ??= new (requirePackage<{ DDSketch: typeof DDSketch }>('@datadog/sketches-js').DDSketch)({
    relativeAccuracy: SKETCH_ACCURACY,
  }).mapping;
  const size = Math.abs(number);
  if (size <= mapping.minPossible * 2) return 0;
  return Math.sign(number) * mapping.value(mapping.key(Math.min(size, mapping.maxPossible / 2)));
}

function interpolated(percent: number): Pick {
  return (count, at) => {
    const position = times(decimalOf(percent), { digits: BigInt(count - 1), exponent: -2 });
    const below = Math.floor(toNumber(position) as number);
    const [low, high] = [at(below), at(Math.min(below + 1, count - 1))];
    if (low === high) return low;
    const gap = minus(decimalOf(high), decimalOf(low));
    return toNumber(plus(decimalOf(low), times(gap, minus(position, decimalOf(below)))));
  };
}

/** As in Splunk, the mean of two whole middle numbers is rounded up to a whole number. */
const middle: Pick = (count, at) => {
  const median = interpolated(50)(count, at) as number;
  return Number.isInteger(at((count - 1) >> 1)) && Number.isInteger(at(count >> 1)) ? Math.ceil(median) : median;
};

function percentile(context: ReducerContext, pick: Pick, mode: 'exact' | 'nearest' | 'upper'): Reducer<Histogram> {
  const { memory, environment } = context;
  const put = (state: Histogram, number: number, count: number): void => {
    const key = state.isSketch ? binned(number) : number;
    const before = state.counts.get(key);
    state.counts.set(key, (before ?? 0) + count);
    if (before !== undefined) return;
    memory.add(ENTRY_BYTES);
    if (mode !== 'exact' && state.counts.size > MAX_EXACT_NUMBERS) makeSketch(state);
  };
  const makeSketch = (state: Histogram): void => {
    if (state.isSketch) return;
    const { counts } = state;
    memory.add(-ENTRY_BYTES * counts.size);
    state.counts = new Map();
    state.isSketch = true;
    for (const [number, count] of counts) put(state, number, count);
  };
  const widen = (state: Histogram, least: number, greatest: number): void => {
    state.least = Math.min(state.least, least);
    state.greatest = Math.max(state.greatest, greatest);
  };
  return {
    create() {
      memory.add(3 * ENTRY_BYTES);
      return { counts: new Map(), isSketch: false, least: Infinity, greatest: -Infinity };
    },
    add(state, value, _row, _rank, repeats = 1) {
      const number = numberOf(value);
      if (number === undefined) return;
      widen(state, number, number);
      put(state, number, repeats);
    },
    takesRepeats: true,
    merge(state, other) {
      if (other.isSketch) makeSketch(state);
      widen(state, other.least, other.greatest);
      for (const [number, count] of other.counts) put(state, number, count);
    },
    result({ counts, isSketch, least, greatest }) {
      if (counts.size === 0) return undefined;
      const numbers = Float64Array.from(counts.keys()).sort();
      let count = 0;
      const ends = numbers.map((number) => (count += counts.get(number) as number));
      const at = (position: number): number => numbers[firstNotBelow(ends.length, (i) => ends[i] - position - 1)];
      if (!isSketch) return pick(count, at);
      environment.warn(
        `A percentile of more than ${formatCount(MAX_EXACT_NUMBERS)} distinct numbers is an estimate, within ${SKETCH_ACCURACY * 100}%. exactperc gives the exact one.`,
      );
      const estimate = (position: number): number => {
        if (position === 0 || position === count - 1) return position === 0 ? least : greatest;
        const margin = mode === 'upper' ? Math.abs(at(position)) * SKETCH_ACCURACY * 1.1 : 0;
        return Math.max(least, Math.min(greatest, Number((at(position) + margin).toPrecision(ESTIMATE_DIGITS))));
      };
      return pick(count, estimate);
    },
    running: () => runningPercentile(context, pick),
  };
}

function runningPercentile({ memory }: ReducerContext, pick: Pick): Running {
  const sorted = new SortedList<number>((a, b) => a - b);
  return {
    add(value) {
      const number = numberOf(value);
      if (number === undefined) return;
      memory.add(2 * Float64Array.BYTES_PER_ELEMENT);
      sorted.add(number);
    },
    remove(value) {
      const number = numberOf(value);
      if (number === undefined) return;
      memory.add(-2 * Float64Array.BYTES_PER_ELEMENT);
      sorted.remove(number);
    },
    result: () => (sorted.size === 0 ? undefined : pick(sorted.size, (position) => sorted.at(position))),
  };
}

export const PERCENTILE_FUNCTIONS: readonly StatsFunction[] = [
  {
    name: 'median',
    syntax: 'median(FIELD)',
    summary: 'The middle number. Between two whole numbers, it is their mean rounded up.',
    isNumeric: true,
    reducer: (context) => percentile(context, middle, 'nearest'),
  },
  {
    name: 'perc',
    aliases: ['p', 'percentile'],
    syntax: 'percN(FIELD)',
    summary: 'The Nth percentile, interpolated; an estimate if there are very many distinct numbers.',
    takesPercent: true,
    isNumeric: true,
    reducer: (context, percent) => percentile(context, interpolated(percent), 'nearest'),
  },
  {
    name: 'exactperc',
    syntax: 'exactpercN(FIELD)',
    summary: 'The Nth percentile, never estimated.',
    takesPercent: true,
    isNumeric: true,
    reducer: (context, percent) => percentile(context, interpolated(percent), 'exact'),
  },
  {
    name: 'upperperc',
    syntax: 'upperpercN(FIELD)',
    summary: 'As percN, but an estimate is never below the true percentile.',
    takesPercent: true,
    isNumeric: true,
    reducer: (context, percent) => percentile(context, interpolated(percent), 'upper'),
  },
];
