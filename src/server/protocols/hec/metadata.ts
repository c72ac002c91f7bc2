/** Reads what a request says about its events. */

import * as v from 'valibot';
import { parseNumber } from '../../../base/text.js';
import { INDEX_NAME } from '../../../config/index-name.js';
import { isInTimeRange } from '../../../time/event-range.js';
import { MAX_NAME_LENGTH } from '../../limits.js';
import type { Alteration } from './alterations.js';

/** What holds for each event of a request, unless it says otherwise. */
export interface Defaults {
  readonly index: string;
  /** Absent for all of them. */
  readonly allowedIndexes?: readonly string[];
  readonly host: string | undefined;
  /** The host of events that nothing else gives one. */
  readonly peer: string;
  readonly source: string;
  readonly sourcetype: string | undefined;
  /** Microseconds. */
  readonly time: number | undefined;
}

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

export function cutName(name: string, altered: Set<Alteration>): string {
  if (name.length <= MAX_NAME_LENGTH) return name;
  altered.add('long_name');
  return name.slice(0, MAX_NAME_LENGTH).replace(/[\ud800-\udbff]$/, '');
}

/** Why the sender may not write to the index, if it may not. */
export function indexFault(index: string, { allowedIndexes }: Defaults): string | undefined {
  if (!INDEX_NAME.test(index))
    return 'The name of an index is up to 80 letters, digits, "-" and "_", and starts with neither sign.';
  if (allowedIndexes?.includes(index) === false) return `This token may write only to ${allowedIndexes.join(', ')}.`;
  return undefined;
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
