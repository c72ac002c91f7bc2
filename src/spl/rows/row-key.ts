/** Builds map keys from field values, for the commands that group or match rows. Equal values give equal keys. */

import type { Row, Value } from './row.js';

/** Returns undefined if any value is null. Two multivalues give the same key only if all their values are equal. */
export function valuesKey(values: readonly (Value | undefined)[]): string | undefined {
  if (values.includes(undefined)) return undefined;
  return JSON.stringify(values.map((value) => (typeof value === 'number' ? String(value) : value)));
}

export function rowKey(row: Row, fields: readonly string[]): string | undefined {
  return valuesKey(fields.map((field) => row.get(field)));
}
