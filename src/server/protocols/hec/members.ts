/** Validates the values of an envelope's members: its time, and the members that a logidx forwarder adds. */

import * as v from 'valibot';
import { parseNumber } from '../../../base/text.js';
import { isInTimeRange } from '../../../time/event-range.js';

/** As seconds, this would be in the year 5138. So a count this large is in milliseconds, or a still smaller unit. */
const MIN_MILLISECONDS = 1e11;

export function isAbsent(value: unknown): value is undefined | null | '' {
  return value === undefined || value === null || value === '';
}

/** Converts a count since 1970, in seconds to nanoseconds, to microseconds. Undefined if invalid or out of range. */
export function timeFrom(value: unknown): number | undefined {
  const count = typeof value === 'string' ? parseNumber(value.trim()) : value;
  if (typeof count !== 'number') return undefined;
  let microsPerUnit = 1e6;
  while (count >= MIN_MILLISECONDS * (1e6 / microsPerUnit) && microsPerUnit >= 1) microsPerUnit /= 1000;
  const micros = Math.round(count * microsPerUnit);
  return isInTimeRange(micros) ? micros : undefined;
}

/** The `logidx_source` member, in which a forwarder describes the file that an event was read from. */
const ORIGIN = v.optional(
  v.object({
    id: v.pipe(v.string(), v.regex(/^[0-9a-f]{1,32}$/)),
    table: v.optional(v.object({ columns: v.array(v.string()), delimiter: v.pipe(v.string(), v.length(1)) })),
  }),
);

/** A malformed `logidx_` member is not an error. It is ignored, like any unknown member. */
export function originFrom(value: unknown): v.InferOutput<typeof ORIGIN> {
  const parsed = v.safeParse(ORIGIN, value);
  return parsed.success ? parsed.output : undefined;
}

export function wholeNumberFrom(value: unknown, min: number, max: number): number | undefined {
  return typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max ? value : undefined;
}
