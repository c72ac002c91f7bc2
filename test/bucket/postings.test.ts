import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../src/base/bytes.js';
import { countRange, has, noEvents } from '../../src/bucket/event-set.js';
import { PostingsWriter, readPostings } from '../../src/bucket/postings.js';

test('lists of runs and gaps of any size read back', () => {
  const stretch = fc.tuple(
    fc.oneof(fc.nat(3), fc.nat(300), fc.nat(200_000)),
    fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 150 })),
  );
  const list = fc.array(stretch, { minLength: 1, maxLength: 80, size: 'max' }).map((stretches) => {
    let next = 0;
    return stretches.flatMap(([gap, run]) => {
      next += gap + run;
      return Array.from({ length: run }, (_, i) => next - run + i);
    });
  });
  fc.assert(
    fc.property(fc.array(list, { maxLength: 3 }), (lists) => {
      const out = new ByteWriter(1);
      const writer = new PostingsWriter(out);
      const starts = lists.map((events) => {
        const start = out.length;
        writer.write(Uint32Array.from(events), 0, events.length);
        return start;
      });
      for (const [i, events] of lists.entries()) {
        const set = noEvents(events.at(-1) + 1);
        readPostings(out.view(), starts[i], events.length, set);
        expect(events.every((event) => has(set, event))).toBe(true);
        expect(countRange(set, 0, events.at(-1) + 1)).toBe(events.length);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
