import { Heap } from '../../base/heap.js';
import type { Aggregate, Command, Rank } from '../command.js';
import { COUNT } from '../parse/arguments.js';
import { type RequiredFields, requiring } from '../rows/required-fields.js';
import { keepRow, type Row } from '../rows/row.js';
import { FEWER_ROWS, type MemoryAccount } from '../runtime/memory.js';
import { firstRows } from '../runtime/run.js';
import { compareRanks } from '../stats/reducer.js';
import type { CommandDefinition } from './definition.js';
import { type RowKeys, RowOrder } from './shared/row-order.js';
import { sortAll } from './shared/sort-all.js';

/** The largest limit for which a sort uses a heap, which can run in the scan threads. More needs a full sort. */
const MAX_TOP_ROWS = 10_000;

export const sort: CommandDefinition = {
  name: 'sort',
  syntax: 'sort [N] [-|+]FIELD|num(FIELD)|str(FIELD)|ip(FIELD)... [d|desc]',
  summary: 'Orders the rows, and keeps them all, or the first N. A minus means descending.',
  example: 'status=500 | sort -duration_ms, path',
  parse(args) {
    const options = args.options({ limit: COUNT });
    const count = args.count();
    const start = args.next();
    const order = RowOrder.parse(args);
    const criteria = args.cursor.text.slice(start, args.cursor.position).trim();
    const limit = (count ?? options.limit) || Number.POSITIVE_INFINITY;
    const requiredFields = (after: RequiredFields): RequiredFields => requiring(order.fields, after);
    const topRows = (wanted: number): Command => ({
      kind: 'mergeable',
      requiredFields,
      start: ({ memory }) => new BestRows(order, wanted, memory.account('sort', FEWER_ROWS)),
    });
    if (limit <= MAX_TOP_ROWS) return topRows(limit);
    return {
      kind: 'sequential',
      requiredFields,
      sorting: {
        field: order.fields[0],
        top: (wanted) =>
          wanted > 0 && wanted <= MAX_TOP_ROWS
            ? { text: `sort ${wanted} ${criteria}`, command: topRows(wanted) }
            : undefined,
      },
      start: ({ memory }) => ({ run: (input) => firstRows(sortAll(input, order, memory), limit) }),
    };
  },
};

interface Ranked {
  readonly row: Row;
  readonly rank: Rank;
}

interface Entry extends Ranked {
  readonly keys: RowKeys;
  readonly bytes: number;
}

class BestRows implements Aggregate {
  /** The best rows so far. The worst of them is on top, so that a better row can replace it. */
  private readonly heap = new Heap<Entry>((a, b) => this.compare(a.keys, a.rank, b) > 0);

  constructor(
    private readonly order: RowOrder,
    private readonly limit: number,
    private readonly budget: MemoryAccount,
  ) {}

  add(row: Row, rank: Rank): void {
    const { heap, order } = this;
    if (heap.items.length === this.limit) {
      const worst = heap.top;
      if (!worst || this.compare(order.keysOf(row), rank, worst) > 0) return;
      heap.pop();
      this.budget.add(-worst.bytes);
    }
    const bytes = keepRow(row);
    this.budget.add(bytes);
    heap.push({ row, rank: [...rank], keys: order.keysOf(row), bytes });
  }

  state(): Ranked[] {
    return this.heap.items.map(({ row, rank }) => ({ row, rank }));
  }

  merge(state: unknown): void {
    for (const { row, rank } of state as Ranked[]) this.add(row, rank);
  }

  finish(): Row[] {
    return this.heap.items.sort((a, b) => this.compare(a.keys, a.rank, b)).map(({ row }) => row);
  }

  private compare(keys: RowKeys, rank: Rank, other: Entry): number {
    return this.order.compare(keys, other.keys) || compareRanks(rank, other.rank);
  }
}
