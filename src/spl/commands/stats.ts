import type { Aggregate, Environment, MergeableCommand } from '../command.js';
import { requiring } from '../rows/required-fields.js';
import { valuesOf } from '../rows/row.js';
import { type Aggregation, fieldsOf } from '../stats/aggregation.js';
import { parseAggregations, parseBy, refuseClash, STATS_OPTIONS } from '../stats/clauses.js';
import { FEWER_GROUPS, Groups, groupRow } from '../stats/groups.js';
import { Summary } from '../stats/summary.js';
import type { CommandDefinition } from './definition.js';
import { joinedByNomv } from './shared/joined-by-nomv.js';

export interface StatsPlan {
  readonly aggregations: readonly Aggregation[];
  readonly by: readonly string[];
  readonly allnum?: boolean;
  readonly dedup_splitvals?: boolean;
  readonly delim?: string;
  /** The results whose values are joined by `delim` into one text, because a `nomv` follows. */
  readonly joined?: readonly string[];
}

export const stats: CommandDefinition = {
  name: 'stats',
  syntax: 'stats [allnum=f] [dedup_splitvals=f] [delim=TEXT] FUNCTION(FIELD) [AS NAME]... [BY FIELD...]',
  summary: 'Sums up the rows, in one row for each group. A row that lacks a BY field is left out.',
  example: 'status>=500 | stats count avg(bytes) AS size BY host',
  parse(args) {
    const options = args.options(STATS_OPTIONS);
    const aggregations = parseAggregations(args);
    const by = parseBy(args);
    refuseClash(args, aggregations, by);
    args.end();
    const joined = options.delim === undefined ? [] : joinedByNomv(args);
    return statsCommand('stats', { ...options, aggregations, by, joined });
  },
};

export function statsCommand(name: string, plan: StatsPlan): MergeableCommand {
  return {
    kind: 'mergeable',
    view: 'table',
    grouping: { fields: plan.by },
    requiredFields: () => requiring([...plan.by, ...plan.aggregations.flatMap(fieldsOf)]),
    start: (environment) => startStats(name, plan, environment),
  };
}

function startStats(name: string, plan: StatsPlan, environment: Environment): Aggregate {
  const { aggregations, by, delim, joined = [] } = plan;
  const memory = environment.memory.account(name, FEWER_GROUPS);
  const summary = new Summary(aggregations, { environment, memory }, plan);
  const groups = new Groups(by, summary, memory, plan.dedup_splitvals);
  const { whole } = groups;
  return {
    add: (row, rank, times) => groups.add(row, rank, times),
    takesRepeats: summary.takesRepeats,
    addBatch(batch) {
      const cells = summary.takesBatches ? groups.statesOf(batch) : undefined;
      if (cells) summary.addBatch(cells, batch);
      return cells !== undefined;
    },
    state: () => groups.states,
    merge: (states) => groups.merge(states),
    *finish() {
      const bytesPerGroup = Math.floor(memory.bytes / groups.states.size);
      for (const { values, state } of groups.drain()) {
        memory.add(-bytesPerGroup);
        const row = summary.write(state, groupRow(by, values));
        for (const field of joined) if (row.has(field)) row.set(field, valuesOf(row.get(field)).join(delim));
        if (row.size > 0) yield row;
      }
    },
    columns: () => [...by, ...summary.names()],
    counter:
      whole && summary.onlyCountsRows
        ? { isOneBin: () => true, add: (_micros, count) => summary.addRows(whole, count) }
        : undefined,
  };
}
