/** Writes CSV in which no cell runs as a formula. A CSV library would visit every empty cell of a wide table. */

import { escapeFormula, escapeHeader } from './formula.js';
import { cellPlacer, joinCells } from './sparse-rows.js';

const NEEDS_QUOTES = /[",\r\n]/;
/** A spreadsheet may split an unquoted cell at these characters too. */
const OTHER_SEPARATOR = /[;\t]/;

export function csvHeader(names: readonly string[]): string {
  return `${names.map((name) => quoted(escapeHeader(name))).join()}\n`;
}

/** Makes a function that writes a row's fields under these columns. */
export function csvRowWriter<Value>(
  columns: readonly string[],
  textOf: (name: string, value: Value) => string,
): (row: Iterable<readonly [name: string, value: Value]>) => string {
  const place = cellPlacer(columns, (name, value: Value) => quoted(escapeFormula(textOf(name, value))));
  return (row) => `${joinCells(place(row), columns.length)}\n`;
}

function quoted(cell: string): string {
  return NEEDS_QUOTES.test(cell) || hasFormulaInside(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function hasFormulaInside(cell: string): boolean {
  return OTHER_SEPARATOR.test(cell) && cell.split(OTHER_SEPARATOR).some((part) => escapeFormula(part) !== part);
}
