import { expect, test } from 'vitest';
import { dayNumber, SECONDS_PER_DAY, yearOf } from '../../src/time/calendar.js';

test('yearOf changes at each new year', () => {
  for (let year = 0; year <= 10_000; year++) {
    const start = dayNumber(year, 1, 1) * SECONDS_PER_DAY;
    const years = [-3 * SECONDS_PER_DAY, -0.5, 0, 3 * SECONDS_PER_DAY].map((seconds) => yearOf(start + seconds));
    expect(years).toEqual([year - 1, year - 1, year, year]);
  }
});
