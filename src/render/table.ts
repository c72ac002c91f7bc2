/** Aligns text in columns. Where they do not fit, the widest are wrapped; nothing is cut off. */

import type { PlacedCell } from '../base/sparse-rows.js';
import { printable } from '../base/text.js';
import { padded, widthOf, wrapped } from './cells.js';
import type { Screen } from './screen.js';

export interface TableColumn {
  readonly title: string;
  readonly isNumeric?: boolean;
}

/** A row's cells from left to right. An empty cell may be left out. */
type Cells = readonly PlacedCell<string>[];

const GAP = '  ';
/** No column is wrapped to less than this. A table that still does not fit runs over the screen's edge. */
const MIN_WRAPPED_WIDTH = 20;

export class Table {
  readonly heading: string[];
  private readonly widths: number[];
  /** The offset at which each column starts, plus one for the end of the table. */
  private readonly starts = [0];

  /** The columns' widths are taken from the rows in `sample`. */
  constructor(
    private readonly columns: readonly TableColumn[],
    sample: readonly Cells[],
    screen: Screen,
  ) {
    const titles = columns.map(({ title }, i) => [i, title] as const);
    const widest = columns.map(() => 1);
    for (const row of [titles, ...sample])
      for (const [i, cell] of row) for (const line of linesOf(cell)) widest[i] = Math.max(widest[i], widthOf(line));
    this.widths = fitted(widest, screen.width - GAP.length * (columns.length - 1));
    for (const [i, width] of this.widths.entries()) this.starts.push(this.starts[i] + width + GAP.length);
    this.heading = this.drawRow(titles).map((line) => screen.paint('bold', line));
  }

  get width(): number {
    return this.starts[this.widths.length] - GAP.length;
  }

  drawRow(row: Cells): string[] {
    const { columns, widths, starts } = this;
    const lines = [''];
    const ends = [0];
    for (const [i, cell] of row) {
      const parts = linesOf(cell).flatMap((line) => wrapped(line, Math.max(widths[i], MIN_WRAPPED_WIDTH)));
      for (const [n, part] of parts.entries()) {
        const gap = ' '.repeat(starts[i] - (ends[n] ?? 0));
        lines[n] = (lines[n] ?? '') + gap + padded(part, widths[i], columns[i].isNumeric ? 'left' : 'right');
        ends[n] = starts[i] + widths[i];
      }
    }
    return lines.map((line) => line.trimEnd());
  }
}

function linesOf(cell: string): string[] {
  return printable(cell).replaceAll('\t', '  ').split('\n');
}

/** Narrow columns keep their widths, and the others share what is left. */
function fitted(widths: readonly number[], available: number): number[] {
  let left = available;
  for (const [i, width] of widths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (widths.length - i));
    if (width > share) return widths.map((wanted) => Math.min(wanted, Math.max(share, MIN_WRAPPED_WIDTH)));
    left -= width;
  }
  return [...widths];
}
