/** What flows through a pipeline. */

import { detached, parseNumber } from '../base/text.js';
import type { Value } from '../events/event-fields.js';

export type { Value };

/**
 * An absent field is Splunk's null. A multivalue has two or more values, and is never changed in place. `_time` is
 * seconds since 1970. A command owns the rows that it is given, and may change them.
 */
export type Row = Map<string, Value>;

/** Rows come in pages, since a wait for each would cost more than most commands do. */
export type Pages = AsyncIterable<Row[]>;

/** `_time`, `_raw` and the like, which most commands leave alone unless they are named. */
export function isInternal(name: string): boolean {
  return name.startsWith('_');
}

export function valuesOf(value: Value | undefined): readonly string[] {
  if (value === undefined) return [];
  return typeof value === 'object' ? value : [String(value)];
}

/** No values are null, and one is a plain value. */
export function fromValues(values: readonly string[]): Value | undefined {
  return values.length > 1 ? values : values[0];
}

/** A multivalue is its values, a line each. */
export function textOf(value: Value): string {
  return typeof value === 'object' ? value.join('\n') : String(value);
}

export function numberOf(value: Value | undefined): number | undefined {
  if (typeof value === 'string') return parseNumber(value);
  return typeof value === 'number' ? value : undefined;
}

/** Setting null removes the field. */
export function setField(row: Row, name: string, value: Value | undefined): void {
  if (value === undefined) row.delete(name);
  else row.set(name, value);
}

/** A value to keep beyond its row, which then holds on to no slice of a journal. */
export function keptValue(value: Value): Value {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? detached(value) : value.map(detached);
}

/** Makes a row fit to keep, and returns roughly how many bytes that takes. */
export function keepRow(row: Row): number {
  let bytes = 150;
  for (const [name, value] of row) {
    row.set(name, keptValue(value));
    bytes += 60 + (typeof value === 'number' ? 0 : valuesOf(value).reduce((sum, text) => sum + text.length + 24, 0));
  }
  return bytes;
}
