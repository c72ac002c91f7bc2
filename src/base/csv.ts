/** Writes CSV that a spreadsheet shows as it is. */

import { stringify } from 'csv-stringify/sync';
import { parseNumber } from './text.js';

/** A sign alone, as access logs write for "none", is no formula. */
const FORMULA = /^(?:[=@\t\r]|[+-].)/s;

/** A cell that would run as a formula gets an apostrophe before it. Numbers are left alone. */
export function csvLines(records: readonly (readonly string[])[]): string {
  const guard = (cell: string): string => (FORMULA.test(cell) && parseNumber(cell) === undefined ? `'${cell}` : cell);
  return stringify(
    records.map((record) => record.map(guard)),
    { quoted_match: /\r/ },
  );
}
