import { Heap } from '../../base/heap.js';
import type { Aggregate, CommandDefinition, MergeableCommand } from '../command.js';
import { type Arguments, BOOLEAN, COUNT, TEXT } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import type { Row } from '../rows/row.js';
import type { MemoryAccount, MemoryScope } from '../runtime/memory.js';
import { groupField, parseBy } from '../stats/clauses.js';
import { groupKeys, groupOrder, groupRow, keyOf, valuesOfKey } from '../stats/groups.js';
import { Tallies, type TallyState } from '../stats/tallies.js';

const SYNTAX =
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
const ENTRANT_BYTES = 140;

export const top: CommandDefinition = {
  name: 'top',
  syntax: `top ${SYNTAX}`,
  summary: 'Gives the most common values, with their counts and percentages. A limit of 0 gives all.',
  example: 'status>=500 | top 5 uri_path',
  parse: (args) => parseRanking(args, 'top', -1),
};

export const rare: CommandDefinition = {
  name: 'rare',
  syntax: `rare ${SYNTAX}`,
  summary: 'Gives the least common values, with their counts and percentages. A limit of 0 gives all.',
  example: '* | rare user BY host',
  parse: (args) => parseRanking(args, 'rare', 1),
};

interface Entrant {
  readonly values: readonly string[];
  readonly count: number;
}

/** The ranked values for one combination of the BY fields. */
interface Ranking {
  readonly by: readonly string[];
  /** The best values so far. The worst of them is on top, so that a better one can replace it. */
  readonly best: Heap<Entrant>;
  total: number;
}

function parseRanking(args: Arguments, name: string, sign: number): MergeableCommand {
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
  const compare = (a: Entrant, b: Entrant): number => sign * (a.count - b.count) || byValues(a.values, b.values);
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
    requiredFields: () => requiring(fields),
    start: ({ memory }) =>
      startRanking(name, memory, { fields, by, limit, sign, compare }, rowsOf, [...fields, ...added]),
  };
}

interface Contest {
  readonly fields: readonly string[];
  /** The BY fields, which are also the first entries of `fields`. */
  readonly by: readonly string[];
  readonly limit: number;
  readonly sign: number;
  compare(a: Entrant, b: Entrant): number;
}

function startRanking(
  name: string,
  scope: MemoryScope,
  contest: Contest,
  rowsOf: (ranking: Ranking) => Iterable<Row>,
  columns: readonly string[],
): Aggregate {
  const { fields } = contest;
  const memory = scope.account(name, 'Use fields with fewer distinct values, or narrow the search.');
  const tallies = new Tallies(memory);
  return {
    add(row) {
      const keys = groupKeys(row, fields);
      if (typeof keys === 'string') tallies.add(keys);
      else for (const key of keys ?? []) tallies.add(key);
    },
    state: () => tallies.state(),
    merge: (state) => tallies.merge(state as TallyState),
    *finish() {
      for (const ranking of rankings(tallies, contest, memory)) yield* rowsOf(ranking);
    },
    columns: () => columns,
  };
}

function rankings(
  tallies: Tallies,
  { fields, by: byFields, limit, sign, compare }: Contest,
  memory: MemoryAccount,
): Ranking[] {
  const all = new Map<string, Ranking>();
  const valuesAt = (i: number): string[] => valuesOfKey(tallies.keyAt(i), fields.length);
  for (let i = 0; i < tallies.size; i++) {
    const count = tallies.counts[i];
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
    const entrant = { values: valuesAt(i), count };
    if (best.items.length < limit) {
      memory.add(ENTRANT_BYTES + tallies.ends[i + 1] - tallies.ends[i]);
      best.push(entrant);
    } else if (compare(entrant, best.items[0]) < 0) {
      best.items[0] = entrant;
      best.settleTop();
    }
  }
  const order = groupOrder(byFields);
  return [...all.values()].sort((a, b) => order(a.by, b.by));
}
