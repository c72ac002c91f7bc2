/** Gives rows under one list of columns, which a table or a CSV file must know before its first row. */

import { Spill } from '../../base/spill.js';
import type { Frame } from '../../search/api.js';
import { keepRow, type Row } from '../../spl/rows/row.js';
import { rowsFrames } from './printer.js';

export interface ColumnedPage {
  readonly columns: readonly string[];
  readonly rows: readonly Row[];
}

/** When the columns are not known, all rows must be seen first. Past this size, they wait on disk. */
const MAX_HELD_BYTES = 32 * 1024 * 1024;

export async function* inColumns(frames: AsyncIterable<Frame>): AsyncGenerator<ColumnedPage> {
  const names = new Set<string>();
  const held: (() => readonly Row[])[] = [];
  let heldBytes = 0;
  let spill: Spill | undefined;
  try {
    for await (const { rows, columns } of rowsFrames(frames)) {
      if (columns) {
        yield { columns, rows };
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

/** A separate function, because a closure made in the loop would keep the spilled rows in memory too. */
function constant(rows: readonly Row[]): () => readonly Row[] {
  return () => rows;
}
