import { groupBy } from '../../base/group-by.js';
import type { Columns } from '../command.js';
import { type Arguments, BOOLEAN, COUNT, type Options, oneOf, TEXT } from '../parse/arguments.js';
import { joinColumns } from '../rows/columns.js';
import { requiring, requiringAll } from '../rows/required-fields.js';
import { isInternal, numberOf, type Pages, type Row } from '../rows/row.js';
import { rowKey } from '../rows/row-key.js';
import { holdRows } from '../runtime/memory.js';
import { RowBuffer } from '../runtime/row-buffer.js';
import { PAGE_ROWS } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';
import { runSubsearch, SUBSEARCH_OPTIONS } from './shared/subsearch-rows.js';

const OPTIONS = {
  ...SUBSEARCH_OPTIONS,
  type: oneOf('inner', 'left', 'outer'),
  max: COUNT,
  overwrite: BOOLEAN,
  usetime: BOOLEAN,
  earlier: BOOLEAN,
  left: TEXT,
  right: TEXT,
};
type JoinOptions = Options<typeof OPTIONS>;

/** The fields to join on: `left[i]` must equal `right[i]`. */
interface Keys {
  readonly left: readonly string[];
  readonly right: readonly string[];
}

const KEY_BYTES = 120;
/** Below this many rows, a linear search of a group is faster than building a tree. */
const LONG_GROUP_ROWS = 32;
const ADVICE = 'End it with "| table" and only the fields that you need, narrow it, or use stats with BY instead.';

const EQUATION = /([^\s=.,|[\]]+)\.([^\s=,|[\]]+)\s*==?\s*([^\s=.,|[\]]+)\.([^\s=,|[\]]+)/y;

export const join: CommandDefinition = {
  name: 'join',
  syntax:
    'join [type=inner|left] [max=N] [overwrite=BOOL] [usetime=BOOL] [earlier=BOOL] [maxout=N] ' +
    '[FIELD... | left=L right=R where L.FIELD=R.FIELD...] [SUBSEARCH]',
  summary:
    'Adds to each row the fields of the first row of a subsearch that has the same values. max=0 takes them all.',
  example: 'error | join request_id [search "request started" | table request_id user]',
  parse(args) {
    const options = args.options(OPTIONS);
    const fields = args.fields('where');
    const equations = fields.length === 0 && args.keyword('where') ? parseEquations(args, options) : undefined;
    const pipeline = args.subsearch();
    const keys = equations ?? { left: fields, right: fields };
    const prefixed = (names: Columns, alias: string | undefined): Columns => names?.map((name) => aliased(name, alias));
    return {
      kind: 'sequential',
      requiredFields: (after) =>
        keys.left.length === 0 || options.left
          ? requiringAll(requiring([...keys.left, ...unaliased(after, options.left)]))
          : requiring([...keys.left, ...(options.usetime ? ['_time'] : [])], after),
      start(environment) {
        let added: Columns;
        return {
          columns: (before) => joinColumns(prefixed(before, options.left), prefixed(added, options.right)),
          async *run(input) {
            const memory = environment.memory.account('the subsearch of join', ADVICE);
            // Some fields exist only where they are named.
            const wanted = requiringAll(
              new Set([...keys.right, ...unaliased(environment.requiredAfter, options.right)]),
            );
            const output = runSubsearch(pipeline, environment, options.maxout, wanted);
            const rows = await holdRows(output, memory);
            memory.add(rows.length * KEY_BYTES);
            added = output.columns();
            if (keys.left.length > 0) return yield* joined(input, rows, keys, options);
            const names = new Set<string>();
            for (const row of rows) for (const name of row.keys()) names.add(name);
            const onShared = (buffer: RowBuffer): Pages => {
              const shared = [...buffer.names].filter((name) => names.has(name));
              if (shared.length === 0 && rows.length > 0 && buffer.names.size > 0)
                environment.warn('join matched nothing, because its two sides have no field in common.');
              return joined(buffer.pages(), shared.length > 0 ? rows : [], { left: shared, right: shared }, options);
            };
            yield* RowBuffer.over(input, environment.memory, onShared);
          },
        };
      },
    };
  },
};

function parseEquations(args: Arguments, { left, right }: JoinOptions): Keys {
  const keys = { left: [] as string[], right: [] as string[] };
  do {
    const start = args.next();
    const [, firstAlias, first, secondAlias, second] = args.cursor.match(EQUATION) ?? [];
    const isSwapped = firstAlias === right && secondAlias === left;
    if (first === undefined || !(isSwapped || (firstAlias === left && secondAlias === right)))
      args.fail('join needs a test such as L.id=R.id here, where left=L and right=R have named the two sides.', start);
    keys.left.push(isSwapped ? second : first);
    keys.right.push(isSwapped ? first : second);
  } while (args.keyword('and') || args.cursor.sees(EQUATION));
  return keys;
}

async function* joined(
  input: Pages | Iterable<Row[]>,
  others: readonly Row[],
  keys: Keys,
  options: JoinOptions,
): Pages {
  const { type = 'inner', max = 1, overwrite = true, usetime = false, earlier = true } = options;
  const groups = groupBy(others, (other) => rowKey(other, keys.right));
  // A row that lacks a key field joins nothing.
  groups.delete(undefined);
  const inTime = usetime ? timeFilter(earlier) : undefined;
  const add = (into: Row, from: Row, alias: string | undefined): Row => {
    for (const [name, value] of from)
      if (overwrite || !into.has(aliased(name, alias))) into.set(aliased(name, alias), value);
    return into;
  };

  for await (const page of input) {
    const output: Row[] = [];
    for (const row of page) {
      let matches = 0;
      const group = groups.get(rowKey(row, keys.left)) ?? [];
      for (const other of inTime ? inTime(group, row) : group) {
        output.push(add(add(new Map(), row, options.left), other, options.right));
        if (++matches === max) break;
        if (output.length >= PAGE_ROWS) yield output.splice(0);
      }
      if (matches === 0 && type !== 'inner') output.push(add(new Map(), row, options.left));
      if (output.length >= PAGE_ROWS) yield output.splice(0);
    }
    yield output;
  }
}

/** For `usetime`: yields a group's rows that are no later (or no earlier) than a row. A tree skips the others. */
function timeFilter(earlier: boolean): (group: readonly Row[], row: Row) => Iterable<Row> {
  const timeOf = (row: Row): number => (earlier ? 1 : -1) * (numberOf(row.get('_time')) ?? Number.NaN);
  const trees = new Map<readonly Row[], Float64Array>();
  return function* (group, row) {
    const time = timeOf(row);
    if (group.length < LONG_GROUP_ROWS) return yield* group.filter((other) => timeOf(other) <= time);
    const tree = trees.get(group) ?? minSegmentTree(group.map(timeOf));
    trees.set(group, tree);
    const leaves = tree.length / 2;
    const pending = [1];
    for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
      if (!(tree[node] <= time)) continue;
      if (node >= leaves) yield group[node - leaves];
      else pending.push(2 * node + 1, 2 * node);
    }
  };
}

/** Builds a min segment tree. The leaves are its second half, and node N is the least of 2N and 2N + 1, or NaN. */
function minSegmentTree(numbers: readonly number[]): Float64Array {
  const leaves = 2 ** Math.ceil(Math.log2(numbers.length));
  const tree = new Float64Array(2 * leaves).fill(Number.NaN);
  tree.set(numbers, leaves);
  for (let node = leaves - 1; node > 0; node--) {
    const [left, right] = [tree[2 * node], tree[2 * node + 1]];
    tree[node] = Number.isNaN(left) || right < left ? right : left;
  }
  return tree;
}

function unaliased(names: Iterable<string> = [], alias: string | undefined): string[] {
  return Array.from(names, (name) => (alias && name.startsWith(`${alias}.`) ? name.slice(alias.length + 1) : name));
}

function aliased(name: string, alias: string | undefined): string {
  return alias === undefined || isInternal(name) ? name : `${alias}.${name}`;
}
