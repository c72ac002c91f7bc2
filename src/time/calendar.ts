/** Calendar arithmetic with no zone. *Wall seconds* count a clock's reading as if it were UTC. */

export const MICROS_PER_SECOND = 1_000_000;
export const SECONDS_PER_DAY = 86_400;
export const MICROS_PER_DAY = SECONDS_PER_DAY * MICROS_PER_SECOND;
/** In seconds. No later time has a year of four digits. */
export const END_OF_YEAR_9999 = 253_402_300_800;

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const SHORT_MONTH_NAMES = MONTH_NAMES.map((name) => name.slice(0, 3));
export const DAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

export interface WallClock {
  readonly year: number;
  /** From 1 for January. */
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  /** From 0 for Sunday. */
  readonly weekday: number;
}

/** Days since 1970-01-01. The day may overflow its month. Counts from March, which puts leap days last. */
export function dayNumber(year: number, month: number, day: number): number {
  const marchYear = month <= 2 ? year - 1 : year;
  const leapDays = Math.floor(marchYear / 4) - Math.floor(marchYear / 100) + Math.floor(marchYear / 400);
  return marchYear * 365 + leapDays + Math.floor((153 * ((month + 9) % 12) + 2) / 5) + day - 719_469;
}

export function daysInMonth(year: number, month: number): number {
  return dayNumber(month === 12 ? year + 1 : year, (month % 12) + 1, 1) - dayNumber(year, month, 1);
}

export function wallClock(wallSeconds: number): WallClock {
  const date = new Date(Math.floor(wallSeconds) * 1000);
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    weekday: date.getUTCDay(),
  };
}

/** The year of `wallClock`, without the cost of a `Date`. */
export function yearOf(wallSeconds: number): number {
  const days = Math.floor(wallSeconds / SECONDS_PER_DAY);
  // No year starts as much as two days from where years of average length would put it.
  const year = 1970 + Math.floor((days + 2) / 365.2425);
  return dayNumber(year, 1, 1) > days ? year - 1 : year;
}

/** The same time of day `count` months on; the 31st becomes the last day of a shorter month. */
export function addMonths(wallSeconds: number, count: number): number {
  const { year, month, day } = wallClock(wallSeconds);
  const months = year * 12 + month - 1 + count;
  const [newYear, newMonth] = [Math.floor(months / 12), (((months % 12) + 12) % 12) + 1];
  const days =
    dayNumber(newYear, newMonth, Math.min(day, daysInMonth(newYear, newMonth))) - dayNumber(year, month, day);
  return wallSeconds + days * SECONDS_PER_DAY;
}

export function toMicros(seconds: number): number {
  return Math.round(seconds * MICROS_PER_SECOND);
}

export function nowMicros(): number {
  return Date.now() * 1000;
}

/** ISO 8601 in UTC, with milliseconds, or six digits if the time has them. */
export function isoTime(micros: number): string {
  const milliseconds = Math.floor(micros / 1000);
  const iso = new Date(milliseconds).toISOString();
  const rest = micros - milliseconds * 1000;
  return rest === 0 ? iso : `${iso.slice(0, -1)}${String(rest).padStart(3, '0')}Z`;
}
