/** Checks what a request says about its events, and fills in what it leaves out. */

import * as v from 'valibot';
import { formatCount, parseNumber } from '../../base/text.js';
import type { Stream } from '../../events/events.js';
import { INDEX_NAME } from '../../store/store-folder.js';
import { isInTimeRange, MAX_EVENT_FIELDS, MAX_FIELD_LENGTH, MAX_NAME_LENGTH } from '../limits.js';
import { HecRefusal } from './status.js';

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

/** Microseconds, or undefined if none is given. */
export function timeFrom(value: unknown): number | undefined {
  if (value === undefined || value === null || value === '') return undefined;
  let count =
    (typeof value === 'string' ? parseNumber(value.trim()) : typeof value === 'number' ? value : undefined) ??
    Number.NaN;
  let microsEach = 1e6;
  while (count >= LEAST_MILLISECONDS * (1e6 / microsEach) && microsEach >= 1) microsEach /= 1000;
  count = Math.round(count * microsEach);
  if (isInTimeRange(count)) return count;
  throw new HecRefusal('badFields', '"time" must be a number of seconds since 1970, for a year from 1940 to 2199.');
}

export function nameFrom(key: string, value: unknown): string | undefined {
  if (value === undefined || value === null || value === '') return undefined;
  if (typeof value !== 'object' && String(value).length <= MAX_NAME_LENGTH) return String(value);
  throw new HecRefusal('invalidFormat', `"${key}" must be text of up to ${formatCount(MAX_NAME_LENGTH)} characters.`);
}

/** Throws unless the sender may write to the index. */
export function checkIndex(index: string, { allowedIndexes }: Defaults): void {
  const refuse = (detail: string): never => {
    throw new HecRefusal('incorrectIndex', detail);
  };
  if (!INDEX_NAME.test(index))
    refuse('The name of an index is up to 80 letters, digits, "-" and "_", and starts with neither sign.');
  if (allowedIndexes?.includes(index) === false) refuse(`This token may write only to ${allowedIndexes.join(', ')}.`);
}

export function fieldsFrom(value: unknown): Stream['fields'] {
  if (value === undefined || value === null) return undefined;
  const refuse = (detail: string): never => {
    throw new HecRefusal('badFields', detail);
  };
  if (typeof value !== 'object' || Array.isArray(value)) refuse('"fields" must be an object.');
  const fields: [string, string][] = [];
  for (const [name, values] of Object.entries(value)) {
    for (const one of Array.isArray(values) ? values : [values]) {
      if (one === null) continue;
      if (typeof one === 'object') refuse('A value in "fields" cannot be an object. Flatten it, or put it in "event".');
      if (name === '' || name.includes('\0')) refuse('A name in "fields" is empty, or has a NUL.');
      if (name.length + String(one).length > MAX_FIELD_LENGTH)
        refuse(
          `A name and its value in "fields" can have ${formatCount(MAX_FIELD_LENGTH)} characters. Put more in "event".`,
        );
      if (fields.push([name, String(one)]) > MAX_EVENT_FIELDS)
        refuse(`"fields" can have ${formatCount(MAX_EVENT_FIELDS)} values.`);
    }
  }
  return fields.length > 0 ? fields : undefined;
}

/** What a forwarder knows of the file that an event was read from. */
const ORIGIN = v.optional(
  v.object({
    id: v.pipe(v.string(), v.regex(/^[0-9a-f]{1,32}$/)),
    table: v.optional(v.object({ columns: v.array(v.string()), delimiter: v.pipe(v.string(), v.length(1)) })),
  }),
);

export function originFrom(value: unknown): v.InferOutput<typeof ORIGIN> {
  const parsed = v.safeParse(ORIGIN, value);
  if (parsed.success) return parsed.output;
  throw new HecRefusal('invalidFormat', '"logidx_source" is not as a forwarder sends it.');
}

export function wholeNumberFrom(key: string, value: unknown, least: number, most: number): number {
  if (Number.isInteger(value) && (value as number) >= least && (value as number) <= most) return value as number;
  throw new HecRefusal('invalidFormat', `"${key}" is not as a forwarder sends it.`);
}
