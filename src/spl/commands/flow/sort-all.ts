/** A stable sort of any number of rows: runs that fit in memory are sorted, put on disk, and merged. */

import { Heap } from '../../../base/heap.js';
import { keepRow, type Pages, type Row } from '../../row.js';
import { MAX_BUFFERED_BYTES, RowBuffer } from '../../row-buffer.js';
import { PAGE_ROWS, pagesOf } from '../../run.js';
import type { RowKeys, RowOrder } from './row-order.js';

const KEY_BYTES = 100;

interface Run {
  readonly number: number;
  readonly rows: Iterator<Row>;
  row: Row;
  keys: RowKeys;
}

export async function* sortAll(input: Pages, order: RowOrder, maxBytes = MAX_BUFFERED_BYTES): Pages {
  const buffer = new RowBuffer(0);
  const runStarts = [0];
  let held: Row[] = [];
  let bytes = 0;
  const endRun = (): void => {
    for (const row of sorted(held, order)) buffer.add(row);
    runStarts.push(buffer.pageCount);
    held = [];
    bytes = 0;
  };
  try {
    for await (const page of input) {
      for (const row of page) {
        if (bytes > maxBytes) endRun();
        bytes += keepRow(row) + KEY_BYTES * order.fields.length;
        held.push(row);
      }
    }
    if (runStarts.length === 1) return yield* pagesOf(sorted(held, order));
    endRun();
    yield* merged(
      runStarts.slice(1).map((end, i) => rowsOf(buffer.pages(runStarts[i], end))),
      order,
    );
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

function* rowsOf(pages: Iterable<Row[]>): Generator<Row> {
  for (const page of pages) yield* page;
}

/** No run is empty. */
function* merged(runs: readonly Iterator<Row>[], order: RowOrder): Generator<Row[]> {
  const heap = new Heap<Run>((a, b) => (order.compare(a.keys, b.keys) || a.number - b.number) < 0);
  runs.forEach((rows, number) => {
    const row: Row = rows.next().value;
    heap.push({ number, rows, row, keys: order.keysOf(row) });
  });
  let page: Row[] = [];
  for (let run = heap.top; run; run = heap.top) {
    page.push(run.row);
    const next = run.rows.next();
    if (next.done) {
      heap.pop();
    } else {
      run.row = next.value;
      run.keys = order.keysOf(run.row);
      heap.settleTop();
    }
    if (page.length < PAGE_ROWS) continue;
    yield page;
    page = [];
  }
  yield page;
}
