/** The `count` function. */

import type { Reducer, StatsFunction } from '../reducer.js';

export interface Count {
  count: number;
}

export const COUNTING: Reducer<Count> = {
  create: () => ({ count: 0 }),
  add(state, _value, _row, _rank, times = 1) {
    state.count += times;
  },
  takesRepeats: true,
  merge(state, other) {
    state.count += other.count;
  },
  result: (state) => state.count,
};

export const count: StatsFunction = {
  name: 'count',
  aliases: ['c'],
  syntax: 'count, count(FIELD)',
  summary: 'The number of rows, or of values of the field.',
  reducer: () => COUNTING,
};
