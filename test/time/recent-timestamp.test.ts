import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TimeFormat } from '../../src/time/time-format.js';
import { Timestamp } from '../../src/time/timestamp.js';

function partsOf(format, text) {
  const timestamp = new Timestamp();
  if (!format.read(timestamp, Buffer.from(text), 0, text.length)) return undefined;
  const { year, month, day, hour, minute, second, micros, offset, ambiguousZone, at } = timestamp;
  return { year, month, day, hour, minute, second, micros, offset, ambiguousZone, at };
}

test('a timestamp reads the same whatever was read before it', () => {
  const reading = '%Y-%m-%d%{gap}%{clock}%{zone}';
  const text = fc
    .tuple(
      fc.constantFrom('26:53', '26:53.123', '26:53,123456789', '26:53:123', '26:53.1', '6:53', '26'),
      fc.constantFrom('Z', ' +0100', ' CST', ' PM', ' INFO', ' WEST', '', ' -03 ['),
    )
    .map(([rest, zone]) => `2026-03-14 09:${rest}${zone} and a message`);
  const change = fc.tuple(fc.integer({ min: 8, max: 36 }), fc.constantFrom(...'01569:. ZTM'));
  fc.assert(
    fc.property(text, fc.array(change, { minLength: 1, maxLength: 2 }), fc.nat(25), (first, changes, cut) => {
      const used = new TimeFormat(reading);
      expect(partsOf(used, first)).toBeDefined();
      const changed = changes.reduce((all, [at, byte]) => all.slice(0, at) + byte + all.slice(at + 1), first);
      const second = changed.slice(0, changed.length - cut);
      expect(partsOf(used, second)).toEqual(partsOf(new TimeFormat(reading), second));
    }),
    { seed: 1, numRuns: 10_000 },
  );
});
