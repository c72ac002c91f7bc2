/** Rows and values, the data that flows through a pipeline, with estimates of their size in memory. */

import { detached, parseNumber } from '../../base/text.js';
import type { Value } from '../../fields/event-fields.js';
import { trackAllocation } from '../runtime/heap-guard.js';

export type { Value };

/**
 * An absent field is Splunk's null. A multivalue has two or more values, and is never changed in place. `_time` is
 * seconds since 1970. A command owns the rows that it is given, and may change them.
 */
export type Row = Map<string, Value>;

/** Rows travel in pages, because an `await` per row would cost more than most commands do. */
export type Pages = AsyncIterable<Row[]>;

/** Whether a field is internal, like `_time` and `_raw`. Most commands ignore these unless they are named. */
export function isInternal(name: string): boolean {
  return name.startsWith('_');
}

export function valuesOf(value: Value | undefined): readonly string[] {
  if (value === undefined) return [];
  return typeof value === 'object' ? value : [String(value)];
}

/** Converts a list to a field value: null if it is empty, a plain value if it has one item, else a multivalue. */
export function fromValues(values: readonly string[]): Value | undefined {
  return values.length > 1 ? values : values[0];
}

/** A value as text. A multivalue has one value per line. */
export function textOf(value: Value): string {
  return typeof value === 'object' ? value.join('\n') : String(value);
}

export function numberOf(value: Value | undefined): number | undefined {
  if (typeof value === 'string') return parseNumber(value);
  return typeof value === 'number' ? value : undefined;
}

/** Sets a field, or removes it if the value is null. */
export function setField(row: Row, name: string, value: Value | undefined): void {
  if (value === undefined) {
    row.delete(name);
    return;
  }
  row.set(name, value);
  trackAllocation(FIELD_BYTES + name.length + valueBytes(value));
}

/** Copies a value that will outlive its row. A substring would otherwise keep a whole journal slice in memory. */
export function keptValue(value: Value): Value {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? detached(value) : value.map(detached);
}

/** Roughly what V8 uses for an empty row, and for each field apart from its text. */
export const ROW_BYTES = 150;
export const FIELD_BYTES = 48;
const TEXT_BYTES = 32;

/** Roughly what a value takes in memory. */
export function valueBytes(value: Value): number {
  if (typeof value === 'number') return 0;
  if (typeof value === 'string') return TEXT_BYTES + value.length;
  return value.reduce((sum, text) => sum + TEXT_BYTES + text.length, 0);
}

/** Detaches a row's values from the journal so that the row can be stored. Returns its approximate size in bytes. */
export function keepRow(row: Row): number {
  let bytes = ROW_BYTES;
  for (const [name, value] of row) {
    const size = FIELD_BYTES + name.length + valueBytes(value);
    row.set(name, keptValue(value));
    trackAllocation(size);
    bytes += size;
  }
  return bytes;
}

/** Reports a new or widened row to the heap guard. Its values are not counted, since other rows share them. */
export function trackRow(row: Row): Row {
  trackAllocation(ROW_BYTES + FIELD_BYTES * row.size);
  return row;
}
