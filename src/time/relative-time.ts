/** The times that `earliest` and `latest` take: `-1d@d`, epoch seconds, Splunk's own dates and ISO 8601. */

import { addMonths, dayNumber, MICROS_PER_SECOND, SECONDS_PER_DAY, toMicros, wallClock } from './calendar.js';
import { TimeFormat } from './time-format.js';
import { Timestamp } from './timestamp.js';
import type { Zone } from './zone.js';

/** Up to an hour a unit is a fixed length; days follow the clock through its changes; months follow the calendar. */
export interface TimeUnit {
  readonly scale: 'micros' | 'days' | 'months';
  readonly size: number;
}

const UNIT_TABLE: readonly (readonly [names: string, scale: TimeUnit['scale'], size: number])[] = [
  ['us', 'micros', 1],
  ['ms', 'micros', 1e3],
  ['cs', 'micros', 1e4],
  ['ds', 'micros', 1e5],
  ['s sec secs second seconds', 'micros', 1e6],
  ['m min mins minute minutes', 'micros', 60e6],
  ['h hr hrs hour hours', 'micros', 3600e6],
  ['d day days', 'days', 1],
  ['w week weeks', 'days', 7],
  ['mon month months', 'months', 1],
  ['q qtr qtrs quarter quarters', 'months', 3],
  ['y yr yrs year years', 'months', 12],
];

export function timeUnit(name: string): TimeUnit | undefined {
  const row = UNIT_TABLE.find(([names]) => names.split(' ').includes(name.toLowerCase()));
  return row && { scale: row[1], size: row[2] };
}

/** The end of the year 9999. A `Date` can hold far more, but not with any precision in microseconds. */
const MAX_MICROS = 253_402_300_800e6;

const DATE_FORMATS = ['%Y-%m-%d', '%Y/%m/%d', '%m/%d/%Y'];
const ABSOLUTE_FORMATS = DATE_FORMATS.flatMap((date) => [`${date}%{gap}%{clock}%{zone}`, date]);

/** Microseconds since 1970, or undefined if the text is no time. */
export function parseTime(text: string, now: number, zone: Zone): number | undefined {
  const trimmed = text.trim();
  const micros = /^\d+(\.\d+)?$/.test(trimmed)
    ? epochMicros(trimmed)
    : (relativeTime(now, trimmed, zone) ?? absoluteTime(trimmed, zone));
  return micros !== undefined && Math.abs(micros) < MAX_MICROS ? micros : undefined;
}

/** Thirteen digits are milliseconds: as seconds they would be 30,000 years away. */
function epochMicros(text: string): number {
  return /^\d{13}$/.test(text) ? Number(text) * 1000 : toMicros(Number(text));
}

function absoluteTime(text: string, zone: Zone): number | undefined {
  const bytes = Buffer.from(text);
  const timestamp = new Timestamp();
  const fits = (format: string): boolean =>
    new TimeFormat(format).read(timestamp, bytes, 0, bytes.length) && timestamp.at === bytes.length;
  return ABSOLUTE_FORMATS.some(fits) ? timestamp.moment(timestamp.wallSeconds(timestamp.year), zone) : undefined;
}

/** Applies steps such as `-1d@d+3h` to `from`, left to right. Undefined if the text is not such steps. */
export function relativeTime(from: number, text: string, zone: Zone): number | undefined {
  const steps = text.replace(/^now(\(\))?/i, '');
  if (text === '' || !/^(?:[+-]\d*[a-z]+|@[a-z]+\d?)*$/i.test(steps)) return undefined;
  let micros = from;
  for (const [, sign, count, name, weekday] of steps.matchAll(/([+@-])(\d*)([a-z]+)(\d?)/gi)) {
    const unit = timeUnit(name);
    if (!unit || (weekday !== '' && (unit.size !== 7 || Number(weekday) > 7))) return undefined;
    if (sign === '@') micros = snapTime(micros, unit, zone, Number(weekday) % 7);
    else micros = addTime(micros, Number(`${sign}${count || 1}`), unit, zone);
    if (!(Math.abs(micros) < MAX_MICROS)) return undefined;
  }
  return micros;
}

export function addTime(micros: number, count: number, { scale, size }: TimeUnit, zone: Zone): number {
  if (scale === 'micros' || count === 0) return micros + count * size;
  if (Math.abs(count * size) > 4_000_000) return Number.NaN;
  const seconds = Math.floor(micros / MICROS_PER_SECOND);
  const wall = zone.toWall(seconds);
  const moved = scale === 'days' ? wall + count * size * SECONDS_PER_DAY : addMonths(wall, count * size);
  if (!(Math.abs(moved * MICROS_PER_SECOND) < MAX_MICROS)) return Number.NaN;
  return micros + (zone.toEpoch(moved) - seconds) * MICROS_PER_SECOND;
}

/** Rounds down to the start of the unit. A week starts on `firstWeekday`, which is 0 for Sunday. */
export function snapTime(micros: number, { scale, size }: TimeUnit, zone: Zone, firstWeekday = 0): number {
  const offset = zone.offsetAt(micros / MICROS_PER_SECOND) * MICROS_PER_SECOND;
  if (scale === 'micros') return Math.floor((micros + offset) / size) * size - offset;
  const { year, month, day, weekday } = wallClock((micros + offset) / MICROS_PER_SECOND);
  const start =
    scale === 'days'
      ? dayNumber(year, month, day) - (size === 7 ? (weekday - firstWeekday + 7) % 7 : 0)
      : dayNumber(year, month - ((month - 1) % size), 1);
  return zone.toEpoch(start * SECONDS_PER_DAY) * MICROS_PER_SECOND;
}
