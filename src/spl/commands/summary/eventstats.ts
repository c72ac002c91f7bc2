import type { CommandDefinition } from '../../command.js';
import { holdRows, MemoryBudget } from '../../memory.js';
import { needing } from '../../needs.js';
import { fromValues, type Row, setField, valuesOf } from '../../row.js';
import { pagesOf } from '../../run.js';
import { fieldsOf } from '../../stats/aggregation.js';
import { parseAggregations, parseBy, STATS_OPTIONS } from '../../stats/clauses.js';
import { FEWER_GROUPS, Groups } from '../../stats/groups.js';
import { Summary } from '../../stats/summary.js';
import { adding } from './columns.js';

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
      needs: (after) => needing([...by, ...aggregations.flatMap(fieldsOf)], after),
      start(environment) {
        const memory = new MemoryBudget('eventstats', FEWER_GROUPS);
        const summary = new Summary(aggregations, { environment, memory }, { ...options, by });
        const groups = new Groups(by, summary, memory, options.dedup_splitvals);
        return {
          async *run(input) {
            const rows = await holdRows(input, 'eventstats');
            for (const [i, row] of rows.entries()) groups.add(row, [i, 0, 0, 0]);
            const results = new Map(Array.from(groups.states, ([key, cell]) => [key, summary.write(cell, new Map())]));
            const resultsAt = (key: string): Row => results.get(key) as Row;
            for await (const page of pagesOf(rows)) {
              for (const row of page) {
                const keys = groups.keysOf(row) ?? [];
                const found = typeof keys === 'string' ? resultsAt(keys) : joined([...new Set(keys)].map(resultsAt));
                for (const [name, value] of found) row.set(name, value);
              }
              yield page;
            }
          },
          columns: adding(() => summary.names()),
        };
      },
    };
  },
};

/** A row that is in several groups gets the results of each. */
function joined(results: readonly Row[]): Row {
  const row: Row = new Map();
  for (const name of new Set(results.flatMap((result) => [...result.keys()])))
    setField(row, name, fromValues(results.flatMap((result) => valuesOf(result.get(name)))));
  return row;
}
