// The invented shop: its fortnight, its customers and its addresses, which are all from the documentation ranges.

import { list, seeded } from '../random.mjs';

export const { random, below, skewed, pick } = seeded(2026);

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const FIRST_DAY = Date.UTC(2026, 2, 2);
export const DAYS = 14;

export const hex = (length) => list(length, () => below(16).toString(16)).join('');

const NAMES = `alice carol dave erin frank grace heidi ivan judy kenji lena mateo nadia olivia priya quinn rosa sven
  tariq uma victor wendy ximena yusuf zoe`.split(/\s+/);

const BROWSERS = [
  'Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/145.0',
  'Mozilla/5.0 (iPhone; CPU iPhone OS 26_3) Safari/604.1',
  'Mozilla/5.0 (X11; Linux x86_64) Firefox/148.0',
];

export const CUSTOMERS = NAMES.map((name, i) => ({
  name,
  address: `198.51.100.${10 + i * 7}`,
  browser: pick(BROWSERS),
}));

/** A random time of day. Traffic peaks around 14:00 UTC, and never quite stops. */
export function timeDuring(day) {
  const hour = random() < 0.3 ? random() * 24 : 5 + (random() + random()) * 9;
  return FIRST_DAY + day * DAY + Math.floor(Math.min(hour * HOUR, DAY - MINUTE));
}
