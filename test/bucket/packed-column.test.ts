import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../src/base/bytes.js';
import { writeColumn } from '../../src/bucket/common/packed-column.js';
import { readColumns } from '../../src/bucket/common/reader-kernel.js';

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
      writeColumn(out, Float64Array.from(values), 0, values.length, !steps);
      expect(readColumns(out.view(), 2, values.length).map((column) => [...column])).toEqual([values, values]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
