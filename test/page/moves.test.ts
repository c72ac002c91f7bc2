/** The addresses that the page makes. */

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressIn, fragmentOf } from '../../src/page/state/address.js';
import { filtered, withFixedRange, zoomedTo } from '../../src/page/state/moves.js';
import { zoneNamed } from '../../src/time/zone.js';

const at = (clock) => Date.parse(`2026-03-14T${clock}Z`) * 1000;
const searched = (query, outline = {}, address = {}) => ({
  address: { ...addressIn('#tz=UTC'), query, ...address },
  outline: { view: 'events', eventParts: 1, requested: {}, now: at('12:00'), ...outline },
  overview: { earliest: at('00:00'), latest: at('09:00') },
  zone: zoneNamed('UTC'),
});

test('any query survives its link, which has nothing that markup would take', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      const address = { ...addressIn('#tz=%2B05:30&view=patterns&earliest=-1d@d%2B1h'), query: text.trim() };
      expect(addressIn(new URL(`http://host/${fragmentOf(address)}`).hash)).toEqual(address);
      expect(fragmentOf(address)).toMatch(/^#[\w%+=&:/.-]+$/);
    }),
  );
});

test('a fixed link closes an open range at the present, and leaves modifiers in the query', () => {
  const range = { earliest: at('11:00') };
  expect(withFixedRange(searched('a', { ...range, requested: range }, { earliest: '-1h' }))).toMatchObject({
    query: 'a',
    earliest: '2026-03-14T11:00',
    latest: '2026-03-14T12:00:01',
  });
  expect(withFixedRange(searched('a earliest=-1h [search b]', range))).toMatchObject({
    query: 'a [search b] earliest=2026-03-14T11:00 latest=2026-03-14T12:00:01',
    earliest: undefined,
  });
});

test("a zoom drops the query's modifiers, and stays within what was searched", () => {
  const run = searched('a earliest=-55m | top b', { earliest: at('11:05') });
  expect(zoomedTo(run, { earliest: at('11:00'), latest: at('11:30') })).toMatchObject({
    query: 'a | top b',
    earliest: '2026-03-14T11:05',
    latest: '2026-03-14T11:30',
  });
});

test('a filter goes after the command that may have made its field', () => {
  const keeping = (query) => filtered(searched(query), { field: 'x', value: '1' }, true).query;
  expect(keeping('a | sort b | head 5')).toBe('a x=1 | sort b | head 5');
  expect(keeping('a | streamstats count as x')).toBe('a | streamstats count as x | search x=1');
});
