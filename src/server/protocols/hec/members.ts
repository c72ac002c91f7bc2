/** Validates the values of an envelope's members, such as those that a logidx forwarder adds. */

import * as v from 'valibot';

export function isAbsent(value: unknown): value is undefined | null | '' {
  return value === undefined || value === null || value === '';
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
