/** The `count` function. */

import type { Reducer, RowReducer, StatsFunction } from '../reducer.js';

export interface Count {
  count: number;
}

/** Counts values when it is used as a `Reducer`, and rows when it is used as a `RowReducer`. */
export const COUNTING: Reducer<Count> & RowReducer<Count> = {
  create: () => ({ count: 0 }),
  add(state: Count): void {
    state.count++;
  },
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
