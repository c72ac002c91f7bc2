/** Results as an aligned table, with bars or a chart where the search calls for them and a terminal can show them. */

import { inPieces } from '../../base/sparse-rows.js';
import { drawResults, tableFor } from '../../render/results.js';
import type { Screen } from '../../render/screen.js';
import type { View } from '../../spl/command.js';
import { type Row, setField } from '../../spl/rows/row.js';
import { inColumns } from './columns.js';
import type { Printable, Printer } from './printer.js';

/** The widths are those of this many rows, so that a long table can stream. */
const ROWS_MEASURED = 1000;
const WIDE = 120;

export function tablePrinter(view: View, screen: Screen): Printer {
  return async function* (results) {
    let first: readonly Row[] = [];
    let names: readonly string[] = [];
    let drawRow: ((row: Row) => string) | undefined;
    for await (const { columns, rows } of inColumns(results)) {
      names = columns;
      if (drawRow) {
        yield* inPieces(rows, drawRow);
        continue;
      }
      first = first.concat(rows);
      if (first.length <= ROWS_MEASURED) continue;
      const { heading, draw } = tableFor(columns, first, screen);
      drawRow = (row) => text(draw([row]));
      yield text(heading);
      yield* inPieces(first, drawRow);
    }
    if (!drawRow && first.length > 0) yield* inPieces(drawResults(view, names, first, screen), (line) => `${line}\n`);
  };
}

/** A pattern needs the width of a terminal, so its example is left out and its times are to the second. */
export function patternPrinter(screen: Screen): Printer {
  const print = tablePrinter('table', screen);
  async function* brief(pages: Printable['pages']): Printable['pages'] {
    for await (const page of pages) {
      for (const row of page.rows()) {
        for (const name of ['first', 'last'])
          setField(
            row,
            name,
            row
              .get(name)
              ?.toString()
              .replace(/^(\d{4}-\d\d-\d\d)T([\d:]{8}).*/, '$1 $2'),
          );
      }
      yield page;
    }
  }
  const rank = (name: string): number => ['count', 'first', 'last', 'pattern'].indexOf(name);
  const isShown = (name: string): boolean => name !== 'example' && (name !== 'last' || screen.width >= WIDE);
  return ({ pages, columns }) =>
    print({
      pages: brief(pages),
      columns: () =>
        columns()
          ?.filter(isShown)
          .sort((a, b) => rank(a) - rank(b)),
    });
}

function text(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}
