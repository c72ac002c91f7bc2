import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expandFields, fieldPattern, fillPattern } from '../../src/spl/rows/wildcards.js';

test('captures are those of a lazy regex, and fill the pattern back in', () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(text('a', 'b', '*'), text('a', 'b'), (pattern, name) => {
      const captures = fieldPattern(pattern).captures(name);
      expect(captures).toEqual(new RegExp(`^${pattern.replaceAll('*', '(.*?)')}$`).exec(name)?.slice(1));
      if (captures) expect(fillPattern(pattern, captures)).toBe(name);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('many wildcards do not backtrack', () => {
  expect(fieldPattern(`${'*a'.repeat(50)}*b`).test('a'.repeat(10_000))).toBe(false);
});

test('fields come in the order of the patterns, sorted within one, and once each', () => {
  expect(expandFields(['z', 'b*', 'absent', '*'], ['b2', 'a', 'b1', 'z'])).toEqual(['z', 'b1', 'b2', 'absent', 'a']);
});
