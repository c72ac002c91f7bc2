/** Writes CSV that a spreadsheet shows as it is. */

import { stringify } from 'csv-stringify/sync';
import { escapeFormula } from './formula.js';

/** A cell that would run as a formula gets an apostrophe before it. Numbers are left alone. */
export function csvLines(records: readonly (readonly string[])[]): string {
  return stringify(
    records.map((record) => record.map(escapeFormula)),
    { quoted_match: /\r/ },
  );
}
