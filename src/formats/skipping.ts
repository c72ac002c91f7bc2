/**
 * Says when a parser may leave out a stretch of its source, and go on after it.
 *
 * Invariant: after a skip that passes these tests, the parser gives the events that it would have given anyway.
 */

import { MICROS_PER_DAY, MICROS_PER_SECOND } from '../time/calendar.js';
import { otherReadings } from '../time/shapes.js';
import { type Zone, zoneNamed } from '../time/zone.js';
import type { ParserState } from './reader.js';
import { READERS } from './readers.js';

/** A date that lacks its year, or whose day and month could be swapped, is read by the dates before it. */
const MAX_SKIP_BY_NEIGHBOURS = 1024 * 1024;
/** Lines that span more than this are so sparse that a skip could pass over a whole year. */
const MAX_DENSE_MICROS = 6 * 3600 * MICROS_PER_SECOND;
const CLOCK_CHANGE_SECONDS = 3 * 3600;

/** The most bytes that may be left out at once. */
export function maxSkipBytes({ format, own, timing }: ParserState): number {
  const { place, datePlace, zoneAnchor, zonedPlace } = timing;
  if (!READERS.get(format)?.isForgetful?.(own) || !place || datePlace || zoneAnchor || zonedPlace) return 0;
  const { reading } = place;
  if (reading.includes('epoch')) return Number.POSITIVE_INFINITY;
  if (!/%d|dd/.test(reading)) return 0;
  return /%[Yy]|year/.test(reading) && otherReadings(reading).length === 0
    ? Number.POSITIVE_INFINITY
    : MAX_SKIP_BY_NEIGHBOURS;
}

/** Whether a parser knows the time again after a skip. `first` is the last time that it had read a few lines into it. */
export function hasCaughtUp(before: ParserState, after: ParserState, first: number | undefined, given: Zone): boolean {
  const { last = 0, zone, place } = after.timing;
  const earlier = before.timing.last;
  if (first === undefined || earlier === undefined || first === earlier) return false;
  // In the hour that the clocks repeat, only the lines before say which of the two it is.
  const [from, to] = [-1, 1].map((way) =>
    (zone ? zoneNamed(zone) : given).offsetAt(first / MICROS_PER_SECOND + way * CLOCK_CHANGE_SECONDS),
  );
  if (from !== to || place?.reading !== before.timing.place?.reading) return false;
  if (maxSkipBytes(before) === Number.POSITIVE_INFINITY) return true;
  return first > earlier && first - earlier < MICROS_PER_DAY && Math.abs(last - first) < MAX_DENSE_MICROS;
}
