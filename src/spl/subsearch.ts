/** Replaces the subsearches of a clause by what they find. */

import { type Clause, combine, mapTests, testsOf } from '../match/clause.js';
import type { Access } from '../match/matcher.js';
import type { Environment, Filter, Pipeline } from './environment.js';
import { type Needs, needing } from './needs.js';
import { type Row, valuesOf } from './row.js';

export const ROW_ACCESS: Access<Row> = {
  field: (name) => (row) => row.get(name),
  indexedField: (name) => (row) => row.get(name),
};

/** The fields that a clause reads. One with a subsearch could read any. */
export function clauseNeeds(clause: Clause, besides: Needs): Needs {
  return needing(
    testsOf(clause).map((test) => (test.kind === 'subsearch' ? '*' : 'field' in test ? test.field : '_raw')),
    besides,
  );
}

export async function resolveFilter({ clause, subsearches }: Filter, environment: Environment): Promise<Clause> {
  const results: Clause[] = [];
  for (const pipeline of subsearches) results.push(await subsearchClause(pipeline, environment));
  return mapTests(clause, (test) => (test.kind === 'subsearch' ? results[test.number] : test));
}

async function subsearchClause(pipeline: Pipeline, environment: Environment): Promise<Clause> {
  const alternatives: Clause[] = [];
  const equals = (field: string, value: string): Clause => ({
    kind: 'field',
    field,
    comparison: '=',
    value,
    matchCase: false,
  });
  for await (const page of environment.run(pipeline)) {
    for (const row of page) {
      const fields = [...row].filter(([name]) => !name.startsWith('_'));
      alternatives.push(
        combine(
          'and',
          fields.map(([name, value]) =>
            combine(
              'or',
              valuesOf(value).map((text) => equals(name, text)),
            ),
          ),
        ),
      );
    }
  }
  return combine('or', alternatives);
}
