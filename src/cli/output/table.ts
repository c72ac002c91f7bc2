/** Prints results as an aligned table, with bars or a chart if the search's view has them. */

import { inChunks } from '../../base/sparse-rows.js';
import { drawResults, tableFor } from '../../render/results.js';
import type { Screen } from '../../render/screen.js';
import type { Frame } from '../../search/api.js';
import type { View } from '../../spl/command.js';
import { type Row, setField, type Value } from '../../spl/rows/row.js';
import { inColumns } from './columns.js';
import { type Printer, rowsFrames } from './printer.js';

/** Column widths are measured on this many rows, so that a long table can be streamed. */
const ROWS_MEASURED = 1000;
const WIDE = 120;

export function tablePrinter(view: View, screen: Screen): Printer {
  return async function* (frames) {
    let first: readonly Row[] = [];
    let names: readonly string[] = [];
    let drawRow: ((row: Row) => string) | undefined;
    for await (const { columns, rows } of inColumns(frames)) {
      names = columns;
      if (drawRow) {
        yield* inChunks(rows, drawRow);
        continue;
      }
      first = first.concat(rows);
      if (first.length <= ROWS_MEASURED) continue;
      const { heading, draw } = tableFor(columns, first, screen);
      drawRow = (row) => text(draw([row]));
      yield text(heading);
      yield* inChunks(first, drawRow);
    }
    if (!drawRow && first.length > 0) yield* inChunks(drawResults(view, names, first, screen), (line) => `${line}\n`);
  };
}

/** Prints each row as it comes. The header is printed again when a row needs wider columns than those before it. */
export function followedTablePrinter(screen: Screen): Printer {
  return async function* (frames) {
    let widest: readonly Row[] = [];
    let heading = '';
    for await (const { columns, rows } of inColumns(frames)) {
      const table = tableFor(columns, [...widest, ...rows], screen);
      const layout = `${table.table.width} ${table.heading}`;
      if (layout !== heading) {
        widest = [...widest, ...rows];
        heading = layout;
        yield text(table.heading);
      }
      yield* inChunks(rows, (row) => text(table.draw([row])));
    }
  };
}

/** A pattern needs the width of a terminal, so its example is left out and its times are to the second. */
export function patternPrinter(screen: Screen): Printer {
  const rank = (name: string): number => ['count', 'first', 'last', 'pattern'].indexOf(name);
  const isShown = (name: string): boolean => name !== 'example' && (name !== 'last' || screen.width >= WIDE);
  const toSeconds = (time: Value | undefined): string | undefined =>
    time?.toString().replace(/^(\d{4}-\d\d-\d\d)T([\d:]{8}).*/, '$1 $2');
  async function* shortened(frames: AsyncIterable<Frame>): AsyncGenerator<Frame> {
    for await (const frame of rowsFrames(frames)) {
      for (const row of frame.rows) for (const name of ['first', 'last']) setField(row, name, toSeconds(row.get(name)));
      yield { ...frame, columns: frame.columns?.filter(isShown).sort((a, b) => rank(a) - rank(b)) };
    }
  }
  return (frames) => tablePrinter('table', screen)(shortened(frames));
}

function text(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}
