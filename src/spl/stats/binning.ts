/** Puts the values of a field into bins, for bin and chart. */

import { MICROS_PER_SECOND } from '../../time/calendar.js';
import type { Environment } from '../command.js';
import { ALL_TIME, nominalRange } from '../context.js';
import { type Arguments, NUMBER, type Options, type OptionType, TEXT } from '../parse/arguments.js';
import { numberOf, type Row, type Value } from '../rows/row.js';
import { decimalOf } from './decimal.js';
import type { Single } from './reducer.js';
import { type Bins, isTimeSpan, microsOf, SPAN, TIME_SPAN, timeBins } from './span.js';
import { type AxisOptions, DEFAULT_BINS, MAX_BINS, TimeAxis } from './time-axis.js';

const BIN_COUNT: OptionType<number> = {
  expected: `a whole number from 1 to ${MAX_BINS}`,
  read: (text) => (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_BINS ? Number(text) : undefined),
};

export const BIN_OPTIONS = { span: SPAN, minspan: SPAN, bins: BIN_COUNT, start: NUMBER, end: NUMBER, aligntime: TEXT };
export type BinOptions = Options<typeof BIN_OPTIONS>;

/** Matches a label such as `10-20`, which `bin` makes from a number. */
export const RANGE = /^(-?\d+(?:\.\d+)?)-(-?\d+(?:\.\d+)?)$/;

export interface Binner {
  /** The index of a value's bin. Undefined if the value cannot be binned, such as text. */
  indexOf(value: Value): number | undefined;
  /** A bin's label: its start for a time, and a range such as `10-20` for a number. */
  labelOf(index: number): Single;
}

export function checkBinOptions(args: Arguments, field: string, { span, minspan, aligntime }: BinOptions): void {
  const unfit = [span, minspan].find((it) => it && field === '_time' && !isTimeSpan(it));
  if (unfit) args.fail(`A span of _time must be ${TIME_SPAN.expected}, not "${unfit.text}".`);
  if (aligntime === undefined || aligntime === 'earliest' || aligntime === 'latest') return;
  if (args.context.parseTime(aligntime) === undefined)
    args.fail(`aligntime must be earliest, latest or a time such as @d+3h, not "${aligntime}".`);
}

export function axisOptions({ span, minspan, bins, aligntime }: BinOptions, environment: Environment): AxisOptions {
  const isEnd = aligntime === 'earliest' || aligntime === 'latest';
  const origin = isEnd ? nominalRange(environment.range)[aligntime] : aligntime && environment.parseTime(aligntime);
  return { span, minspan, bins, origin: Number.isFinite(origin) ? Number(origin) : 0 };
}

/** Creates the binner for a field. If the options give no span, it picks one that suits `values`. */
export function binnerFor(
  field: string,
  options: BinOptions,
  environment: Environment,
  values: Iterable<Value> = [],
): Binner {
  const { span, minspan } = options;
  if (field === '_time' || (span ?? minspan)?.unit) {
    const axis = axisOptions(options, environment);
    if (span) return timeBinner(timeBins(span, environment.zone, axis.origin));
    const fitted = new TimeAxis(axis, environment.zone, field === '_time' ? environment.range : ALL_TIME);
    for (const value of values) {
      const micros = microsOf(value);
      if (micros !== undefined) fitted.cover(micros);
    }
    return timeBinner(fitted.bins);
  }
  if (span?.logBase) return logBinner(span.count, span.logBase);
  return evenBinner(span?.count ?? automaticSize(options, values));
}

/** Returns a function that sets `target` to the bin of each value of `field`. Other text is copied unchanged. */
export function rowBinner(binner: Binner, field: string, target: string): (row: Row) => Row {
  let lastIndex: number | undefined;
  let lastLabel: Single = '';
  const binned = (value: Single): Single => {
    const index = binner.indexOf(value);
    if (index === undefined) return value;
    if (index !== lastIndex) [lastIndex, lastLabel] = [index, binner.labelOf(index)];
    return lastLabel;
  };
  return (row) => {
    const value = row.get(field);
    if (value === undefined) return row;
    return row.set(target, typeof value === 'object' ? value.map((text) => String(binned(text))) : binned(value));
  };
}

function timeBinner(bins: Bins): Binner {
  return {
    indexOf(value) {
      const micros = microsOf(value);
      return micros === undefined ? undefined : bins.indexOf(micros);
    },
    labelOf: (index) => bins.startOf(index) / MICROS_PER_SECOND,
  };
}

function evenBinner(size: number): Binner {
  const decimals = Math.min(Math.max(-decimalOf(size).exponent, 0), 100);
  const edge = (index: number): string => (index * size).toFixed(decimals);
  const startOf = decimals === 0 ? (index: number) => index * size : (index: number) => Number(edge(index));
  return numberBinner({ indexOf: (number) => Math.floor(number / size), startOf }, edge);
}

function logBinner(first: number, base: number): Binner {
  const startOf = (index: number): number => Number((first * base ** index).toPrecision(15));
  const indexOf = (number: number): number => Math.floor(Math.log(number / first) / Math.log(base));
  return numberBinner({ indexOf, startOf }, (index) => String(startOf(index)));
}

/** Corrects `rough`, which rounding can put one bin off for a number on an edge: 0.3 / 0.1 is 2.9999999999999996. */
function numberBinner(rough: Bins, edge: (index: number) => string): Binner {
  return {
    indexOf(value) {
      const number = numberOf(value) ?? Number.NaN;
      const index = rough.indexOf(number);
      if (!Number.isSafeInteger(index)) return undefined;
      return number < rough.startOf(index) ? index - 1 : number >= rough.startOf(index + 1) ? index + 1 : index;
    },
    labelOf: (index) => `${edge(index)}-${edge(index + 1)}`,
  };
}

/** The smallest power of ten that gives at most `bins` bins. It is at least 1 if all the values are whole. */
function automaticSize({ start, end, minspan, bins = DEFAULT_BINS }: BinOptions, values: Iterable<Value>): number {
  let [least, most, areWhole] = [start ?? Infinity, -Infinity, true];
  for (const value of values) {
    const number = numberOf(value);
    if (number === undefined) continue;
    least = Math.min(least, number);
    most = Math.max(most, number);
    areWhole &&= Number.isInteger(number);
  }
  const lastBin = (size: number): number => Math.max(Math.floor(most / size), Math.ceil((end ?? most) / size) - 1);
  // Numbers on both sides of 0 never share a bin.
  const allowed = Math.max(bins, least < 0 && Math.max(most, end ?? most) >= 0 ? 2 : 1);
  const fits = (size: number): boolean =>
    lastBin(size) - Math.floor(least / size) < allowed && size >= (minspan?.count ?? 0);
  let power = areWhole || least === most ? 0 : -15;
  while (power < 308 && !fits(Number(`1e${power}`))) power++;
  return Number(`1e${power}`);
}
