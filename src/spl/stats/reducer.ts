/**
 * The contract of a stats function.
 *
 * Invariant: a result depends only on which rows were added, not on their order or on how they were divided among
 * states that were then merged. Otherwise an answer would change with the buckets and the number of threads.
 */

import type { Environment, Rank } from '../command.js';
import type { Row, Value } from '../rows/row.js';
import type { MemoryAccount } from '../runtime/memory.js';

/** One value of a field. */
export type Single = string | number;

/** Creates and merges states. A state must be plain data, so that `structuredClone` can copy it between threads. */
export interface Mergeable<State> {
  create(): State;
  /** Adds `other` into `state`. It must not change `other`, or share anything mutable with it. */
  merge(state: State, other: State): void;
}

/** Aggregates whole rows. */
export interface RowReducer<State> extends Mergeable<State> {
  /** `times` is 1 by default, and may be more only if every function in use has `takesRepeats`. */
  add(state: State, row: Row, rank: Rank, times?: number): void;
}

/** Aggregates the values of one field. */
export interface Reducer<State = unknown> extends Mergeable<State> {
  add(state: State, value: Single, row: Row, rank: Rank, times?: number): void;
  /** Set if `add` ignores the row and the rank, and adds the value `times` times. That is 1 by default. */
  readonly takesRepeats?: boolean;
  /** Computes the result. In a time chart, `seconds` is the length of the bin. */
  result(state: State, seconds?: number): Value | undefined;
  /** An incremental form for streamstats. Only a function whose state grows with its input needs one. */
  running?(): Running;
}

/** A function over a sliding window, whose result is read after every change. */
export interface Running {
  add(value: Single): void;
  /** Removes a value, which is always the oldest one in the window. */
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
  /** The syntax and summary appear in `logidx help`, and a test checks that the manual repeats them. */
  readonly syntax: string;
  readonly summary: string;
  /** Whether a percentage follows the name, as in `perc95`. */
  readonly takesPercent?: boolean;
  /** Whether the function ignores values that are not numbers. The `allnum` option applies only to these. */
  readonly isNumeric?: boolean;
  readonly needsTime?: boolean;
  readonly isTimechartOnly?: boolean;
  reducer(context: ReducerContext, percent: number): Reducer;
}

/** Roughly what V8 uses for a `Map` entry or a small object, apart from any text. */
export const ENTRY_BYTES = 64;

export function compareRanks(a: Rank, b: Rank): number {
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || a[3] - b[3];
}

export function textBytes(value: Single | undefined): number {
  return typeof value === 'string' ? value.length : 0;
}

export function addValue<State>(
  reducer: Reducer<State>,
  state: State,
  value: Value,
  row: Row,
  rank: Rank,
  times = 1,
): void {
  if (typeof value !== 'object') reducer.add(state, value, row, rank, times);
  else for (const single of value) reducer.add(state, single, row, rank, times);
}

/** Feeds every value to two reducers, and computes one result from their states. */
export function both<A, B>(a: Reducer<A>, b: Reducer<B>, result: (a: A, b: B) => Value | undefined): Reducer<[A, B]> {
  return {
    create: () => [a.create(), b.create()],
    add(state, value, row, rank, times) {
      a.add(state[0], value, row, rank, times);
      b.add(state[1], value, row, rank, times);
    },
    takesRepeats: a.takesRepeats && b.takesRepeats,
    merge(state, other) {
      a.merge(state[0], other[0]);
      b.merge(state[1], other[1]);
    },
    result: (state) => result(state[0], state[1]),
  };
}
