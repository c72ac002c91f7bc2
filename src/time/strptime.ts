/** Reads a time by a strptime format, for SPL's `strptime` and `timeformat=`. */

import { dayNumber, MICROS_PER_SECOND, SECONDS_PER_DAY, wallClock } from './calendar.js';
import { TimeFormat } from './time-format.js';
import { ABSENT, Timestamp } from './timestamp.js';
import type { Zone } from './zone.js';

/** The directives whose text varies. `%%` is listed so that what follows it is not taken for one. */
const FRACTION = /%%|[.,:]?%\d?[NQqfL]/g;
const OFFSET = /%%|%::z/g;

/** Gives microseconds. The year defaults to that of `now`, and the date to its date. */
export function strptime(
  format: string,
  now: number,
  zone: Zone,
  ignoresRest = true,
): (text: string) => number | undefined {
  const readings = variantsOf(format).map((variant) => new TimeFormat(variant));
  const timestamp = new Timestamp();
  const today = wallClock(zone.toWall(Math.floor(now / MICROS_PER_SECOND)));
  return (text) => {
    const bytes = Buffer.from(text.trimStart());
    const fits = (reading: TimeFormat): boolean =>
      reading.read(timestamp, bytes, 0, bytes.length) && (ignoresRest || timestamp.at === bytes.length);
    if (!readings.some(fits)) return undefined;
    const hasDate = timestamp.year !== ABSENT || timestamp.month !== ABSENT || timestamp.day !== ABSENT;
    const wall = hasDate
      ? timestamp.wallSeconds(timestamp.year === ABSENT ? today.year : timestamp.year)
      : dayNumber(today.year, today.month, today.day) * SECONDS_PER_DAY + timestamp.secondOfDay;
    return timestamp.moment(wall, zone);
  };
}

/** A text may lack the format's fraction, since many programs leave out one that is zero. */
function variantsOf(format: string): string[] {
  const replaced = (text: string, directive: RegExp, by: string): string =>
    text.replace(directive, (found) => (found === '%%' ? found : by));
  const whole = [format, replaced(format, OFFSET, '%z:00')];
  const withoutFraction = whole.map((text) => replaced(text, FRACTION, '')).filter((text) => text.includes('%'));
  return [...new Set([...whole, ...withoutFraction])];
}
