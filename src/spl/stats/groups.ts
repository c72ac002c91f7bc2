/** Groups rows by the values of some fields. A row that lacks one of the fields is in no group. */

import { LogidxError } from '../../base/errors.js';
import { compareText, detached, formatCount } from '../../base/text.js';
import type { Rank } from '../command.js';
import { compareValues } from '../rows/compare.js';
import { type Row, valuesOf } from '../rows/row.js';
import { keyColumn, type RowBatch } from '../rows/row-batch.js';
import { trackAllocation } from '../runtime/heap-guard.js';
import { ENTRY_BYTES, type ReducerContext, type RowReducer } from './reducer.js';

/** The most groups that one row can be in. Multivalues put a row in every combination of their values. */
export const MAX_GROUPS_OF_ROW = 1_000_000;

export const FEWER_GROUPS =
  'Group by fields with fewer distinct values, use fewer of values, list, dc and exactperc, or narrow the search.';

export interface Group<State> {
  readonly values: readonly string[];
  readonly state: State;
}

export class Groups<State> {
  /** Each group's state, keyed by `keyOf` its values. */
  readonly states = new Map<string, State>();
  /** The state of the only group, if there are no fields to group by. */
  readonly whole: State | undefined;

  constructor(
    private readonly fields: readonly string[],
    private readonly reducer: RowReducer<State>,
    private readonly memory: ReducerContext['memory'],
    /** Whether a value that a multivalue repeats counts once. */
    private readonly ignoresRepeats = false,
  ) {
    this.whole = fields.length === 0 ? this.stateAt('') : undefined;
  }

  add(row: Row, rank: Rank, times = 1): void {
    const { reducer, whole } = this;
    if (whole !== undefined) {
      reducer.add(whole, row, rank, times);
      return;
    }
    const keys = this.keysOf(row);
    if (typeof keys === 'string') reducer.add(this.stateAt(keys), row, rank, times);
    else if (keys) for (const key of keys) reducer.add(this.stateAt(key), row, rank, times);
  }

  /** The state of each row's group. Undefined unless there is at most one field, and it has no multivalue. */
  statesOf(batch: RowBatch): (State | undefined)[] | undefined {
    const { whole } = this;
    const states = new Array<State | undefined>(batch.weights.length);
    if (whole !== undefined) return states.fill(whole);
    const column = keyColumn(batch, this.fields);
    if (!column) return undefined;
    const { values, ids } = column;
    const byId = new Array<State | undefined>(values.length);
    for (let i = 0; i < ids.length; i++) {
      const id = ids[i];
      if (byId[id] === undefined && values[id] !== undefined) byId[id] = this.stateAt(String(values[id]));
      states[i] = byId[id];
    }
    return states;
  }

  keysOf(row: Row): string | readonly string[] | undefined {
    return groupKeys(row, this.fields, this.ignoresRepeats);
  }

  stateAt(key: string): State {
    let state = this.states.get(key);
    if (state === undefined) {
      this.memory.add(ENTRY_BYTES + key.length);
      state = this.reducer.create();
      this.states.set(detached(key), state);
    }
    return state;
  }

  merge(states: unknown): void {
    for (const [key, state] of states as Map<string, State>) this.reducer.merge(this.stateAt(key), state);
  }

  *all(): Generator<Group<State>> {
    for (const [key, state] of this.states) yield { values: valuesOfKey(key, this.fields.length), state };
  }

  /** Returns the groups in lexicographic order, as in Splunk, except that `_time` is compared as a number. */
  sorted(): Group<State>[] {
    const compare = groupOrder(this.fields);
    const groups = Array.from(this.all(), (group) => {
      trackAllocation(ENTRY_BYTES * (1 + this.fields.length));
      return group;
    });
    return groups.sort((a, b) => compare(a.values, b.values));
  }

  /** Like `sorted`, but removes each group as it is yielded, to free memory for the commands that follow. */
  *drain(): Generator<Group<State>> {
    const { fields, states } = this;
    const compare = groupOrder(fields);
    // With one field the key is the value itself, so the keys can be sorted without building the groups.
    const keys =
      fields.length === 1
        ? [...states.keys()].sort((a, b) => compare([a], [b]))
        : this.sorted().map(({ values }) => keyOf(values));
    for (const key of keys) {
      const state = states.get(key) as State;
      states.delete(key);
      yield { values: valuesOfKey(key, fields.length), state };
    }
  }
}

/** Returns the key of the row's group, several keys if it has multivalues, or undefined if it lacks a field. */
export function groupKeys(
  row: Row,
  fields: readonly string[],
  ignoresRepeats = false,
): string | readonly string[] | undefined {
  let key = '';
  for (let i = 0; i < fields.length; i++) {
    const value = row.get(fields[i]);
    if (value === undefined) return undefined;
    if (typeof value === 'object') return combinations(row, fields, ignoresRepeats);
    const text = typeof value === 'string' ? value : String(value);
    if (fields.length === 1) return text;
    key += keyPart(text, i === fields.length - 1);
  }
  return key;
}

function combinations(row: Row, fields: readonly string[], ignoresRepeats: boolean): string[] {
  const lists = fields.map((field) => valuesOf(row.get(field)));
  const choices = ignoresRepeats ? lists.map((values) => [...new Set(values)]) : lists;
  const count = choices.reduce((product, values) => product * values.length, 1);
  if (count > MAX_GROUPS_OF_ROW) {
    throw new LogidxError('LIMIT_EXCEEDED', {
      message: `The multivalues of ${fields.join(', ')} put one row in more than ${formatCount(MAX_GROUPS_OF_ROW)} groups.`,
      remedy: 'Group by fewer multivalue fields, or make each a single value with mvjoin or mvindex.',
    });
  }
  if (choices.some((values) => values.length === 0)) return [];
  return choices.reduce<string[]>(
    (keys, values, i) => keys.flatMap((key) => values.map((text) => key + keyPart(text, i === choices.length - 1))),
    [''],
  );
}

export function groupOrder(fields: readonly string[]): (a: readonly string[], b: readonly string[]) => number {
  return (a, b) => {
    for (let i = 0; i < fields.length; i++) {
      if (a[i] !== b[i]) return (fields[i] === '_time' && compareValues(a[i], b[i])) || compareText(a[i], b[i]);
    }
    return 0;
  };
}

/** Creates a result row that holds the group's BY values. */
export function groupRow(fields: readonly string[], values: readonly string[]): Row {
  const row: Row = new Map();
  for (let i = 0; i < fields.length; i++) row.set(fields[i], values[i]);
  return row;
}

/** Encodes values as one key. All but the last have a length prefix, since a value may contain any separator. */
export function keyOf(values: readonly string[]): string {
  return values.map((text, i) => keyPart(text, i === values.length - 1)).join('');
}

function keyPart(text: string, isLast: boolean): string {
  return isLast ? text : `${text.length}:${text}`;
}

export function valuesOfKey(key: string, count: number): string[] {
  const values: string[] = [];
  let at = 0;
  while (values.length < count - 1) {
    const colon = key.indexOf(':', at);
    at = colon + 1 + Number(key.slice(at, colon));
    values.push(key.slice(colon + 1, at));
  }
  if (count > 0) values.push(key.slice(at));
  return values;
}
