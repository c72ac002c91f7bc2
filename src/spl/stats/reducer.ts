/**
 * What a stats function is made of.
 *
 * Invariant: a result depends only on which rows were added, and not on their order or on how they were shared among
 * states that were then merged. Otherwise an answer would change with the buckets and the number of threads.
 */

import type { Rank } from '../command.js';
import type { Environment } from '../environment.js';
import type { Row, Value } from '../rows/row.js';
import type { MemoryAccount } from '../runtime/memory.js';

/** One value of a field. */
export type Single = string | number;

/** A state is plain data, which `structuredClone` can copy. */
export interface Mergeable<State> {
  create(): State;
  /** Leaves `other` as it is, and shares nothing with it that will change. */
  merge(state: State, other: State): void;
}

/** Sums up rows. */
export interface Fold<State> extends Mergeable<State> {
  add(state: State, row: Row, rank: Rank): void;
}

/** Sums up the values of one field. */
export interface Reducer<State = unknown> extends Mergeable<State> {
  add(state: State, value: Single, row: Row, rank: Rank): void;
  /** `seconds` is the length of the bin, in a time chart. */
  result(state: State, seconds?: number): Value | undefined;
  /** For streamstats. Only a function whose state grows with its input needs it. */
  running?(): Running;
}

/** A result that is asked for after every change. */
export interface Running {
  add(value: Single): void;
  /** Always the oldest value that is still there. */
  remove(value: Single): void;
  result(): Value | undefined;
}

export interface ReducerContext {
  readonly environment: Environment;
  readonly memory: Pick<MemoryAccount, 'add'>;
}

export interface StatsFunction {
  readonly name: string;
  readonly aliases?: readonly string[];
  /** The help text and the manual are made from these two. */
  readonly syntax: string;
  readonly summary: string;
  /** Whether a percentage follows the name, as in `perc95`. */
  readonly takesPercent?: boolean;
  /** Whether it skips text, so that `allnum` applies. */
  readonly isNumeric?: boolean;
  readonly needsTime?: boolean;
  readonly isTimechartOnly?: boolean;
  reducer(context: ReducerContext, percent: number): Reducer;
}

/** About what V8 takes for an entry of a `Map` or a small object, besides any text. */
export const ENTRY_BYTES = 64;

export function compareRanks(a: Rank, b: Rank): number {
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || a[3] - b[3];
}

export function textBytes(value: Single | undefined): number {
  return typeof value === 'string' ? value.length : 0;
}

export function addValue<State>(reducer: Reducer<State>, state: State, value: Value, row: Row, rank: Rank): void {
  if (typeof value !== 'object') reducer.add(state, value, row, rank);
  else for (const single of value) reducer.add(state, single, row, rank);
}

/** Gives every value to two reducers, and makes one result of their states. */
export function both<A, B>(a: Reducer<A>, b: Reducer<B>, result: (a: A, b: B) => Value | undefined): Reducer<[A, B]> {
  return {
    create: () => [a.create(), b.create()],
    add(state, value, row, rank) {
      a.add(state[0], value, row, rank);
      b.add(state[1], value, row, rank);
    },
    merge(state, other) {
      a.merge(state[0], other[0]);
      b.merge(state[1], other[1]);
    },
    result: (state) => result(state[0], state[1]),
  };
}
