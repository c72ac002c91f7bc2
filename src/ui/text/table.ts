/** Aligns text in columns. Where they do not fit, the widest are wrapped; nothing is cut off. */

import { printable } from '../../base/text.js';
import { padded, widthOf, wrapped } from './cells.js';
import type { Screen } from './screen.js';

export interface TableColumn {
  readonly title: string;
  readonly isNumeric?: boolean;
}

const GAP = '  ';
/** A table that cannot fit with columns this wide is left to run over the edge. */
const MIN_WRAPPED_WIDTH = 20;

export class Table {
  readonly heading: string[];
  private readonly widths: number[];

  /** `sample` is the rows that the widths are taken from. */
  constructor(
    private readonly columns: readonly TableColumn[],
    sample: readonly (readonly string[])[],
    screen: Screen,
  ) {
    const titles = columns.map(({ title }) => title);
    const widest = (i: number): number =>
      [titles, ...sample].reduce(
        (most, row) => linesOf(row[i]).reduce((n, line) => Math.max(n, widthOf(line)), most),
        1,
      );
    this.widths = fitted(
      columns.map((_, i) => widest(i)),
      screen.width - GAP.length * (columns.length - 1),
    );
    this.heading = this.draw([titles]).map((line) => screen.paint('bold', line));
  }

  get width(): number {
    return this.widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length);
  }

  draw(rows: readonly (readonly string[])[]): string[] {
    return rows.flatMap((row) => this.drawRow(row));
  }

  drawRow(row: readonly string[]): string[] {
    const { columns, widths } = this;
    const cells = row.map((cell, i) =>
      linesOf(cell).flatMap((line) => wrapped(line, Math.max(widths[i], MIN_WRAPPED_WIDTH))),
    );
    const height = cells.reduce((most, lines) => Math.max(most, lines.length), 1);
    return Array.from({ length: height }, (_, line) =>
      cells
        .map((lines, i) => padded(lines[line] ?? '', widths[i], columns[i].isNumeric ? 'left' : 'right'))
        .join(GAP)
        .trimEnd(),
    );
  }
}

function linesOf(cell: string): string[] {
  return printable(cell).replaceAll('\t', '  ').split('\n');
}

/** Narrow columns keep their widths, and the others share what is left. */
function fitted(widths: readonly number[], room: number): number[] {
  let left = room;
  for (const [i, width] of widths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (widths.length - i));
    if (width > share) return widths.map((wanted) => Math.min(wanted, Math.max(share, MIN_WRAPPED_WIDTH)));
    left -= width;
  }
  return [...widths];
}
