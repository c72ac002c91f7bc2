/** Long lists take paths of their own through the matcher, the lexicon and `where`. */

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PatternIndex } from '../../src/match/pattern-index.js';
import { storeOf } from '../support/memory-store.js';
import { collect } from '../support/scratch.js';
import { over } from '../support/spl.js';
import { holds, queryText } from './oracle.js';

const seed = Number(process.env.SEED ?? 1);
const textOf = (units, minLength, maxLength) => fc.string({ unit: fc.constantFrom(...units), minLength, maxLength });
const listOf = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength, size: 'max' });

test('the pattern index offers each pattern that occurs, and none twice', () => {
  const property = fc.property(listOf(textOf('aaab*', 0, 14), 0, 30), textOf('aab', 0, 40), (patterns, text) => {
    const offered = [];
    new PatternIndex(patterns).some(text, (number) => void offered.push(number));
    const occurring = [...patterns.keys()].filter((i) => patterns[i].split('*').every((part) => text.includes(part)));
    expect(offered).toEqual(expect.arrayContaining(occurring));
    expect(new Set(offered).size).toBe(offered.length);
  });
  fc.assert(property, { seed, numRuns: 500 });
});

const word = fc.oneof(textOf('ab12', 3, 5), textOf('aXyzé', 3, 5));
const shaped = (shapes) =>
  fc.tuple(fc.constantFrom(...shapes), word, word).map(([shape, a, b]) => shape.replace('A', a).replace('B', b));
const pattern = shaped(['A', 'A*', '*A', '*A*', '*A*', '*A*', '*A-B*', 'A*B']);
const event = fc.record(
  { msg: shaped(['A', 'A B', 'AB', 'A-B', `${'q'.repeat(70)}A`, 'q%20A']), host: word, k: word },
  { requiredKeys: ['msg', 'host'] },
);

const term = fc.record({ kind: fc.constant('term'), text: pattern, matchCase: fc.constantFrom(false, false, true) });
const field = (kind, name) => fc.record({ kind: fc.constant(kind), field: fc.constant(name), text: pattern });
const both = (...parts) => fc.tuple(...parts).map((operands) => ({ kind: 'AND', operands }));
const not = (operand) => ({ kind: 'NOT', operand });
const list = (kind, item) => listOf(item, 10, 70).map((operands) => ({ kind, operands }));
const wanted = [
  term,
  field('=', 'k'),
  field('=', 'host'),
  fc.oneof(term, field('=', 'k'), both(field('=', 'k'), term)),
];
const query = fc.oneof(
  ...wanted.flatMap((item) => [list('OR', item), list('OR', item).map(not), list('AND', item.map(not))]),
  list('AND', field('!=', 'k')),
  list('AND', fc.oneof(field('!=', 'host'), field('=', 'host').map(not))),
);

test('the index, a scan and a naive oracle agree on long lists', async () => {
  let partial = 0;
  const property = fc.asyncProperty(listOf(event, 20, 30), listOf(query, 8, 8), async (input, queries) => {
    const events = input.map(({ msg, host, k }) => ({ text: k ? `${msg} k="${k}"` : msg, host, fields: { host, k } }));
    const store = await storeOf(
      events.map(({ text, host }) => ({ text, host })),
      { perBucket: 15, sliceBytes: 40 },
    );
    for (const asked of queries) {
      const expected = events.flatMap((one, i) => (holds(asked, one) ? [String(i + 1)] : []));
      for (const scan of [false, true]) {
        const found = await collect(store.search(queryText(asked), { scan, oldestFirst: true }));
        expect(
          found.map(({ _line }) => _line),
          `${queryText(asked)} scan=${scan}`,
        ).toEqual(expected);
      }
      if (expected.length > 0 && expected.length < events.length) partial++;
    }
  });
  await fc.assert(property, { seed, numRuns: 15, endOnFailure: true });
  // The test would prove little if searches mostly found all or nothing.
  expect(partial).toBeGreaterThan(80);
});

test.each([
  ['v!=a v!=b', 'a;b c'],
  ['v!=a* v!=ab v!=c', 'b a;b'],
  ['NOT v=a NOT v=b', 'c'],
])('a multivalue passes each test of "%s" by any of its values', async (clause, expected) => {
  const rows = await over('id / a / b / a;b / c', `eval v=split(id, ";") | search ${clause}`);
  expect(rows.map(({ id }) => id).join(' ')).toBe(expected);
});

test('a list of subnets matches what its members do', async () => {
  const subnets = ['10.1.0.0/16', '10.2.3.128/25', '192.168.1.7/32', '2001:db8::/33'];
  const inside = ['10.1.9.9', '10.2.3.129', '192.168.1.7', '::ffff:10.1.0.1', '2001:db8:7fff::1', '10.1.0.0/16'];
  const outside = ['10.2.3.127', '192.168.1.6', '2001:db8:8000::1', 'a01::1', '10.1'];
  const found = async (clause) =>
    (await over(['ip', ...inside, ...outside].join(' / '), `search ${clause}`)).map(({ ip }) => ip);
  expect(await found(`ip IN (${subnets})`)).toEqual(inside);
  expect(await found(subnets.map((subnet) => `ip!=${subnet}`).join(' '))).toEqual(outside);
});

test('a long OR in an expression is true, false or null as its parts make it', async () => {
  const equals = fc.record({ field: fc.constantFrom('a', 'b', 'c'), text: fc.constantFrom(...'pqrstu') });
  const cells = ['', 'p', 'q', 'z', 'r;s'];
  const rows = cells.flatMap((a) => cells.flatMap((b) => ['', 'p', 'z'].map((c) => ({ a, b, c }))));
  const csv = ['id,a,b,c', ...rows.map(({ a, b, c }, i) => `${i},${a},${b},${c}`)].join(' / ');
  const settled = (by, outcomes) => (outcomes.includes(by) ? by : outcomes.includes(undefined) ? undefined : !by);
  const property = fc.asyncProperty(listOf(listOf(equals, 1, 3), 8, 30), async (alternatives) => {
    const text = alternatives
      .map((parts) => `(${parts.map(({ field, text }) => `${field}="${text}"`).join(' AND ')})`)
      .join(' OR ');
    const outcome = (row, { field, text }) => (row[field] === '' ? undefined : row[field].split(';').includes(text));
    const expected = rows.map((row) =>
      settled(
        true,
        alternatives.map((parts) =>
          settled(
            false,
            parts.map((part) => outcome(row, part)),
          ),
        ),
      ),
    );
    const found = await over(
      csv,
      `eval a=split(a, ";"), b=split(b, ";"), r=if(isnull(${text}), null(), tostring(${text}))`,
    );
    expect(found.map(({ r }) => r && r === 'True')).toEqual(expected);
  });
  await fc.assert(property, { seed, numRuns: 30 });
});

test.each([
  ['v!="#"', 'AND'],
  ['NOT v="#"', 'AND'],
  ['like(v, "%#_")', 'OR'],
  ['like(v, "#")', 'OR'],
  ['v NOT LIKE "#%"', 'AND'],
  ['cidrmatch("10.0.0.#", v)', 'OR'],
  ['NOT cidrmatch("10.#.0.0/16", v)', 'AND'],
])('a long list of %s joined by %s gives what two short ones do', async (shape, word) => {
  const tests = Array.from({ length: 10 }, (_, i) => shape.replace('#', String(10 + i)));
  const long = tests.join(` ${word} `);
  const halves = [tests.slice(0, 5), tests.slice(5)].map((half) => `(${half.join(` ${word} `)})`).join(` ${word} `);
  const outcome = (text) => `if(isnull(${text}), "null", tostring(${text}))`;
  const rows = await over(
    'id,v / 1, / 2,13 / 3,x17y / 4,x;19 / 5,x;y / 6,10.0.0.12 / 7,::ffff:10.15.0.1 / 8,10.20.0.20',
    `eval v=split(v, ";"), long=${outcome(long)}, short=${outcome(halves)}`,
  );
  expect(rows.map((row) => row.long)).toEqual(rows.map((row) => row.short));
  expect(rows.map((row) => row.long)).toEqual(expect.arrayContaining(['True', 'False']));
});
