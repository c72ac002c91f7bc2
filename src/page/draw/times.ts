/** Writes times and ranges for people, in the search's zone. */

import type { TimeRange } from '../../spl/context.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import { strftime } from '../../time/strftime.js';
import type { Zone } from '../../time/zone.js';

export function momentText(time: number, zone: Zone): string {
  return strftime(time % (60 * MICROS_PER_SECOND) === 0 ? '%F %H:%M' : '%F %T', time, zone);
}

/** What a search covered. A later command or a subsearch may have set other times than its range. */
export function searchedText(searched: Partial<TimeRange> & { readonly hasInnerRange?: boolean }, zone: Zone): string {
  if (!searched.hasInnerRange) return rangeText(searched, zone);
  const isOpen = searched.earliest === undefined && searched.latest === undefined;
  return isOpen ? 'the times that the query sets' : `${rangeText(searched, zone)}, and the times that the query sets`;
}

export function rangeText({ earliest, latest }: Partial<TimeRange>, zone: Zone): string {
  if (earliest === undefined) return latest === undefined ? 'all time' : `before ${momentText(latest, zone)}`;
  if (latest === undefined) return `since ${momentText(earliest, zone)}`;
  if (latest === earliest) return momentText(earliest, zone);
  const [from, to] = [momentText(earliest, zone), momentText(latest, zone)];
  const day = strftime('%F ', earliest, zone);
  return `${from} to ${to.startsWith(day) ? to.slice(day.length) : to}`;
}
