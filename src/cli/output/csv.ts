/** Prints results as CSV. A multivalue is one cell, with a value on each line. */

import { csvLine, csvRowWriter } from '../../base/csv.js';
import { inChunks } from '../../base/sparse-rows.js';
import type { Frame } from '../../search/api.js';
import { outputValue } from '../../search/results/result.js';
import { type Row, textOf, type Value } from '../../spl/rows/row.js';
import { inColumns } from './columns.js';

export async function* csvPrinter(frames: AsyncIterable<Frame>): AsyncGenerator<string> {
  let lineOf: ((row: Row) => string) | undefined;
  for await (const { columns, rows } of inColumns(frames)) {
    if (!lineOf) yield csvLine(columns);
    lineOf ??= csvRowWriter(columns, (name, value: Value) => textOf(outputValue(name, value)));
    yield* inChunks(rows, lineOf);
  }
}
