import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineFeeds } from '../../src/formats/line-feeds.js';

test('line feeds are found where indexOf finds them, by finders that take turns and go back', () => {
  const run = fc.tuple(fc.constantFrom('\n', 'a', 'a\n', '\x8a\0'), fc.constantFrom(1, 2, 63, 64, 1023, 1024, 20_000));
  const text = fc
    .array(run, { maxLength: 8 })
    .map((runs) => Buffer.from(runs.map(([part, count]) => part.repeat(count)).join(''), 'latin1'));
  const turn = fc.tuple(fc.nat(1), fc.oneof(fc.constant(0), fc.integer({ min: -3000, max: 30_000 })), fc.nat(2000));
  fc.assert(
    fc.property(text, text, fc.array(turn, { minLength: 1 }), (first, second, turns) => {
      const finders = [first, second].map((bytes) => ({ bytes, lineFeeds: new LineFeeds(bytes), from: 0 }));
      for (const [which, jump, lines] of turns) {
        const finder = finders[which];
        finder.from = Math.max(finder.from + jump, 0);
        for (let i = 0; i <= lines; i++) {
          const [found, expected] = [finder.lineFeeds.firstFrom(finder.from), finder.bytes.indexOf(10, finder.from)];
          if (found !== expected) expect(found).toBe(expected);
          finder.from = found + 1;
        }
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});
