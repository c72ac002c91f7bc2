import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteReader, ByteWriter } from '../../src/base/bytes.js';
import { readColumn, writeColumn } from '../../src/base/packed-column.js';

test('a column reads back, whatever its spread', () => {
  const numbers = fc
    .tuple(fc.integer({ min: -2e15, max: 7e15 }), fc.constantFrom(1, 1000, 1e6), fc.integer({ min: 0, max: 30 }))
    .chain(([base, unit, bits]) =>
      fc.array(
        fc.nat(2 ** bits - 1).map((n) => base + n * unit),
        { minLength: 1 },
      ),
    );
  fc.assert(
    fc.property(numbers, fc.boolean(), (values, steps) => {
      const out = new ByteWriter();
      writeColumn(out, Float64Array.from(values), 0, values.length, steps);
      const reader = new ByteReader(out.view());
      expect([...readColumn(reader, values.length)]).toEqual(values);
      expect(reader.atEnd).toBe(true);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
