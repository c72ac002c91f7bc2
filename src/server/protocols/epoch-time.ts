/** Reads a time that is a count since 1970. Senders differ in its unit, which its size tells. */

import { parseNumber } from '../../base/text.js';
import { isInTimeRange } from '../../time/event-range.js';

/** As seconds, this would be in the year 5138. So a count this large is in milliseconds, or a still smaller unit. */
const MIN_MILLISECONDS = 1e11;

/** Converts a count since 1970, in seconds to nanoseconds, to microseconds. Undefined if invalid or out of range. */
export function timeFrom(value: unknown): number | undefined {
  const count = typeof value === 'string' ? parseNumber(value.trim()) : value;
  if (typeof count !== 'number') return undefined;
  let microsPerUnit = 1e6;
  while (count >= MIN_MILLISECONDS * (1e6 / microsPerUnit) && microsPerUnit >= 1) microsPerUnit /= 1000;
  const micros = Math.round(count * microsPerUnit);
  return isInTimeRange(micros) ? micros : undefined;
}
