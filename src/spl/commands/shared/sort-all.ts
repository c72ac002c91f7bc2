/** A stable external merge sort. Runs that fit in memory are sorted, spilled to disk, and then merged. */

import { Heap } from '../../../base/heap.js';
import { keepRow, type Pages, type Row } from '../../rows/row.js';
import type { MemoryScope } from '../../runtime/memory.js';
import { MAX_BUFFERED_BYTES, MAX_PAGE_BYTES, RowBuffer } from '../../runtime/row-buffer.js';
import { pagesOf } from '../../runtime/run.js';
import type { RowKeys, RowOrder } from './row-order.js';

const KEY_BYTES = 100;
/** The size at which a run ends early, once the search has little memory left. */
const SHORT_RUN_BYTES = 4 * 1024 * 1024;

interface Run {
  readonly number: number;
  readonly rows: Iterator<Row>;
  row: Row;
  keys: RowKeys;
}

export async function* sortAll(
  input: Pages,
  order: RowOrder,
  memory: MemoryScope,
  maxBytes = MAX_BUFFERED_BYTES,
): Pages {
  const buffer = new RowBuffer(memory, 0);
  const account = memory.account('sort');
  const runStarts = [0];
  let held: Row[] = [];
  const isFull = (): boolean =>
    account.bytes > maxBytes || (account.bytes > SHORT_RUN_BYTES && !memory.canHold(MAX_BUFFERED_BYTES));
  const endRun = (): void => {
    for (const row of sorted(held, order)) buffer.add(row);
    runStarts.push(buffer.pageCount);
    held = [];
    account.clear();
  };
  try {
    for await (const page of input) {
      for (const row of page) {
        if (isFull()) endRun();
        account.add(keepRow(row) + KEY_BYTES * order.fields.length);
        held.push(row);
      }
    }
    if (runStarts.length === 1) return yield* pagesOf(sorted(held, order));
    endRun();
    account.add(MAX_PAGE_BYTES * runStarts.length);
    const runs = runStarts.slice(1).map((end, i) => buffer.rows(runStarts[i], end));
    yield* pagesOf(merged(runs, order));
  } finally {
    buffer.close();
  }
}

function sorted(rows: readonly Row[], order: RowOrder): Row[] {
  return rows
    .map((row) => ({ row, keys: order.keysOf(row) }))
    .sort((a, b) => order.compare(a.keys, b.keys))
    .map(({ row }) => row);
}

/** Merges sorted runs, none of which may be empty. */
function* merged(runs: readonly Iterator<Row>[], order: RowOrder): Generator<Row> {
  const heap = new Heap<Run>((a, b) => (order.compare(a.keys, b.keys) || a.number - b.number) < 0);
  runs.forEach((rows, number) => {
    const row: Row = rows.next().value;
    heap.push({ number, rows, row, keys: order.keysOf(row) });
  });
  for (let run = heap.top; run; run = heap.top) {
    yield run.row;
    const next = run.rows.next();
    if (next.done) {
      heap.pop();
    } else {
      run.row = next.value;
      run.keys = order.keysOf(run.row);
      heap.siftDown();
    }
  }
}
