/** Parses the `span` option of bin, timechart and related commands, and turns a time span into bins. */

import {
  dayNumber,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  SECONDS_PER_DAY,
  toMicros,
  wallClock,
} from '../../time/calendar.js';
import { type TimeUnit, timeUnit } from '../../time/relative-time.js';
import type { Zone } from '../../time/zone.js';
import type { Span } from '../command.js';
import type { OptionType } from '../parse/arguments.js';
import { numberOf, type Value } from '../rows/row.js';

export type { Span };

/** Bins that are numbered in order, with no gaps between them. */
export interface Bins {
  indexOf(value: number): number;
  startOf(index: number): number;
}

const SECOND: TimeUnit = { scale: 'micros', size: MICROS_PER_SECOND };
const NOMINAL_MICROS = { micros: 1, days: MICROS_PER_DAY, months: 30 * MICROS_PER_DAY };
const MAX_SPAN_MICROS = 1000 * 365 * MICROS_PER_DAY;
/** The years 1000 to 9999. */
const TIME_SECONDS = { least: -30_610_224_000, most: 253_402_300_800 };
/** The day number of a Sunday: 4 January 1970. */
const SUNDAY = 3;

const AMOUNT = String.raw`(\d+\.?\d*|\.\d+)?`;
const LOG_SPAN = new RegExp(`^${AMOUNT}log${AMOUNT}$`, 'i');
const PLAIN_SPAN = new RegExp(`^${AMOUNT}([a-z]+)?(?:@([a-z]+)([0-7])?)?$`, 'i');

export const SPAN: OptionType<Span> = {
  expected: 'a size such as 100, 30s, 5m, 1h, 1d, 1w, 1mon or log2',
  read: (text) => readLogSpan(text) ?? readPlainSpan(text),
};

export const TIME_SPAN: OptionType<Span> = {
  expected: 'a length of time such as 30s, 5m, 1h, 1d, 1w, 1w@w1 or 1mon',
  read(text) {
    const span = readPlainSpan(text);
    return span && isTimeSpan(span) ? span : undefined;
  },
};

function readLogSpan(text: string): Span | undefined {
  const [found, count = 1, logBase = 10] = LOG_SPAN.exec(text) ?? [];
  const isSound = found && Number(count) >= 1 && Number(count) < Number(logBase) && Number(logBase) < 1e15;
  return isSound ? { text, count: Number(count), logBase: Number(logBase) } : undefined;
}

function readPlainSpan(text: string): Span | undefined {
  const [found, amount = 1, unitName, snapName, weekday] = PLAIN_SPAN.exec(text) ?? [];
  const count = Number(amount);
  if (!found || count === 0 || !Number.isFinite(count)) return undefined;
  if (unitName === undefined) return snapName === undefined ? { text, count } : undefined;
  const unit = timeUnit(unitName);
  const snap = snapName === undefined ? unit : timeUnit(snapName);
  if (!unit || unit.scale !== snap?.scale || unit.size % snap.size !== 0) return undefined;
  if (weekday !== undefined && unit.size !== 7) return undefined;
  const span = { text, count, unit, weekday: Number(weekday ?? 0) };
  return isTimeSpan(span) ? span : undefined;
}

export function isTimeSpan(span: Span): boolean {
  const micros = nominalMicros(span);
  const isWhole = (span.unit ?? SECOND).scale === 'micros' || Number.isInteger(span.count);
  return span.logBase === undefined && isWhole && micros >= 1 && micros <= MAX_SPAN_MICROS;
}

/** A span's approximate length, taking a day as 24 hours and a month as 30 days. */
export function nominalMicros({ count, unit = SECOND }: Span): number {
  return Math.round(count * unit.size * NOMINAL_MICROS[unit.scale]);
}

/** Converts a value in seconds to microseconds. Returns undefined if it is not a plausible time. */
export function microsOf(value: Value | undefined): number | undefined {
  const seconds = numberOf(value);
  const isTime = seconds !== undefined && seconds >= TIME_SECONDS.least && seconds < TIME_SECONDS.most;
  return isTime ? toMicros(seconds) : undefined;
}

/** Makes bins over microseconds. Fixed lengths count from `origin`, and days, weeks and months follow the zone. */
export function timeBins(span: Span, zone: Zone, origin = 0): Bins {
  const { scale, size } = span.unit ?? SECOND;
  if (scale === 'micros') {
    const length = nominalMicros(span);
    return { indexOf: (micros) => Math.floor((micros - origin) / length), startOf: (index) => origin + index * length };
  }
  const length = span.count * size;
  const wallOf = (micros: number): number => zone.toWall(Math.floor(micros / MICROS_PER_SECOND));
  const midnightOf = (day: number): number => zone.toEpoch(day * SECONDS_PER_DAY) * MICROS_PER_SECOND;
  if (scale === 'days') {
    const firstDay = size === 7 ? SUNDAY + (span.weekday ?? 0) : 0;
    return {
      indexOf: (micros) => Math.floor((Math.floor(wallOf(micros) / SECONDS_PER_DAY) - firstDay) / length),
      startOf: (index) => midnightOf(firstDay + index * length),
    };
  }
  return {
    indexOf(micros) {
      const { year, month } = wallClock(wallOf(micros));
      return Math.floor(((year - 1970) * 12 + month - 1) / length);
    },
    startOf(index) {
      const years = Math.floor((index * length) / 12);
      return midnightOf(dayNumber(1970 + years, index * length - years * 12 + 1, 1));
    },
  };
}
