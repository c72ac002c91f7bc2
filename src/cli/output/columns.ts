/** Gives rows under one list of columns, which a table or a CSV file must know before its first row. */

import { Spill } from '../../base/spill.js';
import { keepRow, type Row } from '../../spl/rows/row.js';
import type { Printable } from './printer.js';

export interface ColumnedPage {
  readonly columns: readonly string[];
  readonly rows: readonly Row[];
}

/** Rows that wait for the last column to be known go to disk past this much. */
const MAX_HELD_BYTES = 32 * 1024 * 1024;

export async function* inColumns({ pages, columns }: Printable): AsyncGenerator<ColumnedPage> {
  const names = new Set<string>();
  const held: (() => Row[])[] = [];
  let heldBytes = 0;
  let spill: Spill | undefined;
  try {
    for await (const page of pages) {
      const rows = page.rows();
      const known = columns();
      if (known) {
        yield { columns: known, rows };
        continue;
      }
      for (const row of rows) {
        for (const name of row.keys()) names.add(name);
        if (!spill) heldBytes += keepRow(row);
      }
      if (heldBytes > MAX_HELD_BYTES) spill ??= new Spill();
      held.push(spill ? spill.put(rows) : constant(rows));
    }
    const found = [...names];
    for (const load of held) yield { columns: found, rows: load() };
  } finally {
    spill?.close();
  }
}

/** Apart from the loop above, whose closures would keep spilled rows in memory too. */
function constant(rows: Row[]): () => Row[] {
  return () => rows;
}
