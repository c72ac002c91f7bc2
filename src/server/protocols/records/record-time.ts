/** The times of records, which are nanoseconds since 1970. They are too large for a double to hold exactly. */

import { isInTimeRange } from '../../../time/event-range.js';
import { INVALID_TIME } from '../../intake/sanitize.js';
import { timeFrom } from '../epoch-time.js';
import { type Members, member } from './members.js';

/** Zero if the record has no time. A string is what was sent in place of a whole number. */
export type Nanos = bigint | string;

export interface RecordTime {
  /** Microseconds. Absent if the event takes the time of its arrival. */
  readonly time?: number;
  /** Present if the record has a time that cannot be used, which the event's text must then keep. */
  readonly invalidTime?: Members;
}

/** A count that as nanoseconds is within about three years of 1970 is in some larger unit. */
const MIN_NANOS = 10n ** 17n;
const WHOLE_NUMBER = /^-?\d{1,20}$/;

/** JSON gives a 64-bit integer as a string or as a number. */
export function nanosFromJson(value: unknown): Nanos {
  if (value === undefined || value === null || value === '') return 0n;
  const text = typeof value === 'string' ? value.trim() : JSON.stringify(value);
  return WHOLE_NUMBER.test(text) ? BigInt(text) : text;
}

export function recordTime(nanos: Nanos): RecordTime {
  if (nanos === 0n) return {};
  const time = microsOf(nanos);
  return time === undefined ? { invalidTime: member(INVALID_TIME, JSON.stringify(String(nanos))) } : { time };
}

function microsOf(nanos: Nanos): number | undefined {
  if (typeof nanos === 'string') return timeFrom(nanos);
  if (nanos < MIN_NANOS && nanos > -MIN_NANOS) return timeFrom(Number(nanos));
  const micros = Number(nanos / 1000n);
  return isInTimeRange(micros) ? micros : undefined;
}
