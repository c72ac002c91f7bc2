/** Sums, means and variances. Each is computed exactly, and rounded once at the end. */

import { numberOf } from '../../rows/row.js';
import { decimalOf, minus, quotient, times } from '../decimal.js';
import { addSquare, addSum, addTerm, type ExactSum, emptySum, exactTotal, mean, total } from '../exact-sum.js';
import type { Reducer, StatsFunction } from '../reducer.js';

interface Sums {
  count: number;
  readonly terms: ExactSum;
  readonly squares: ExactSum | undefined;
}

type Formula = (sums: Sums, seconds: number) => number | undefined;

function summing(formula: Formula, needsSquares = false): Pick<StatsFunction, 'isNumeric' | 'reducer'> {
  const reducer = (): Reducer<Sums> => ({
    create: () => ({ count: 0, terms: emptySum(), squares: needsSquares ? emptySum() : undefined }),
    add(state, value, _row, _rank, repeats = 1) {
      const number = numberOf(value);
      if (number === undefined) return;
      state.count += repeats;
      // Multiplying would round.
      for (let i = 0; i < repeats; i++) addTerm(state.terms, number);
      for (let i = 0; state.squares && i < repeats; i++) addSquare(state.squares, number);
    },
    takesRepeats: true,
    merge(state, other) {
      state.count += other.count;
      addSum(state.terms, other.terms);
      if (state.squares) addSum(state.squares, other.squares as ExactSum);
    },
    result: (state, seconds = 1) => (state.count === 0 ? undefined : formula(state, seconds)),
  });
  return { isNumeric: true, reducer };
}

/** `lost` is the number of degrees of freedom lost: 1 for a sample, and 0 for a population. */
function variance({ count, terms, squares }: Sums, lost: number): number | undefined {
  if (count === 1) return 0;
  const [n, sum] = [decimalOf(count), exactTotal(terms)];
  const spread = minus(times(n, exactTotal(squares as ExactSum)), times(sum, sum));
  return quotient(spread, times(n, decimalOf(count - lost)));
}

function deviation(sums: Sums, lost: number): number | undefined {
  const squared = variance(sums, lost);
  return squared && Math.sqrt(squared);
}

function perPeriod(period: string, length: number): StatsFunction {
  return {
    name: `per_${period}`,
    syntax: `per_${period}(FIELD)`,
    summary: `The sum in a bin of timechart, scaled to one ${period}.`,
    isTimechartOnly: true,
    ...summing(({ terms }, seconds) => quotient(times(exactTotal(terms), decimalOf(length)), decimalOf(seconds))),
  };
}

export const SUM_FUNCTIONS: readonly StatsFunction[] = [
  { name: 'sum', syntax: 'sum(FIELD)', summary: 'The sum of the numbers.', ...summing(({ terms }) => total(terms)) },
  {
    name: 'avg',
    aliases: ['mean', 'average'],
    syntax: 'avg(FIELD)',
    summary: 'The mean of the numbers.',
    ...summing(({ terms, count }) => mean(terms, count)),
  },
  {
    name: 'sumsq',
    syntax: 'sumsq(FIELD)',
    summary: 'The sum of the squares of the numbers.',
    ...summing(({ squares }) => total(squares as ExactSum), true),
  },
  { name: 'var', syntax: 'var(FIELD)', summary: 'The sample variance.', ...summing((sums) => variance(sums, 1), true) },
  {
    name: 'varp',
    syntax: 'varp(FIELD)',
    summary: 'The population variance.',
    ...summing((sums) => variance(sums, 0), true),
  },
  {
    name: 'stdev',
    syntax: 'stdev(FIELD)',
    summary: 'The sample standard deviation.',
    ...summing((sums) => deviation(sums, 1), true),
  },
  {
    name: 'stdevp',
    syntax: 'stdevp(FIELD)',
    summary: 'The population standard deviation.',
    ...summing((sums) => deviation(sums, 0), true),
  },
  perPeriod('second', 1),
  perPeriod('minute', 60),
  perPeriod('hour', 3600),
  perPeriod('day', 86_400),
];
