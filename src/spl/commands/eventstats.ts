import { joinColumns } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { FIELD_BYTES, fromValues, type Pages, ROW_BYTES, type Row, setField, valuesOf } from '../rows/row.js';
import type { MemoryAccount } from '../runtime/memory.js';
import { RowBuffer } from '../runtime/row-buffer.js';
import { fieldsOf } from '../stats/aggregation.js';
import { parseAggregations, parseBy, STATS_OPTIONS } from '../stats/clauses.js';
import { FEWER_GROUPS, Groups } from '../stats/groups.js';
import { type Cell, STATE_BYTES, Summary } from '../stats/summary.js';
import type { CommandDefinition } from './definition.js';

export const eventstats: CommandDefinition = {
  name: 'eventstats',
  syntax: 'eventstats [allnum=f] FUNCTION(FIELD) [AS NAME]... [BY FIELD...]',
  summary: 'Adds to each row what stats would give for its group.',
  example: '* | eventstats avg(bytes) AS usual BY host | where bytes > 10 * usual',
  parse(args) {
    const options = args.options(STATS_OPTIONS);
    const aggregations = parseAggregations(args);
    const by = parseBy(args);
    return {
      kind: 'sequential',
      requiredFields: (after) => requiring([...by, ...aggregations.flatMap(fieldsOf)], after),
      start(environment) {
        const memory = environment.memory.account('eventstats', FEWER_GROUPS);
        const summary = new Summary(aggregations, { environment, memory }, { ...options, by });
        const groups = new Groups(by, summary, memory, options.dedup_splitvals);
        return {
          run: (input) =>
            RowBuffer.over(summing(input, groups), environment.memory, (buffer) =>
              withResults(buffer, groups, summary, memory),
            ),
          columns: (before) => joinColumns(before, summary.names()),
        };
      },
    };
  },
};

async function* summing(input: Pages, groups: Groups<Cell>): Pages {
  let count = 0;
  for await (const page of input) {
    for (const row of page) groups.add(row, [count++, 0, 0, 0]);
    yield page;
  }
}

function* withResults(
  buffer: RowBuffer,
  groups: Groups<Cell>,
  summary: Summary,
  memory: MemoryAccount,
): Generator<Row[]> {
  const results = new Map<string, Row>();
  // Each state is deleted once its results are computed, so that both are not held at once.
  for (const [key, cell] of groups.states) {
    const result = summary.write(cell, new Map());
    memory.add(ROW_BYTES + (FIELD_BYTES - STATE_BYTES) * result.size);
    results.set(key, result);
    groups.states.delete(key);
  }
  const resultsAt = (key: string): Row => results.get(key) as Row;
  for (const page of buffer.pages()) {
    for (const row of page) {
      const keys = groups.keysOf(row) ?? [];
      const found = typeof keys === 'string' ? resultsAt(keys) : joined([...new Set(keys)].map(resultsAt));
      for (const [name, value] of found) row.set(name, value);
    }
    yield page;
  }
}

/** Combines the results of several groups into multivalues, for a row that is in all of them. */
function joined(results: readonly Row[]): Row {
  const row: Row = new Map();
  for (const name of new Set(results.flatMap((result) => [...result.keys()])))
    setField(row, name, fromValues(results.flatMap((result) => valuesOf(result.get(name)))));
  return row;
}
