import { Heap } from '../../base/heap.js';
import type { Aggregate, MergeableCommand } from '../command.js';
import { type Arguments, BOOLEAN, COUNT, TEXT } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import type { Row } from '../rows/row.js';
import { type BatchColumn, keyColumn } from '../rows/row-batch.js';
import type { MemoryAccount, MemoryScope } from '../runtime/memory.js';
import { groupField, parseBy } from '../stats/clauses.js';
import { groupKeys, groupOrder, groupRow, keyOf, valuesOfKey } from '../stats/groups.js';
import type { CommandDefinition } from './definition.js';
import { StringCounts, type StringCountsState } from './shared/string-counts.js';

export const RANKING_SYNTAX =
  '[N | limit=10] [countfield=count] [percentfield=percent] [showcount=t] [showperc=t] [useother=f] [otherstr=OTHER] FIELD... [BY FIELD...]';

const OPTIONS = {
  limit: COUNT,
  countfield: TEXT,
  percentfield: TEXT,
  showcount: BOOLEAN,
  showperc: BOOLEAN,
  useother: BOOLEAN,
  otherstr: TEXT,
};

const RANKING_BYTES = 400;
const CANDIDATE_BYTES = 140;

export const top: CommandDefinition = {
  name: 'top',
  syntax: `top ${RANKING_SYNTAX}`,
  summary: 'Gives the most common values, with their counts and percentages. A limit of 0 gives all.',
  example: 'status>=500 | top 5 uri_path',
  parse: (args) => parseRanking(args, 'top', -1),
};

interface Candidate {
  readonly values: readonly string[];
  readonly count: number;
}

/** The ranked values for one combination of the BY fields. */
interface Ranking {
  readonly by: readonly string[];
  /** The best values so far. The worst of them is on top, so that a better one can replace it. */
  readonly best: Heap<Candidate>;
  total: number;
}

/** Parses `top`, for which `sign` is -1, or `rare`, for which it is 1. */
export function parseRanking(args: Arguments, name: string, sign: number): MergeableCommand {
  const options = args.options(OPTIONS);
  const count = args.count();
  const listed = new Set<string>();
  while (listed.size === 0 || !(args.atEnd() || args.sees('by'))) {
    if (args.sees('by')) args.fail(`${name} needs a field here.`);
    listed.add(groupField(args));
  }
  const by = parseBy(args);
  args.end();
  const { countfield = 'count', percentfield = 'percent', showcount = true, showperc = true } = options;
  const limit = (count ?? options.limit ?? 10) || Infinity;
  const fields = [...new Set([...by, ...listed])];
  const added = [...(showcount ? [countfield] : []), ...(showperc ? [percentfield] : [])];
  const clash = added.find((column) => fields.includes(column));
  if (clash !== undefined)
    args.fail(`${name} would write over the field "${clash}".`, undefined, 'Set countfield or percentfield. ');

  const rowOf = (values: readonly string[], rows: number, total: number): Row => {
    const row = groupRow(fields, values);
    if (showcount) row.set(countfield, rows);
    if (showperc) row.set(percentfield, ((100 * rows) / total).toFixed(6));
    return row;
  };
  const byValues = groupOrder(fields);
  const compare = (a: Candidate, b: Candidate): number => sign * (a.count - b.count) || byValues(a.values, b.values);
  function* rowsOf(ranking: Ranking): Generator<Row> {
    const best = ranking.best.items.sort(compare);
    for (const { values, count } of best) yield rowOf(values, count, ranking.total);
    const others = best.reduce((left, { count }) => left - count, ranking.total);
    const otherValues = fields.map((_, i) => ranking.by[i] ?? options.otherstr ?? 'OTHER');
    if (options.useother && others > 0) yield rowOf(otherValues, others, ranking.total);
  }
  return {
    kind: 'mergeable',
    view: 'bars',
    grouping: { fields, other: options.useother ? (options.otherstr ?? 'OTHER') : undefined },
    requiredFields: () => requiring(fields),
    start: ({ memory }) =>
      startRanking(name, memory, { fields, by, limit, sign, compare }, rowsOf, [...fields, ...added]),
  };
}

interface RankingPlan {
  readonly fields: readonly string[];
  /** The BY fields, which are also the first entries of `fields`. */
  readonly by: readonly string[];
  readonly limit: number;
  readonly sign: number;
  compare(a: Candidate, b: Candidate): number;
}

function startRanking(
  name: string,
  scope: MemoryScope,
  plan: RankingPlan,
  rowsOf: (ranking: Ranking) => Iterable<Row>,
  columns: readonly string[],
): Aggregate {
  const { fields } = plan;
  const memory = scope.account(name, 'Use fields with fewer distinct values, or narrow the search.');
  const table = new StringCounts(memory);
  return {
    add(row, _rank, times) {
      const keys = groupKeys(row, fields);
      if (typeof keys === 'string') table.add(keys, times);
      else for (const key of keys ?? []) table.add(key, times);
    },
    takesRepeats: true,
    addBatch(batch) {
      const column = keyColumn(batch, fields);
      if (column) countColumn(table, column, batch.weights);
      return column !== undefined;
    },
    state: () => table.state(),
    merge: (state) => table.merge(state as StringCountsState),
    *finish() {
      table.settle();
      for (const ranking of rankings(table, plan, memory)) yield* rowsOf(ranking);
    },
    columns: () => columns,
  };
}

function countColumn(table: StringCounts, { values, ids }: BatchColumn, weights: Uint32Array): void {
  for (let i = 0; i < ids.length; i++) {
    const value = values[ids[i]];
    if (value !== undefined) table.add(typeof value === 'string' ? value : String(value), weights[i]);
  }
}

function rankings(
  table: StringCounts,
  { fields, by: byFields, limit, sign, compare }: RankingPlan,
  memory: MemoryAccount,
): Ranking[] {
  const all = new Map<string, Ranking>();
  const valuesAt = (i: number): string[] => valuesOfKey(table.keyAt(i), fields.length);
  for (let i = 0; i < table.size; i++) {
    const count = table.counts[i];
    const by = byFields.length > 0 ? valuesAt(i).slice(0, byFields.length) : byFields;
    const key = byFields.length > 0 ? keyOf(by) : '';
    if (!all.has(key)) {
      memory.add(RANKING_BYTES + key.length);
      all.set(key, { by, best: new Heap((a, b) => compare(a, b) > 0), total: 0 });
    }
    const ranking = all.get(key) as Ranking;
    ranking.total += count;
    const { best } = ranking;
    // Most keys lose on their count alone, which avoids decoding them to strings.
    if (best.items.length === limit && sign * (count - best.items[0].count) > 0) continue;
    const candidate = { values: valuesAt(i), count };
    if (best.items.length < limit) {
      memory.add(CANDIDATE_BYTES + table.ends[i + 1] - table.ends[i]);
      best.push(candidate);
    } else if (compare(candidate, best.items[0]) < 0) {
      best.items[0] = candidate;
      best.siftDown();
    }
  }
  const order = groupOrder(byFields);
  return [...all.values()].sort((a, b) => order(a.by, b.by));
}
