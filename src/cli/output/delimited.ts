/** Prints results as CSV, TSV or a Markdown table. Times are in the search's zone, with their offset. */

import { csvHeader, csvRowWriter } from '../../base/csv.js';
import { escapeFormula, escapeHeader } from '../../base/formula.js';
import { cellPlacer, inChunks, joinCells } from '../../base/sparse-rows.js';
import { markdownText } from '../../render/markdown.js';
import { timeOf } from '../../search/results/result.js';
import { type Row, textOf, type Value } from '../../spl/rows/row.js';
import { isoTimeIn } from '../../time/strftime.js';
import type { Zone } from '../../time/zone.js';
import { inColumns } from './columns.js';
import type { Printer } from './printer.js';

/** A multivalue is one cell, with a value on each line. */
type CellText = (name: string, value: Value) => string;

interface Dialect {
  header(columns: readonly string[]): string;
  rowWriter(columns: readonly string[], textOf: CellText): (row: Row) => string;
}

const TSV_ESCAPES: Readonly<Record<string, string>> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '\\': '\\\\' };

/** Escapes as jq's `@tsv` does. A spreadsheet would take a quote at the start to open a cell, and read a formula in it. */
function tsvCell(text: string, guard = escapeFormula): string {
  const cell = text.replace(/[\t\n\r\\]/g, (character) => TSV_ESCAPES[character]);
  const unquoted = cell.replace(/^"+/, '');
  return guard(unquoted) === unquoted ? cell : `'${cell}`;
}

function separated(
  cellOf: (text: string) => string,
  separator: string,
  lineOf: (cells: string) => string,
): Dialect['rowWriter'] {
  return (columns, textOf) => {
    const place = cellPlacer(columns, (name, value: Value) => cellOf(textOf(name, value)));
    return (row) => lineOf(joinCells(place(row), columns.length, '', separator));
  };
}

const markdownRow = (cells: string): string => `| ${cells} |\n`;

const DIALECTS = {
  csv: { header: csvHeader, rowWriter: csvRowWriter },
  tsv: {
    header: (columns) => `${columns.map((name) => tsvCell(name, escapeHeader)).join('\t')}\n`,
    rowWriter: separated(tsvCell, '\t', (cells) => `${cells}\n`),
  },
  markdown: {
    header: (columns) =>
      [columns.map(markdownText), columns.map(() => '---')].map((cells) => markdownRow(cells.join(' | '))).join(''),
    rowWriter: separated(markdownText, ' | ', markdownRow),
  },
} satisfies Record<string, Dialect>;

export function delimitedPrinter(format: keyof typeof DIALECTS, zone: Zone): Printer {
  const dialect: Dialect = DIALECTS[format];
  const cellText: CellText = (name, value) => {
    const time = name === '_time' ? timeOf(value) : undefined;
    return time === undefined ? textOf(value) : isoTimeIn(time, zone);
  };
  return async function* (frames) {
    let lineOf: ((row: Row) => string) | undefined;
    for await (const { columns, rows } of inColumns(frames)) {
      if (!lineOf) yield dialect.header(columns);
      lineOf ??= dialect.rowWriter(columns, cellText);
      yield* inChunks(rows, lineOf);
    }
  };
}
