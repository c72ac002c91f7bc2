/** Every stats function, by name. */

import type { StatsFunction } from '../reducer.js';
import { count } from './count.js';
import { DISTINCT_FUNCTIONS } from './distinct.js';
import { EXTREME_FUNCTIONS } from './extremes.js';
import { list } from './list.js';
import { ORDER_FUNCTIONS } from './order.js';
import { PERCENTILE_FUNCTIONS } from './percentiles.js';
import { sparkline } from './sparkline.js';
import { SUM_FUNCTIONS } from './sums.js';

export const STATS_FUNCTIONS: readonly StatsFunction[] = [
  count,
  ...DISTINCT_FUNCTIONS,
  list,
  ...SUM_FUNCTIONS,
  ...EXTREME_FUNCTIONS,
  ...PERCENTILE_FUNCTIONS,
  ...ORDER_FUNCTIONS,
  sparkline,
];

export interface NamedFunction {
  readonly definition: StatsFunction;
  /** The 95 of `perc95`. */
  readonly percent: number | undefined;
}

export function statsFunctionNamed(text: string): NamedFunction | undefined {
  const [, wanted, digits] = /^([a-z_]+)(\d+(?:\.\d+)?)?$/.exec(text.toLowerCase()) ?? [];
  const definition = STATS_FUNCTIONS.find(({ name, aliases }) => name === wanted || aliases?.includes(wanted));
  if (!definition || (digits !== undefined && !definition.takesPercent)) return undefined;
  return { definition, percent: digits === undefined ? undefined : Number(digits) };
}

/** Lists all function names, for suggestions. Percentiles get the number that `text` ends in, or else 95. */
export function statsFunctionNames(text = ''): string[] {
  const digits = /[\d.]+$/.exec(text.slice(-20))?.[0] ?? '95';
  return STATS_FUNCTIONS.flatMap(({ name, aliases = [], takesPercent }) =>
    [name, ...aliases].map((it) => (takesPercent ? it + digits : it)),
  );
}
