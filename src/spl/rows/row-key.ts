/** A text that is equal for equal values, for the commands that match rows by some of their fields. */

import type { Row, Value } from './row.js';

/** Undefined if any value is null. Multivalues must be equal in full. */
export function valuesKey(values: readonly (Value | undefined)[]): string | undefined {
  if (values.includes(undefined)) return undefined;
  return JSON.stringify(values.map((value) => (typeof value === 'number' ? String(value) : value)));
}

export function rowKey(row: Row, fields: readonly string[]): string | undefined {
  return valuesKey(fields.map((field) => row.get(field)));
}
