/** Rows as they leave logidx. */

import { numberOf, type Row, type Value } from '../../spl/rows/row.js';
import { isoTime, toMicros } from '../../time/calendar.js';
import type { Result } from '../options.js';

/** A `Date` holds no more. */
const MAX_SECONDS = 8.64e12;

/** The microseconds of a `_time` that is still a time, and not text that a command has put there. */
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
