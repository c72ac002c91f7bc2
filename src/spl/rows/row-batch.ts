/** Many rows, given as columns. */

import type { Row, Value } from './row.js';

/** Row `i` has the value `values[ids[i]]`. */
export interface BatchColumn {
  readonly values: readonly (Value | undefined)[];
  readonly ids: Int32Array;
}

export interface RowBatch {
  /** How many times each row counts. */
  readonly weights: Uint32Array;
  readonly columns: ReadonlyMap<string, BatchColumn>;
}

export function rowAt({ columns }: RowBatch, i: number): Row {
  const row: Row = new Map();
  for (const [name, { values, ids }] of columns) {
    const value = values[ids[i]];
    if (value !== undefined) row.set(name, value);
  }
  return row;
}

/** The column of the only field, unless there are more fields, or it has a multivalue. */
export function keyColumn({ columns }: RowBatch, fields: readonly string[]): BatchColumn | undefined {
  const column = fields.length === 1 ? columns.get(fields[0]) : undefined;
  return column?.values.every((value) => typeof value !== 'object') ? column : undefined;
}
