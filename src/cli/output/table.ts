/** Results as an aligned table, with bars or a chart where the search calls for them and a terminal can show them. */

import type { View } from '../../spl/command.js';
import type { Row } from '../../spl/row.js';
import { drawResults, tableFor } from '../../ui/text/results.js';
import type { Screen } from '../../ui/text/screen.js';
import { inColumns } from './columns.js';
import type { Printer } from './printer.js';

/** The widths are those of this many rows, so that a long table can stream. */
const ROWS_MEASURED = 1000;

export function tablePrinter(view: View, screen: Screen): Printer {
  return async function* (results) {
    let first: readonly Row[] = [];
    let names: readonly string[] = [];
    let draw: ((rows: readonly Row[]) => string[]) | undefined;
    for await (const { columns, rows } of inColumns(results)) {
      names = columns;
      if (draw) {
        yield text(draw(rows));
        continue;
      }
      first = first.concat(rows);
      if (first.length <= ROWS_MEASURED) continue;
      const table = tableFor(columns, first, screen);
      draw = table.draw;
      yield text([...table.heading, ...draw(first)]);
    }
    if (!draw && first.length > 0) yield text(drawResults(view, names, first, screen));
  };
}

function text(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}
