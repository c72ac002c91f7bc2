/** What flows through a pipeline. */

import { detached, parseNumber } from '../../base/text.js';
import type { Value } from '../../fields/event-fields.js';
import { noteAllocation } from '../runtime/heap-guard.js';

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
  if (value === undefined) {
    row.delete(name);
    return;
  }
  row.set(name, value);
  noteAllocation(FIELD_BYTES + name.length + valueBytes(value));
}

/** A value to keep beyond its row, which then holds on to no slice of a journal. */
export function keptValue(value: Value): Value {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? detached(value) : value.map(detached);
}

/** About what V8 takes for a row with no fields, and for each field besides its text. */
export const ROW_BYTES = 150;
export const FIELD_BYTES = 48;
const TEXT_BYTES = 32;

/** Roughly what a value takes in memory. */
export function valueBytes(value: Value): number {
  if (typeof value === 'number') return 0;
  if (typeof value === 'string') return TEXT_BYTES + value.length;
  return value.reduce((sum, text) => sum + TEXT_BYTES + text.length, 0);
}

/** Makes a row fit to keep, and returns roughly how many bytes that takes. */
export function keepRow(row: Row): number {
  let bytes = ROW_BYTES;
  for (const [name, value] of row) {
    const size = FIELD_BYTES + name.length + valueBytes(value);
    row.set(name, keptValue(value));
    noteAllocation(size);
    bytes += size;
  }
  return bytes;
}

/** Tells the heap guard of a row that has been made or widened, whose values other rows share. */
export function noteRow(row: Row): Row {
  noteAllocation(ROW_BYTES + FIELD_BYTES * row.size);
  return row;
}
