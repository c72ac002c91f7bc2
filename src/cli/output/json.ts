/** Prints results as JSON Lines. It does not use objects, which would move a name such as "404" to the front. */

import { cellPlacer, inChunks } from '../../base/sparse-rows.js';
import { outputValue } from '../../search/results/result.js';
import type { Row, Value } from '../../spl/rows/row.js';
import { type Printer, rowsFrames } from './printer.js';

type Member = (name: string, value: Value) => string;

/** With `isTyped`, a value is a number if a reader would get the very same text back from it. */
export function jsonPrinter(isTyped: boolean): Printer {
  const memberOf: Member = (name, value) => {
    const text = outputValue(name, value);
    const shown = !isTyped ? text : typeof text === 'string' ? typed(text) : text.map(typed);
    return `${JSON.stringify(name)}:${JSON.stringify(shown)}`;
  };
  return async function* (frames) {
    let lineOf: ((row: Row) => string) | undefined;
    for await (const { rows, columns } of rowsFrames(frames)) {
      lineOf ??= lineWriter(columns ?? [], memberOf);
      yield* inChunks(rows, lineOf);
    }
  };
}

/** The fields that are among the columns come first. */
function lineWriter(columns: readonly string[], memberOf: Member): (row: Row) => string {
  const known = new Set(columns);
  const place = cellPlacer([...known], memberOf);
  return (row) => {
    const members = known.size > 0 ? place(row).map(([, member]) => member) : [];
    for (const [name, value] of row) if (!known.has(name)) members.push(memberOf(name, value));
    return `{${members.join()}}\n`;
  };
}

function typed(text: string): string | number {
  const number = Number(text);
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && String(number) === text ? number : text;
}
