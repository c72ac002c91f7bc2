import { expect, test } from 'vitest';
import { isoTime } from '../../src/time/calendar.js';
import { parseTime } from '../../src/time/relative-time.js';
import { zoneNamed } from '../../src/time/zone.js';

const MONDAY = '2026-08-24T13:30:15Z';

test.each([
  ['now', '2026-08-24T13:30:15'],
  ['-h', '2026-08-24T12:30:15'],
  ['-5m', '2026-08-24T13:25:15'],
  ['-1h@h', '2026-08-24T12:00:00'],
  ['-1d@d+3h', '2026-08-23T03:00:00'],
  ['@w', '2026-08-23T00:00:00'],
  ['@w1', '2026-08-24T00:00:00'],
  ['-1mon@mon', '2026-07-01T00:00:00'],
  ['@q', '2026-07-01T00:00:00'],
  ['-1mon', '2026-02-28T00:00:00', 'UTC', '2026-03-31T00:00:00Z'],
  ['-1d', '2026-03-28T11:00:00', 'Europe/Berlin', '2026-03-29T10:00:00Z'],
  ['-24h', '2026-03-28T10:00:00', 'Europe/Berlin', '2026-03-29T10:00:00Z'],
  ['@d', '2026-08-23T18:30:00', 'Asia/Kolkata'],
  ['10/19/2024:00:00:00', '2024-10-19T04:00:00', 'America/New_York'],
  ['2026-03-14T09:00+01:00', '2026-03-14T08:00:00'],
  ['2026-03-14', '2026-03-14T00:00:00'],
  ['1773478800', '2026-03-14T09:00:00'],
])('%s is %s', (text, expected, zone = 'UTC', now = MONDAY) => {
  expect(isoTime(parseTime(text, Date.parse(now) * 1000, zoneNamed(zone)))).toBe(`${expected}.000Z`);
});

test.each(['', 'soon', '-1x', '1h', '2026-02-30', '@w8', '-99999999y'])('%j is no time', (text) => {
  expect(parseTime(text, Date.parse(MONDAY) * 1000, zoneNamed('UTC'))).toBeUndefined();
});
