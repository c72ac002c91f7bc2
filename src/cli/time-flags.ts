/** Reads the times that `--since` and `--until` take in journalctl, docker and kubectl, as times of a query. */

const DAYS: Readonly<Record<string, string>> = { today: '@d', yesterday: '-1d@d', tomorrow: '+1d@d' };
const CLOCK = String.raw`(\d{1,2}):([0-5]\d)(?::([0-5]\d))?`;
const ON_DAY = new RegExp(`^(?:(today|yesterday|tomorrow)|(?:(today|yesterday) +)?${CLOCK})$`);
const SPANS = /^(?:\d+ *[a-z]+ *)+$/;

/** Any other text is left as it is. */
export function asQueryTime(text: string): string {
  const typed = text.trim().toLowerCase();
  const [isOnDay, whole, day = 'today', hours, minutes, seconds = 0] = ON_DAY.exec(typed) ?? [];
  if (isOnDay) return whole ? DAYS[whole] : `${DAYS[day]}+${hours}h+${minutes}m+${seconds}s`;
  const spans = typed.replace(/ +ago$/, '').replace(/^an? /, '1');
  return SPANS.test(spans) ? spans.replace(/(\d+) *([a-z]+) */g, '-$1$2') : text;
}
