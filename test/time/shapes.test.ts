import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shapesAfter, timestampAt } from '../../src/time/shapes.js';
import { Timestamp } from '../../src/time/timestamp.js';

/** The first reading that fits, with no shape ruled out in advance. A clock that comes first must have a colon. */
function firstReading(bytes) {
  const hasColon = bytes.subarray(1, 3).includes(':');
  return shapesAfter(bytes[0])
    .flatMap(({ readings }) => readings)
    .filter(({ text }) => hasColon || !text.startsWith('%{clock}'))
    .find((format) => format.read(new Timestamp(), bytes, 0, bytes.length));
}

test('timestampAt finds what trying every shape finds', () => {
  const part = fc.constantFrom(
    ...'3 12 14 31 92 123 0314 2026 20263 260314 1773480415 Mar 3月 12월 I CET x'.split(' '),
  );
  const mark = fc.constantFrom('', '', ' ', '-', '/', '.', ':', 'T');
  const date = fc.array(fc.tuple(part, mark), { maxLength: 3 }).map((parts) => parts.flat().join(''));
  const clock = fc.constantFrom('', '09:26:53', ' 09:26:53', '092653', '9.26.53 ', '09:26:53 ');
  const found = new Set();
  fc.assert(
    fc.property(date, clock, date, (...parts) => {
      const bytes = Buffer.from(parts.join(''));
      const expected = firstReading(bytes)?.text;
      found.add(expected);
      return timestampAt(new Timestamp(), bytes, 0, bytes.length)?.format.text === expected;
    }),
    { seed: 1, numRuns: 30_000 },
  );
  expect(found.size).toBeGreaterThan(25);
});
