/** Turns rows into the results that users see: every value is text, and `_time` is ISO 8601. */

import { numberOf, type Row, type Value } from '../../spl/rows/row.js';
import { isoTime, toMicros } from '../../time/calendar.js';
import type { Result } from '../options.js';

/** The largest time that a `Date` can hold. */
const MAX_SECONDS = 8.64e12;

/** Reads `_time` as microseconds. Undefined if a command has replaced it with other text. */
export function timeOf(value: Value | undefined): number | undefined {
  const seconds = numberOf(value);
  return seconds !== undefined && Math.abs(seconds) < MAX_SECONDS ? toMicros(seconds) : undefined;
}

export function outputValue(name: string, value: Value): string | readonly string[] {
  const micros = name === '_time' ? timeOf(value) : undefined;
  if (micros !== undefined) return isoTime(micros);
  return typeof value === 'number' ? String(value) : value;
}

export function resultOf(row: Row): Result {
  return Object.fromEntries(Array.from(row, ([name, value]) => [name, outputValue(name, value)]));
}
