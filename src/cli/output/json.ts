/** Prints results as JSON Lines. It does not use objects, which would move a name such as "404" to the front. */

import { cellPlacer, inChunks } from '../../base/sparse-rows.js';
import type { Frame } from '../../search/api.js';
import { outputValue } from '../../search/results/result.js';
import type { Row, Value } from '../../spl/rows/row.js';
import { rowsFrames } from './printer.js';

export async function* jsonPrinter(frames: AsyncIterable<Frame>): AsyncGenerator<string> {
  let lineOf: ((row: Row) => string) | undefined;
  for await (const { rows, columns } of rowsFrames(frames)) {
    lineOf ??= lineWriter(columns ?? []);
    yield* inChunks(rows, lineOf);
  }
}

/** The fields that are among the columns come first. */
function lineWriter(columns: readonly string[]): (row: Row) => string {
  const known = new Set(columns);
  const place = cellPlacer([...known], memberOf);
  return (row) => {
    const members = known.size > 0 ? place(row).map(([, member]) => member) : [];
    for (const [name, value] of row) if (!known.has(name)) members.push(memberOf(name, value));
    return `{${members.join()}}\n`;
  };
}

function memberOf(name: string, value: Value): string {
  return `${JSON.stringify(name)}:${JSON.stringify(outputValue(name, value))}`;
}
