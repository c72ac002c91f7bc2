import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findByte } from '../../src/time/byte-view.js';

test('findByte finds what indexOf finds before the stop', () => {
  const byte = fc.constantFrom(0, 1, 0x3a, 0x3b, 0x7f, 0x80, 0xba, 0xff);
  const offset = fc.nat(30);
  fc.assert(
    fc.property(fc.array(byte, { minLength: 30, maxLength: 30 }), byte, offset, offset, (all, sought, from, stop) => {
      const index = all.slice(0, stop).indexOf(sought, from);
      expect(findByte(Buffer.from(all), sought, from, stop)).toBe(index < 0 ? stop : index);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
