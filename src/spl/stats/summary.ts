/** Computes all of a command's stats functions over one group of rows. */

import { compareText, detached } from '../../base/text.js';
import type { Rank } from '../command.js';
import type { Row } from '../rows/row.js';
import type { BatchColumn, RowBatch } from '../rows/row-batch.js';
import { type Aggregation, namerOf, readerOf } from './aggregation.js';
import { type Count, count } from './functions/count.js';
import { addValue, ENTRY_BYTES, type Reducer, type ReducerContext, type RowReducer } from './reducer.js';

/** One group's states, one for each function. */
export type Cell = unknown[];

export interface SummaryOptions {
  /** The BY fields, which wildcards do not match. */
  readonly by: readonly string[];
  readonly allnum?: boolean;
}

/** One aggregation. It has one result, or any number of results if its input is a wildcard. */
interface Measure<State = unknown> extends RowReducer<State> {
  names(): readonly string[];
  write(state: State, row: Row, seconds: number | undefined): void;
}

/** The rough average size of a fixed-size state. */
export const STATE_BYTES = 96;

export class Summary implements RowReducer<Cell> {
  /** Whether every function is a plain `count`, which allows count pushdown. */
  readonly onlyCountsRows: boolean;
  /** Whether `add` can count a row several times. */
  readonly takesRepeats: boolean;
  /** Whether each function reads one named field, or none, so that `addBatch` can be used. */
  readonly takesBatches: boolean;
  private readonly reducers: readonly Reducer[];
  private readonly measures: readonly Measure[];

  constructor(
    private readonly aggregations: readonly Aggregation[],
    private readonly context: ReducerContext,
    { by, allnum = false }: SummaryOptions,
  ) {
    this.onlyCountsRows = aggregations.every(({ definition, input }) => definition === count && input.kind === 'rows');
    const reducers = aggregations.map(({ reducer }) => reducer(context, allnum));
    this.takesRepeats = reducers.every(({ takesRepeats }) => takesRepeats);
    this.takesBatches =
      this.takesRepeats && aggregations.every(({ input }) => input.kind === 'field' || input.kind === 'rows');
    this.reducers = reducers;
    this.measures = aggregations.map(({ input, name }, i) =>
      input.kind === 'wildcard'
        ? wildcardMeasure(reducers[i], namerOf(input.pattern, name, by), context)
        : plainMeasure(reducers[i], readerOf(input), name),
    );
  }

  create(): Cell {
    this.context.memory.add(STATE_BYTES * this.measures.length);
    return this.measures.map((measure) => measure.create());
  }

  add(cell: Cell, row: Row, rank: Rank, times = 1): void {
    const { measures } = this;
    for (let i = 0; i < measures.length; i++) measures[i].add(cell[i], row, rank, times);
  }

  /** Adds each row to its cell, if it has one. */
  addBatch(cells: readonly (Cell | undefined)[], { columns, weights }: RowBatch): void {
    for (const [position, { input }] of this.aggregations.entries()) {
      const column =
        input.kind === 'field' ? columns.get(input.field) : { values: [1], ids: new Int32Array(cells.length) };
      if (column) addColumn(this.reducers[position], cells, position, column, weights);
    }
  }

  /** Adds a number of rows without seeing them. Valid only if `onlyCountsRows` is true. */
  addRows(cell: Cell, rows: number): void {
    for (const state of cell) (state as Count).count += rows;
  }

  merge(cell: Cell, other: Cell): void {
    const { measures } = this;
    for (let i = 0; i < measures.length; i++) measures[i].merge(cell[i], other[i]);
  }

  /** The names of the results. With wildcards, the list is complete only after all rows have been added. */
  names(): string[] {
    return [...new Set(this.measures.flatMap((measure) => measure.names()))];
  }

  /** Sets each result that is not null. `seconds` is the length of a time chart's bin. */
  write(cell: Cell, row: Row, seconds?: number): Row {
    for (const [i, measure] of this.measures.entries()) measure.write(cell[i], row, seconds);
    return row;
  }
}

function addColumn(
  reducer: Reducer,
  cells: readonly (Cell | undefined)[],
  position: number,
  { values, ids }: BatchColumn,
  weights: Uint32Array,
): void {
  // A reducer that takes repeats reads neither of these.
  const row: Row = new Map();
  const rank: Rank = [0, 0, 0, 0];
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i];
    const value = values[ids[i]];
    if (cell !== undefined && value !== undefined) addValue(reducer, cell[position], value, row, rank, weights[i]);
  }
}

function plainMeasure(reducer: Reducer, read: ReturnType<typeof readerOf>, name: string): Measure {
  return {
    create: () => reducer.create(),
    add(state, row, rank, times) {
      const value = read(row);
      if (value !== undefined) addValue(reducer, state, value, row, rank, times);
    },
    merge: (state, other) => reducer.merge(state, other),
    names: () => [name],
    write(state, row, seconds) {
      const result = reducer.result(state, seconds);
      if (result !== undefined) row.set(name, result);
    },
  };
}

function wildcardMeasure(
  reducer: Reducer,
  nameOf: ReturnType<typeof namerOf>,
  { memory }: ReducerContext,
): Measure<Map<string, unknown>> {
  /** Maps each field seen to its result's name, or to null if the wildcard does not match it. */
  const seen = new Map<string, string | null>();
  let taken: [field: string, name: string][] | undefined;
  const takes = (field: string): boolean => {
    if (!seen.has(field)) {
      memory.add(2 * (ENTRY_BYTES + field.length));
      const kept = detached(field);
      seen.set(kept, nameOf(kept) ?? null);
      taken = undefined;
    }
    return seen.get(field) !== null;
  };
  const stateOf = (states: Map<string, unknown>, field: string): unknown => {
    if (!states.has(field)) {
      memory.add(ENTRY_BYTES + STATE_BYTES + field.length);
      states.set(detached(field), reducer.create());
    }
    return states.get(field);
  };
  const results = (): [field: string, name: string][] => {
    taken ??= [...seen]
      .filter((entry): entry is [string, string] => entry[1] !== null)
      .sort((a, b) => compareText(a[0], b[0]));
    return taken;
  };
  const empty = reducer.create();
  return {
    create: () => new Map(),
    add(states, row, rank, times) {
      for (const [field, value] of row)
        if (takes(field)) addValue(reducer, stateOf(states, field), value, row, rank, times);
    },
    merge(states, other) {
      for (const [field, state] of other) if (takes(field)) reducer.merge(stateOf(states, field), state);
    },
    names: () => results().map(([, name]) => name),
    write(states, row, seconds) {
      const ofNothing = reducer.result(empty, seconds);
      for (const [field, name] of results()) {
        const result = states.has(field) ? reducer.result(states.get(field), seconds) : ofNothing;
        if (result !== undefined) row.set(name, result);
      }
    },
  };
}
