import fc from 'fast-check';
import { expect, test } from 'vitest';
import { storeOf } from '../support/memory-store.js';
import { collect } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';
import { holds, queryText } from './oracle.js';

// Few pieces, so that queries hit.
// biome-ignore format: a table
const WORDS = [
  'error', 'ERROR', 'errors', 'err', 'or', 'bob', 'ab', 'abc', '1', '10', '10.1.2.3', '1.2', 'é', 'É', '\u0301', '日本', 'Σ', 'ς', 'İ', 'i',
  '𐐀', 'x'.repeat(70),
];
const GAPS = [' ', ' ', ' ', '_', '.', '-', '\n', '\\n', '\\u00e9', '\\', '%20', '%65', '\x1b[31m'];
const USERS = ['bob', 'Bob', 'bob@x.com', 'José', 'a b', 'a"b', '日本', '10.1.2.3', '-'];

const message = fc
  .array(fc.constantFrom(...WORDS, ...GAPS), { minLength: 1, maxLength: 8 })
  .map((pieces) => pieces.join(''));
const asciiJson = (value) =>
  JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const event = fc
  .record({
    msg: message,
    own: fc.record({ user: fc.constantFrom(...USERS), n: fc.nat(12).map(String) }, { requiredKeys: [] }),
    isJson: fc.boolean(),
    host: fc.constantFrom('web1', 'WEB2', 'db'),
    seconds: fc.integer({ min: 1, max: 9 }),
  })
  .map(({ msg, own, isJson, host, seconds }) => {
    const pairs = Object.entries(own).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
    return { text: isJson ? asciiJson({ msg, ...own }) : `${msg}${pairs.join('')}`, seconds, fields: { host, ...own } };
  });

/** A piece of some text, perhaps with wildcards in place of some of it. */
const patternFrom = (texts) =>
  fc.tuple(texts, fc.array(fc.tuple(fc.nat(), fc.nat(3)), { maxLength: 2 })).map(([text, cuts]) => {
    const characters = [...text];
    for (const [at, length] of cuts) characters.splice(at % (characters.length + 1), length, '*');
    return characters.join('');
  });

const word = fc.constantFrom(...WORDS);
const phrase = fc
  .array(fc.constantFrom(...WORDS, ...GAPS), { minLength: 2, maxLength: 3 })
  .map((pieces) => pieces.join(''));
const comparison = fc.constantFrom('=', '=', '!=');
const { query } = fc.letrec((tie) => ({
  query: fc.oneof(
    { maxDepth: 3 },
    fc.record({
      kind: fc.constant('term'),
      text: fc.oneof(word, patternFrom(word), patternFrom(phrase)),
      matchCase: fc.constantFrom(false, false, true),
    }),
    fc.record({ kind: fc.constant('term'), text: word }),
    fc.record({ kind: comparison, field: fc.constant('user'), text: patternFrom(fc.constantFrom(...USERS)) }),
    fc.record({
      kind: comparison,
      field: fc.constant('host'),
      text: patternFrom(fc.constantFrom('web1', 'web2', 'DB')),
    }),
    fc.record({ kind: fc.constantFrom('=', '>'), field: fc.constant('n'), text: fc.nat(12).map(String) }),
    fc.record({ kind: fc.constant('NOT'), operand: tie('query') }),
    fc.record({ kind: fc.constantFrom('AND', 'OR'), operands: fc.array(tie('query'), { minLength: 2, maxLength: 3 }) }),
  ),
}));

const search = fc.record({
  query,
  earliest: fc.constantFrom(1, 1, 4),
  latest: fc.constantFrom(10, 10, 7),
  oldestFirst: fc.boolean(),
});
const layout = fc.record({
  perBucket: fc.integer({ min: 1, max: 12 }),
  sliceBytes: fc.integer({ min: 1, max: 300 }),
  leavesHot: fc.boolean(),
});

test('the index, a scan and a naive oracle find the same events in the same order', async () => {
  let hits = 0;
  let skips = 0;
  const events = fc.array(event, { minLength: 1, maxLength: 25, size: 'max' });
  const searches = fc.array(search, { minLength: 12, maxLength: 12 });
  const property = fc.asyncProperty(events, layout, searches, async (input, settings, asked) => {
    const store = await storeOf(
      input.map(({ text, seconds, fields }) => ({ text, seconds, host: fields.host })),
      settings,
    );
    for (const { query, earliest, latest, oldestFirst } of asked) {
      const text = `${queryText(query)} earliest=${earliest} latest=${latest}`;
      const rising = input
        .map((one, i) => ({ ...one, line: String(i + 1) }))
        .filter((one) => one.seconds >= earliest && one.seconds < latest && holds(query, one))
        .sort((a, b) => a.seconds - b.seconds)
        .map(({ line }) => line);
      for (const scan of [false, true]) {
        const run = store.search(text, { scan, oldestFirst });
        const lines = (await collect(run)).map(({ _line }) => _line);
        expect(lines, `${text} scan=${scan}`).toEqual(oldestFirst ? rising : rising.toReversed());
        skips += run.stats.buckets.skippedByFilter + run.stats.buckets.skippedByLexicon;
      }
      expect(await collect(store.search(`${text} | stats count`)), text).toEqual([{ count: String(rising.length) }]);
      hits += Math.sign(rising.length);
    }
  });
  const numRuns = shortOrSoak(60, 1000);
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns });
  // The test would prove little if searches mostly found nothing, or never skipped.
  expect(hits).toBeGreaterThan(4 * numRuns);
  expect(skips).toBeGreaterThan(4 * numRuns);
});
