import { Heap } from '../../../base/heap.js';
import { type Arguments, BOOLEAN, COUNT, TEXT } from '../../arguments.js';
import type { CommandDefinition, MergeableCommand } from '../../command.js';
import { MemoryBudget } from '../../memory.js';
import { needing } from '../../needs.js';
import type { Row } from '../../row.js';
import { groupField, parseBy } from '../../stats/clauses.js';
import { COUNTING, type Count } from '../../stats/functions/count.js';
import { type Group, Groups, groupOrder, groupRow, keyOf } from '../../stats/groups.js';

const SYNTAX =
  '[N | limit=10] [countfield=count] [percentfield=percent] [showcount=t] [showperc=t] [useother=f] [otherstr=OTHER] FIELD... [BY FIELD...]';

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

/** The values that go with one combination of the BY fields. */
interface Ranking {
  readonly by: readonly string[];
  /** The worst of them is on top, to be pushed out by a better one. */
  readonly best: Heap<Group<Count>>;
  total: number;
}

function parseRanking(args: Arguments, name: string, sign: number): MergeableCommand {
  const options = args.options({
    limit: COUNT,
    countfield: TEXT,
    percentfield: TEXT,
    showcount: BOOLEAN,
    showperc: BOOLEAN,
    useother: BOOLEAN,
    otherstr: TEXT,
  });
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
  const compare = (a: Group<Count>, b: Group<Count>): number =>
    sign * (a.state.count - b.state.count) || byValues(a.values, b.values);
  const rowsOf = (ranking: Ranking): Row[] => {
    const best = ranking.best.items.sort(compare);
    const rows = best.map(({ values, state }) => rowOf(values, state.count, ranking.total));
    const others = best.reduce((left, { state }) => left - state.count, ranking.total);
    const otherValues = fields.map((_, i) => ranking.by[i] ?? options.otherstr ?? 'OTHER');
    return options.useother && others > 0 ? [...rows, rowOf(otherValues, others, ranking.total)] : rows;
  };
  return {
    kind: 'mergeable',
    view: 'bars',
    needs: () => needing(fields),
    start() {
      const memory = new MemoryBudget(name, 'Use fields with fewer distinct values, or narrow the search.');
      const groups = new Groups(fields, COUNTING, memory);
      return {
        add: (row, rank) => groups.add(row, rank),
        state: () => groups.states,
        merge: (states) => groups.merge(states),
        finish: () => rankings(groups.all(), by, limit, compare).flatMap(rowsOf),
        columns: () => [...fields, ...added],
      };
    },
  };
}

function rankings(
  groups: Iterable<Group<Count>>,
  byFields: readonly string[],
  limit: number,
  compare: (a: Group<Count>, b: Group<Count>) => number,
): Ranking[] {
  const all = new Map<string, Ranking>();
  for (const group of groups) {
    const by = group.values.slice(0, byFields.length);
    const key = keyOf(by);
    const ranking = all.get(key) ?? { by, best: new Heap((a, b) => compare(a, b) > 0), total: 0 };
    all.set(key, ranking);
    ranking.total += group.state.count;
    const { best } = ranking;
    if (best.items.length < limit) best.push(group);
    else if (compare(group, best.items[0]) < 0) {
      best.items[0] = group;
      best.settleTop();
    }
  }
  const order = groupOrder(byFields);
  return [...all.values()].sort((a, b) => order(a.by, b.by));
}
