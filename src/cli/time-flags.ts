/** Reads the times that `--since` and `--until` take in journalctl, docker and kubectl, as times of a query. */

import { nowMicros } from '../time/calendar.js';
import { relativeTime } from '../time/relative-time.js';
import { strftime } from '../time/strftime.js';
import type { Zone } from '../time/zone.js';

const DAYS: Readonly<Record<string, string>> = { today: '@d', yesterday: '-1d@d', tomorrow: '+1d@d' };
const CLOCK = String.raw`([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?`;
const ON_DAY = new RegExp(`^(?:(today|yesterday|tomorrow)|(?:(today|yesterday) +)?${CLOCK})$`);
const SPANS = /^(?:\d+ *[a-z]+ *)+$/;

/** Any other text is left as it is. */
export function asQueryTime(text: string, zone: Zone): string {
  // To journalctl, a capital M is a month.
  const typed = text
    .trim()
    .replace(/(?<=\d *)M(?![A-Za-z])/g, 'mon')
    .toLowerCase();
  const [isOnDay, whole, day = 'today', hours, minutes, seconds = '00'] = ON_DAY.exec(typed) ?? [];
  if (whole) return DAYS[whole];
  // Hours that were added to midnight would be off by one on a day when the clocks change.
  if (isOnDay) {
    const date = strftime('%F', relativeTime(nowMicros(), DAYS[day], zone) as number, zone);
    return `${date}T${hours.padStart(2, '0')}:${minutes}:${seconds}`;
  }
  const spans = typed.replace(/ +ago$/, '').replace(/^an? /, '1');
  return SPANS.test(spans) ? spans.replace(/(\d+) *([a-z]+) */g, '-$1$2') : text;
}
