import { Heap } from '../../../base/heap.js';
import { formatCount } from '../../../base/text.js';
import { COUNT } from '../../arguments.js';
import type { Aggregate, CommandDefinition, Rank } from '../../command.js';
import { MemoryBudget } from '../../memory.js';
import { type Needs, needing } from '../../needs.js';
import { keepRow, type Row } from '../../row.js';
import { firstRows } from '../../run.js';
import { compareRanks } from '../../stats/reducer.js';
import { DEFAULT_ROWS } from './head.js';
import { type RowKeys, RowOrder } from './row-order.js';
import { sortAll } from './sort-all.js';

export const DEFAULT_SORT_LIMIT = 10_000;

const HEAD_FOLLOWS = /\|\s*head(?:\s+(?:limit\s*=\s*)?(\d+))?\s*(?=[|\]]|$)/iy;

export const sort: CommandDefinition = {
  name: 'sort',
  syntax: 'sort [N] [-|+]FIELD|num(FIELD)|str(FIELD)|ip(FIELD)... [d|desc]',
  summary: 'Orders the rows, and keeps the first N: 10,000 by default, and all with 0. A minus means descending.',
  example: 'status=500 | sort -duration_ms, path',
  parse(args) {
    const options = args.options({ limit: COUNT });
    const count = args.count();
    const order = RowOrder.parse(args);
    const given = count ?? options.limit;
    const needs = (after: Needs): Needs => needing(order.fields, after);
    if (given === 0 || (given ?? 0) > DEFAULT_SORT_LIMIT) {
      return {
        kind: 'sequential',
        needs,
        start: () => ({ run: (input) => firstRows(sortAll(input, order), given || Number.POSITIVE_INFINITY) }),
      };
    }
    // The default limit takes nothing from a head that wants fewer rows.
    const head = args.cursor.ahead(HEAD_FOLLOWS);
    const wanted = given ?? (head ? Number(head[1] ?? DEFAULT_ROWS) : Number.POSITIVE_INFINITY);
    return {
      kind: 'mergeable',
      needs,
      start: ({ warn }) =>
        wanted > DEFAULT_SORT_LIMIT ? new BestRows(order, DEFAULT_SORT_LIMIT, warn) : new BestRows(order, wanted),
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

interface State {
  readonly rows: readonly Ranked[];
  readonly dropped: number;
}

class BestRows implements Aggregate {
  /** The worst is on top. */
  private readonly heap = new Heap<Entry>((a, b) => this.compare(a.keys, a.rank, b) > 0);
  private readonly budget = new MemoryBudget('sort', 'Write "sort 0", which uses the disk, or sort fewer fields.');
  private dropped = 0;

  constructor(
    private readonly order: RowOrder,
    private readonly limit: number,
    private readonly warn?: (message: string) => void,
  ) {}

  add(row: Row, rank: Rank): void {
    const { heap, order } = this;
    if (heap.items.length === this.limit) {
      this.dropped++;
      const worst = heap.top;
      if (!worst || this.compare(order.keysOf(row), rank, worst) > 0) return;
      heap.pop();
      this.budget.add(-worst.bytes);
    }
    const bytes = keepRow(row);
    this.budget.add(bytes);
    heap.push({ row, rank: [...rank], keys: order.keysOf(row), bytes });
  }

  state(): State {
    return { rows: this.heap.items.map(({ row, rank }) => ({ row, rank })), dropped: this.dropped };
  }

  merge(state: unknown): void {
    const { rows, dropped } = state as State;
    this.dropped += dropped;
    for (const { row, rank } of rows) this.add(row, rank);
  }

  finish(): Row[] {
    const { limit, dropped } = this;
    if (dropped > 0)
      this.warn?.(
        `sort kept the first ${formatCount(limit)} of ${formatCount(limit + dropped)} rows. "sort 0" keeps all.`,
      );
    return this.heap.items.sort((a, b) => this.compare(a.keys, a.rank, b)).map(({ row }) => row);
  }

  private compare(keys: RowKeys, rank: Rank, other: Entry): number {
    return this.order.compare(keys, other.keys) || compareRanks(rank, other.rank);
  }
}
