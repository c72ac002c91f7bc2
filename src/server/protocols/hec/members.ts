/** Validates the values of an envelope's members: its time, and the members that a logidx forwarder adds. */

import * as v from 'valibot';
import { parseNumber } from '../../../base/text.js';
import { isInTimeRange } from '../../../time/event-range.js';

/** A count of seconds this large would be in the year 5138, so it is of thousandths, or of thousandths of those. */
const LEAST_MILLISECONDS = 1e11;

export function isAbsent(value: unknown): value is undefined | null | '' {
  return value === undefined || value === null || value === '';
}

/** Microseconds, or undefined unless it is a count since 1970 that is within the range. */
export function timeFrom(value: unknown): number | undefined {
  const count = typeof value === 'string' ? parseNumber(value.trim()) : value;
  if (typeof count !== 'number') return undefined;
  let microsEach = 1e6;
  while (count >= LEAST_MILLISECONDS * (1e6 / microsEach) && microsEach >= 1) microsEach /= 1000;
  const micros = Math.round(count * microsEach);
  return isInTimeRange(micros) ? micros : undefined;
}

/** What a forwarder knows of the file that an event was read from. */
const ORIGIN = v.optional(
  v.object({
    id: v.pipe(v.string(), v.regex(/^[0-9a-f]{1,32}$/)),
    table: v.optional(v.object({ columns: v.array(v.string()), delimiter: v.pipe(v.string(), v.length(1)) })),
  }),
);

/** This and the other members that a forwarder adds are ignored, as unknown ones are, unless they have its form. */
export function originFrom(value: unknown): v.InferOutput<typeof ORIGIN> {
  const parsed = v.safeParse(ORIGIN, value);
  return parsed.success ? parsed.output : undefined;
}

export function wholeNumberFrom(value: unknown, least: number, most: number): number | undefined {
  return typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most ? value : undefined;
}
