import { compareText, formatCount } from '../../../base/text.js';
import type { Aggregate, Environment } from '../../command.js';
import { COUNT } from '../../parse/arguments.js';
import { ALL_FIELDS, requiring } from '../../rows/required-fields.js';
import { numberOf, type Row, setField } from '../../rows/row.js';
import { visibleFieldTest } from '../../rows/wildcards.js';
import { commonestFirst } from '../../stats/functions/distinct.js';
import { type NamedFunction, statsFunctionNamed } from '../../stats/functions/index.js';
import { Groups } from '../../stats/groups.js';
import type { Reducer, ReducerContext, RowReducer, Single } from '../../stats/reducer.js';
import { STATE_BYTES } from '../../stats/summary.js';
import type { CommandDefinition } from '../definition.js';
import { MAX_SAMPLE_VALUES, type ValueSample, valueSampler } from './value-sample.js';

/** The columns that are stats functions of the field's numbers. */
const OF_NUMBERS = { max: 'max', mean: 'avg', min: 'min', numeric_count: 'count', stdev: 'stdev' };
const COLUMNS = ['field', 'count', 'distinct_count', 'is_exact', ...Object.keys(OF_NUMBERS), 'values'];

interface Field {
  rows: number;
  readonly sample: ValueSample;
  readonly numbers: unknown[];
}

export const fieldsummary: CommandDefinition = {
  name: 'fieldsummary',
  syntax: 'fieldsummary [maxvals=100] [FIELD...]',
  summary: 'Gives a row for each field: how often it occurs, its commonest values, and statistics of its numbers.',
  example: 'sourcetype=syslog | fieldsummary maxvals=3',
  parse(args) {
    const options = args.options({ maxvals: COUNT });
    const patterns = args.fields();
    return {
      kind: 'mergeable',
      view: 'table',
      requiredFields: () => (patterns.length > 0 ? requiring(patterns) : ALL_FIELDS),
      start: (environment) => startFieldSummary(patterns, (options.maxvals ?? 100) || Infinity, environment),
    };
  },
};

function startFieldSummary(patterns: readonly string[], maxValues: number, environment: Environment): Aggregate {
  const memory = environment.memory.account('fieldsummary', 'List the fields to sum up, or narrow the search.');
  const context: ReducerContext = { environment, memory };
  const sampler = valueSampler(context);
  const reducers: Reducer[] = Object.values(OF_NUMBERS).map((name) =>
    (statsFunctionNamed(name) as NamedFunction).definition.reducer(context, 0),
  );
  const rowReducer: RowReducer<Field> = {
    create() {
      memory.add(STATE_BYTES * COLUMNS.length);
      return { rows: 0, sample: sampler.create(), numbers: reducers.map((reducer) => reducer.create()) };
    },
    add: (field) => void field.rows++,
    merge(field, other) {
      field.rows += other.rows;
      sampler.merge(field.sample, other.sample);
      for (const [i, reducer] of reducers.entries()) reducer.merge(field.numbers[i], other.numbers[i]);
    },
  };
  const fields = new Groups(['field'], rowReducer, memory);
  const isWanted = visibleFieldTest(patterns);

  const rowOf = ([name, { rows, sample, numbers }]: [string, Field]): Row => {
    const row: Row = new Map();
    row.set('field', name).set('count', rows);
    setField(row, 'distinct_count', sampler.result(sample));
    row.set('is_exact', sample.zeros === 0 ? 1 : 0);
    for (const [i, column] of Object.keys(OF_NUMBERS).entries()) setField(row, column, reducers[i].result(numbers[i]));
    if (sample.zeros > 0) {
      environment.warn(
        `A field with is_exact=0 has more than ${formatCount(MAX_SAMPLE_VALUES)} distinct values: their number is an estimate, and those listed are a sample. top gives the commonest.`,
      );
    }
    const commonest = [...sample.counts].sort(commonestFirst).slice(0, maxValues);
    return row.set('values', JSON.stringify(commonest.map(([value, count]) => ({ value, count }))));
  };
  return {
    add(row, rank) {
      for (const [name, value] of row) {
        if (!isWanted(name)) continue;
        const field = fields.stateAt(name);
        rowReducer.add(field, row, rank);
        for (const single of typeof value === 'object' ? value : [value as Single]) {
          sampler.add(field.sample, single, row, rank);
          const number = numberOf(single);
          if (number === undefined) continue;
          for (let i = 0; i < reducers.length; i++) reducers[i].add(field.numbers[i], number, row, rank);
        }
      }
    },
    state: () => fields.states,
    merge: (states) => fields.merge(states),
    finish: () => [...fields.states].sort((a, b) => compareText(a[0], b[0])).map(rowOf),
    columns: () => COLUMNS,
  };
}
