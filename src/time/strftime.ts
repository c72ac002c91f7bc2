/** Writes a time by a strftime format, with Splunk's additions: %3N, %Q, %:z, %Ez and %+. */

import {
  DAY_NAMES,
  dayNumber,
  isoTime,
  MICROS_PER_SECOND,
  MONTH_NAMES,
  type WallClock,
  wallClock,
} from './calendar.js';
import type { Zone } from './zone.js';

interface Moment extends WallClock {
  readonly epoch: number;
  readonly micros: number;
  readonly offset: number;
  readonly zone: Zone;
}

/** A number, with the width and the character that pad it; or text. */
type Part = readonly [value: number, width: number, padding?: string] | string;

const hour12 = ({ hour }: Moment): number => ((hour + 11) % 12) + 1;
const dayOfYear = ({ year, month, day }: Moment): number => dayNumber(year, month, day) - dayNumber(year, 1, 1);

/** An ISO week belongs to the year of its Thursday. */
function isoWeek({ year, month, day, weekday }: Moment): { year: number; week: number } {
  const thursday = dayNumber(year, month, day) - ((weekday + 6) % 7) + 3;
  const weekYear = wallClock(thursday * 86_400).year;
  return { year: weekYear, week: Math.floor((thursday - dayNumber(weekYear, 1, 1)) / 7) + 1 };
}

const PARTS: Readonly<Record<string, (moment: Moment) => Part>> = {
  Y: ({ year }) => [year, 4],
  y: ({ year }) => [year % 100, 2],
  C: ({ year }) => [Math.floor(year / 100), 2],
  G: (moment) => [isoWeek(moment).year, 4],
  g: (moment) => [isoWeek(moment).year % 100, 2],
  m: ({ month }) => [month, 2],
  B: ({ month }) => MONTH_NAMES[month - 1],
  b: ({ month }) => MONTH_NAMES[month - 1].slice(0, 3),
  V: (moment) => [isoWeek(moment).week, 2],
  U: (moment) => [Math.floor((dayOfYear(moment) + 7 - moment.weekday) / 7), 2],
  W: (moment) => [Math.floor((dayOfYear(moment) + 7 - ((moment.weekday + 6) % 7)) / 7), 2],
  j: (moment) => [dayOfYear(moment) + 1, 3],
  d: ({ day }) => [day, 2],
  e: ({ day }) => [day, 2, ' '],
  A: ({ weekday }) => DAY_NAMES[weekday],
  a: ({ weekday }) => DAY_NAMES[weekday].slice(0, 3),
  w: ({ weekday }) => [weekday, 1],
  u: ({ weekday }) => [weekday || 7, 1],
  H: ({ hour }) => [hour, 2],
  k: ({ hour }) => [hour, 2, ' '],
  I: (moment) => [hour12(moment), 2],
  l: (moment) => [hour12(moment), 2, ' '],
  p: ({ hour }) => (hour < 12 ? 'AM' : 'PM'),
  P: ({ hour }) => (hour < 12 ? 'am' : 'pm'),
  M: ({ minute }) => [minute, 2],
  S: ({ second }) => [second, 2],
  s: ({ epoch }) => String(epoch),
  Z: zoneAbbreviation,
  n: () => '\n',
  t: () => '\t',
  '%': () => '%',
};

// biome-ignore format: a table
const SAME_AS: Readonly<Record<string, string>> = {
  F: '%Y-%m-%d', T: '%H:%M:%S', X: '%H:%M:%S', R: '%H:%M', D: '%m/%d/%y', x: '%m/%d/%y', r: '%I:%M:%S %p', h: '%b',
  c: '%a %b %e %H:%M:%S %Y', '+': '%a %b %e %H:%M:%S %Z %Y',
};

const FRACTION_DIGITS: Readonly<Record<string, number>> = { N: 9, Q: 3, q: 6, f: 6 };

/** An unknown directive stays as it is. */
export function strftime(format: string, micros: number, zone: Zone): string {
  const epoch = Math.floor(micros / MICROS_PER_SECOND);
  const offset = zone.offsetAt(epoch);
  const fraction = micros - epoch * MICROS_PER_SECOND;
  return fill(format, { ...wallClock(epoch + offset), epoch, micros: fraction, offset, zone });
}

/** ISO 8601 with the zone's offset, or with Z where that is 0. */
export function isoTimeIn(micros: number, zone: Zone): string {
  // Some offsets of long ago have seconds, which ISO 8601 cannot write.
  const offset = Math.trunc(zone.offsetAt(Math.floor(micros / MICROS_PER_SECOND)) / 60) * 60;
  const utc = isoTime(micros + offset * MICROS_PER_SECOND);
  return offset === 0 ? utc : utc.slice(0, -1) + formatOffset(offset, ':');
}

function fill(format: string, moment: Moment): string {
  return format.replace(
    /%(:{1,3}|E(?=z)|[-_]?)(\d?)([A-Za-z%+])/g,
    (directive, flag: string, digits: string, letter: string) => {
      if (letter === 'z') return offsetText(moment.offset, flag);
      if (letter in SAME_AS) return fill(SAME_AS[letter], moment);
      if (letter in FRACTION_DIGITS) {
        return `${String(moment.micros).padStart(6, '0')}000`.slice(0, Number(digits) || FRACTION_DIGITS[letter]);
      }
      const part = PARTS[letter]?.(moment) ?? directive;
      if (typeof part === 'string') return part;
      const [value, width, padding = '0'] = part;
      return String(value).padStart(flag === '-' ? 0 : width, flag === '_' ? ' ' : padding);
    },
  );
}

/** More colons ask for seconds, and then for only the parts that are needed. `E` asks for a number of minutes. */
function offsetText(offset: number, flag: string): string {
  if (flag === 'E') return `${offset < 0 ? '-' : '+'}${Math.floor(Math.abs(offset) / 60)}`;
  if (flag !== '::' && flag !== ':::') return formatOffset(offset, flag === ':' ? ':' : '');
  const whole = `${formatOffset(offset, ':')}:${String(Math.abs(offset) % 60).padStart(2, '0')}`;
  return flag === '::' ? whole : whole.replace(/(?::00)+$/, '');
}

function formatOffset(offset: number, separator: string): string {
  const minutes = Math.floor(Math.abs(offset) / 60);
  const parts = [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, '0'));
  return (offset < 0 ? '-' : '+') + parts.join(separator);
}

const abbreviations = new Map<string, string>();

/** Each English locale knows only the names of its own part of the world. */
function zoneAbbreviation({ zone, epoch, offset }: Moment): string {
  if (/[+-]\d|^z$/i.test(zone.name ?? '')) return offset === 0 ? 'UTC' : formatOffset(offset, '');
  const key = `${zone.name} ${offset}`;
  if (!abbreviations.has(key)) {
    const options = { timeZone: zone.name, timeZoneName: 'short' } as const;
    const dateIn = (locale: string): string => new Intl.DateTimeFormat(locale, options).format(epoch * 1000);
    const names = ['en-US', 'en-GB', 'en-AU', 'en-IN'].map((locale) => dateIn(locale).split(' ').at(-1));
    abbreviations.set(key, names.find((name) => /^[A-Z]+$/.test(name ?? '')) ?? formatOffset(offset, ''));
  }
  return abbreviations.get(key) as string;
}
