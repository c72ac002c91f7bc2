/** Results as CSV. A multivalue is one cell, with a value on each line. */

import { csvLines } from '../../base/csv.js';
import { outputValue } from '../../search/result.js';
import { type Row, textOf } from '../../spl/row.js';
import { inColumns } from './columns.js';
import type { Printable } from './printer.js';

export async function* csvPrinter(results: Printable): AsyncGenerator<string> {
  let hasHeader = false;
  for await (const { columns, rows } of inColumns(results)) {
    if (!hasHeader) yield csvLines([columns]);
    hasHeader = true;
    yield csvLines(rows.map((row) => columns.map((name) => cellOf(row, name))));
  }
}

function cellOf(row: Row, name: string): string {
  const value = row.get(name);
  return value === undefined ? '' : textOf(outputValue(name, value));
}
