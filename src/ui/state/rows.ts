/** Reads the rows that a backend gives. */

import type { FoundRow } from '../../search/browse/backend.js';
import { timeOf } from '../../search/results/result.js';
import { type Row, textOf, type Value } from '../../spl/rows/row.js';

export function rowOf({ fields }: FoundRow): Row {
  return new Map(fields);
}

export function valueIn({ fields }: FoundRow, name: string): Value | undefined {
  return fields.find((field) => field[0] === name)?.[1];
}

/** Empty if the row lacks the field. */
export function textIn(row: FoundRow, name: string): string {
  return textOf(valueIn(row, name) ?? '');
}

export function timeIn(row: FoundRow | undefined): number | undefined {
  return row && timeOf(valueIn(row, '_time'));
}

/** Every name that the rows have, in the order in which they first come. */
export function namesIn(rows: readonly FoundRow[]): string[] {
  const names = new Set<string>();
  for (const { fields } of rows) for (const [name] of fields) names.add(name);
  return [...names];
}
