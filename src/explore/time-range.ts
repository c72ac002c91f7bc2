/** Zooming, panning, and the times that people type. All times are in microseconds. */

import type { TimeRange } from '../spl/context.js';
import { MICROS_PER_SECOND, nowMicros } from '../time/calendar.js';
import { parseTime, snapTime } from '../time/relative-time.js';
import { strftime } from '../time/strftime.js';
import type { Zone } from '../time/zone.js';

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const ROUND_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 31, 92, 183, 366, 732, 1830, 3660, 36_600].map((count) => count * DAY),
]
  .sort((a, b) => a - b)
  .map((seconds) => seconds * MICROS_PER_SECOND);

const GRID_LINES = 16;

/** The shortest round duration that is at least `least`, and if possible a multiple of `unit`. */
export function roundStep(least: number, unit = 1): number {
  const fitting = ROUND_STEPS.filter((step) => step >= least);
  return fitting.find((step) => step % unit === 0) ?? fitting[0] ?? least;
}

export function stepText(step: number): string {
  const seconds = step / MICROS_PER_SECOND;
  const units = Object.entries({ d: DAY, h: HOUR, min: MINUTE });
  const [unit, size] = units.find(([, size]) => seconds >= size) ?? ['s', 1];
  return `${Math.round(seconds / size)} ${unit}`;
}

/** Rounds a time down to a whole step, by the zone's wall clock. */
export function floored(time: number, step: number, zone: Zone): number {
  const months = Math.floor(step / MICROS_PER_SECOND / DAY / 30);
  if (months > 0) return snapTime(time, { scale: 'months', size: Math.min(months, 12) }, zone);
  const wall = zone.toWall(Math.floor(time / MICROS_PER_SECOND));
  if (step <= HOUR * MICROS_PER_SECOND) {
    const offset = (wall - Math.floor(time / MICROS_PER_SECOND)) * MICROS_PER_SECOND;
    return Math.floor((time + offset) / step) * step - offset;
  }
  const seconds = step / MICROS_PER_SECOND;
  return zone.toEpoch(Math.floor(wall / seconds) * seconds) * MICROS_PER_SECOND;
}

/** A range `factor` times as long around the centre, with round ends. */
export function zoomed({ earliest, latest }: TimeRange, factor: number, centre: number, zone: Zone): TimeRange {
  const length = Math.max((latest - earliest) * factor, MICROS_PER_SECOND);
  const step = roundStep(length / GRID_LINES);
  const start = floored(centre - length / 2 + step / 2, step, zone);
  return { earliest: start, latest: start + Math.max(Math.round(length / step), 1) * step };
}

export function panned({ earliest, latest }: TimeRange, direction: 1 | -1): TimeRange {
  const by = direction * Math.max(Math.round((latest - earliest) / 2 / MICROS_PER_SECOND), 1) * MICROS_PER_SECOND;
  return { earliest: earliest + by, latest: latest + by };
}

/** The shortest text that parses back to the same time. In the hour that a clock repeats, it needs the offset. */
export function timeText(time: number, zone: Zone): string {
  if (time % MICROS_PER_SECOND !== 0) return strftime('%FT%T.%6N%:z', time, zone);
  const wall = zone.toWall(time / MICROS_PER_SECOND);
  if (zone.toEpoch(wall) * MICROS_PER_SECOND !== time) return strftime('%FT%T%:z', time, zone);
  return strftime(wall % DAY === 0 ? '%F' : wall % MINUTE === 0 ? '%FT%H:%M' : '%FT%T', time, zone);
}

/** The whole seconds that hold a period, whose `latest` is the time of its last event. */
export function secondsAround({ earliest, latest }: TimeRange): TimeRange {
  const second = (time: number): number => Math.floor(time / MICROS_PER_SECOND) * MICROS_PER_SECOND;
  return { earliest: second(earliest), latest: second(latest) + MICROS_PER_SECOND };
}

/** Parses a typed time. Missing parts, such as the day of `14:05`, come from `near`, and `-5m` is relative to it. */
export function typedTime(text: string, near: number, zone: Zone): number | undefined {
  const typed = text.trim().replace(/^\d:/, '0$&');
  const starts = ['', strftime('%Y-', near, zone), strftime('%F ', near, zone)];
  const from = /^now/i.test(typed) ? nowMicros() : near;
  return starts.map((start) => parseTime(start + typed, from, zone)).find((time) => time !== undefined);
}
