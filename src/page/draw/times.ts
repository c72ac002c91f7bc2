/** Writes times and ranges for people, in the search's zone. */

import type { TimeRange } from '../../spl/context.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import { strftime } from '../../time/strftime.js';
import type { Zone } from '../../time/zone.js';

export function momentText(time: number, zone: Zone): string {
  return strftime(time % (60 * MICROS_PER_SECOND) === 0 ? '%F %H:%M' : '%F %T', time, zone);
}

export function rangeText({ earliest, latest }: Partial<TimeRange>, zone: Zone): string {
  if (earliest === undefined) return latest === undefined ? 'all time' : `before ${momentText(latest, zone)}`;
  if (latest === undefined) return `since ${momentText(earliest, zone)}`;
  const [from, to] = [momentText(earliest, zone), momentText(latest, zone)];
  const day = strftime('%F ', earliest, zone);
  return `${from} to ${to.startsWith(day) ? to.slice(day.length) : to}`;
}
