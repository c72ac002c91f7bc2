/** Keeps a CSV cell from being run as a formula by a spreadsheet, in a way that can be undone. */

import { parseNumber } from './text.js';

/**
 * A lone sign, which access logs write for "none", is not a formula. A spreadsheet may first trim white space and
 * invisible characters. Leading apostrophes are ignored, so that escaping a cell can always be undone.
 */
const FORMULA = /^'*(?:[=@\t\r]|[+-].|[\s\0-\x1f\x7f-\x9f\xad\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069]+[=@+-])/s;

/** Puts an apostrophe before a formula. Numbers are left alone. */
export function escapeFormula(cell: string): string {
  return FORMULA.test(cell) && parseNumber(cell) === undefined ? `'${cell}` : cell;
}

/** Like `escapeFormula`, but leaves a name such as `@timestamp`, which can call nothing. */
export function escapeHeader(name: string): string {
  return /^@[\w.{}-]+$/.test(name) ? name : escapeFormula(name);
}

export function unescapeFormula(cell: string): string {
  return cell[0] === "'" && FORMULA.test(cell) ? cell.slice(1) : cell;
}
