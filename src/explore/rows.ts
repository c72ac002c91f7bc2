/** Reads the fields of the rows that searches return. */

import type { FoundRow } from '../search/browse/requests.js';
import { timeOf } from '../search/results/result.js';
import { type Row, textOf, type Value } from '../spl/rows/row.js';

export function rowOf({ fields }: FoundRow): Row {
  return new Map(fields);
}

export function valueIn({ fields }: FoundRow, name: string): Value | undefined {
  return fields.find((field) => field[0] === name)?.[1];
}

/** A field's text, which is empty if the row lacks the field. */
export function textIn(row: FoundRow, name: string): string {
  return textOf(valueIn(row, name) ?? '');
}

export function timeIn(row: FoundRow | undefined): number | undefined {
  return row && timeOf(valueIn(row, '_time'));
}

/** The names of the rows' fields, in order of first appearance. */
export function namesIn(rows: readonly FoundRow[]): string[] {
  const names = new Set<string>();
  for (const { fields } of rows) for (const [name] of fields) names.add(name);
  return [...names];
}
