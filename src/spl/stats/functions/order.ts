/** Functions that pick a value by its row's position or time: `first`, `last`, `earliest`, `latest` and `rate`. */

import type { Rank } from '../../command.js';
import { keptValue, numberOf } from '../../rows/row.js';
import { difference } from '../decimal.js';
import {
  both,
  compareRanks,
  type Reducer,
  type ReducerContext,
  type Single,
  type StatsFunction,
  textBytes,
} from '../reducer.js';

interface Picked {
  value: Single | undefined;
  time: number;
  readonly rank: [number, number, number, number];
}

const FIRST = -1;
const LAST = 1;

/** Keeps the value at one end. Of two rows with the same time, the first is the newer, unless oldest come first. */
function picking({ memory, environment }: ReducerContext, end: number, isByTime: boolean): Reducer<Picked> {
  const tieSign = environment.isOldestFirst ? -1 : 1;
  const offer = (state: Picked, value: Single, time: number, rank: Rank): void => {
    if (state.value !== undefined) {
      const order = isByTime
        ? time - state.time || compareRanks(state.rank, rank) * tieSign
        : compareRanks(rank, state.rank);
      // A tie means another value of the same multivalue: `first` keeps the earlier one, and `last` the later.
      if (end === FIRST ? order >= 0 : order < 0) return;
    }
    if (value !== state.value) {
      memory.add(textBytes(value) - textBytes(state.value));
      state.value = keptValue(value) as Single;
    }
    state.time = time;
    for (let i = 0; i < rank.length; i++) state.rank[i] = rank[i];
  };
  return {
    create: () => ({ value: undefined, time: 0, rank: [0, 0, 0, 0] }),
    add(state, value, row, rank) {
      const time = isByTime ? numberOf(row.get('_time')) : 0;
      if (time !== undefined) offer(state, value, time, rank);
    },
    merge(state, other) {
      if (other.value !== undefined) offer(state, other.value, other.time, other.rank);
    },
    result: (state) => state.value,
  };
}

function pickingTime(context: ReducerContext, end: number): Reducer<Picked> {
  return { ...picking(context, end, true), result: ({ value, time }) => (value === undefined ? undefined : time) };
}

function rate(context: ReducerContext): Reducer<[Picked, Picked]> {
  const ends = both(picking(context, FIRST, true), picking(context, LAST, true), (earliest, latest) => {
    if (earliest.time === latest.time) return undefined;
    const change = difference(latest.value as number, earliest.value as number);
    return change && change / (difference(latest.time, earliest.time) as number);
  });
  return {
    ...ends,
    add(state, value, row, rank) {
      const number = numberOf(value);
      if (number !== undefined) ends.add(state, number, row, rank);
    },
  };
}

export const ORDER_FUNCTIONS: readonly StatsFunction[] = [
  {
    name: 'first',
    syntax: 'first(FIELD)',
    summary: 'The first value in row order, which for events is the newest.',
    reducer: (context) => picking(context, FIRST, false),
  },
  {
    name: 'last',
    syntax: 'last(FIELD)',
    summary: 'The last value in row order, which for events is the oldest.',
    reducer: (context) => picking(context, LAST, false),
  },
  {
    name: 'earliest',
    syntax: 'earliest(FIELD)',
    summary: 'The value with the earliest _time.',
    needsTime: true,
    reducer: (context) => picking(context, FIRST, true),
  },
  {
    name: 'latest',
    syntax: 'latest(FIELD)',
    summary: 'The value with the latest _time.',
    needsTime: true,
    reducer: (context) => picking(context, LAST, true),
  },
  {
    name: 'earliest_time',
    syntax: 'earliest_time(FIELD)',
    summary: 'The earliest _time of a row that has the field.',
    needsTime: true,
    reducer: (context) => pickingTime(context, FIRST),
  },
  {
    name: 'latest_time',
    syntax: 'latest_time(FIELD)',
    summary: 'The latest _time of a row that has the field.',
    needsTime: true,
    reducer: (context) => pickingTime(context, LAST),
  },
  {
    name: 'rate',
    syntax: 'rate(FIELD)',
    summary: 'The change per second from the earliest number to the latest.',
    isNumeric: true,
    needsTime: true,
    reducer: rate,
  },
];
