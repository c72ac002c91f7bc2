import { afterEach, expect, test, vi } from 'vitest';
import { asQueryTime } from '../../src/cli/time-flags.js';
import { zoneNamed } from '../../src/time/zone.js';

afterEach(() => vi.useRealTimers());

test.each([
  ['14:00', '2025-10-26T14:00:00'],
  ['yesterday 9:05:07', '2025-10-25T09:05:07'],
  ['1M', '-1mon'],
  ['1m', '-1m'],
  ['2 Minutes ago', '-2minutes'],
  ['25:00', '25:00'],
])('on the day when the clocks go back, --since %s is %s', (typed, time) => {
  vi.useFakeTimers({ now: new Date('2025-10-26T20:00:00Z'), toFake: ['Date'] });
  expect(asQueryTime(typed, zoneNamed('Europe/Berlin'))).toBe(time);
});
