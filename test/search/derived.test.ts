import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeSynced } from '../../src/base/file-system.js';
import { LEVEL_LINES } from '../formats/level-lines.js';
import { storeOf } from '../support/memory-store.js';
import { collect } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';
import { holds } from './oracle.js';

const CONFIG = String.raw`
[[extract]]
regex = 'ticket(?<ticket>\d+)'
[[extract]]
regex = 'by_?(?<user>[a-z]{3})|sev(?<level>[a-z]+)'
sourcetype = "cus*"
`;

const LINES = [
  ...LEVEL_LINES.map(([line]) => line),
  ...[
    'sshd[4]: Failed password for ann from 10.1.2.3 port 22 ssh2',
    'sshd[4]: Accepted password for bob from 10.1.2.30 port 22 ssh2',
    'sshd[5]: Illegal user ann from 10.1.2.3',
    'sshd[5]: PAM 2 more authentication failures; rhost=10.1.2.3  user=bob',
    'sudo: ann : TTY=x ; COMMAND=/bin/ls',
    'sudo: bob : not allowed ; TTY=x ; COMMAND=/bin/ls',
  ].flatMap((message) => Array(4).fill(`Mar 14 09:00:01 oak ${message}`)),
  ...['ticket42 byannie', 'severror bybob', 'x {"user":"ann"} "GET /cart HTTP/1.1" 500 1'].flatMap((line) =>
    Array(6).fill(line),
  ),
];
// biome-ignore format: a table
const TESTS = [
  'level=error', 'level=*r*', '_level=warn', '_level=info', '_level=error', '_level>=error', 'level<warn', '_level!=info',
  'level IN (fatal,debug)', 'action=failure', 'action=succ*', 'user=ann', 'user=bob', 'src=10.1.2.3', 'process=sshd', 'pid=4',
  'thread=main', 'logger=*Cart', 'ticket=42', 'ticket=4*', 'status=500', 'uri_path=/cart', 'repeated=2',
];
const TERMS = ['10.1.2.3', 'ANN', 'no stock', 'c.s.cart', 'tick*', '*rror', 'oak sshd', '9.9.9.9', '0.1.2.3', 'é'];

const anyCase = (text, mode) => [text, text.toUpperCase(), text.toLowerCase()][mode];
const event = fc.record({
  text: fc.oneof(
    fc.constantFrom(...LINES),
    // The start of one line and the end of another make the shapes that nobody thought of.
    fc
      .tuple(fc.constantFrom(...LINES), fc.nat(60), fc.constantFrom(...LINES), fc.nat(60), fc.nat(2))
      .map(([a, end, b, start, mode]) => `${anyCase(a.slice(0, end + 1), mode)}${b.slice(start)}`),
  ),
  sourcetype: fc.constantFrom('text', 'syslog', 'JSON', 'logfmt', 'custom'),
});
const one = fc.constantFrom(...TESTS);
const query = fc.oneof(
  one,
  one.map((a) => `NOT ${a}`),
  fc.tuple(one, fc.constantFrom('OR', 'AND', 'NOT'), one).map((words) => words.join(' ')),
  fc.constantFrom('* | where level="error"', '* | where match(action, "fail")', '* | regex ticket="^42$"'),
);
const events = fc.array(event, { minLength: 10, maxLength: 30 });
const SETTINGS = { seed: Number(process.env.SEED ?? 1), numRuns: shortOrSoak(30, 300) };

test("the index and a scan agree on levels, actions and the user's own fields", async () => {
  let [hits, skips] = [0, 0];
  const queries = fc.array(query, { minLength: 10, maxLength: 10 });
  const property = fc.asyncProperty(
    events,
    fc.integer({ min: 1, max: 6 }),
    queries,
    async (input, perBucket, asked) => {
      const store = await storeOf(input, { perBucket });
      await writeSynced(store.files, '/store/logidx.toml', Buffer.from(CONFIG));
      for (const text of asked) {
        const indexed = store.search(text);
        const rows = await collect(indexed);
        expect(rows, text).toEqual(await collect(store.search(text, { scan: true })));
        hits += Math.sign(rows.length);
        skips += indexed.stats.buckets.skippedByFilter + indexed.stats.buckets.skippedByLexicon;
      }
    },
  );
  await fc.assert(property, SETTINGS);
  expect(hits).toBeGreaterThan(4 * SETTINGS.numRuns);
  expect(skips).toBeGreaterThan(4 * SETTINGS.numRuns);
});

test('a list of terms finds what a naive search for each would', async () => {
  const property = fc.asyncProperty(events, fc.subarray(TERMS, { minLength: 1 }), async (input, terms) => {
    const store = await storeOf(input, { perBucket: 3 });
    const expected = input
      .map(({ text }) => terms.filter((term) => holds({ kind: 'term', text: term }, { text, fields: {} })))
      .filter((found) => found.length > 0);
    for (const scan of [false, true]) {
      const rows = await collect(store.search('*', { terms, scan, oldestFirst: true }));
      expect(rows.map(({ matched }) => [matched].flat())).toEqual(expected);
    }
  });
  await fc.assert(property, { ...SETTINGS, numRuns: 30 });
});

test('a regex narrows by the size of a number only where that is certain', async () => {
  const numbers = ['5', '50', '503', '5031', '1503', 'a503', '503a', 'é503', '503é', '5.03', '-503-', 'e503'];
  const texts = numbers.flatMap((number) => [`got ${number} ms`, number, `x=${number}`]);
  const store = await storeOf(texts.map((text) => ({ text })));
  const found = async (query, scan) => (await collect(store.search(query, { scan }))).map(({ _raw }) => _raw);
  for (const before of ['', '^', ' ', '=', '\\b', '-', '(?i) E'])
    for (const digits of ['5\\d\\d', '5[0-9]{2}', '50\\d', '5\\d{1,2}', '5\\d\\w', '5\\d\\d?'])
      for (const after of ['', '$', ' ', '\\b', '[ -]', '\\d']) {
        const query = `* | regex "${before}${digits}${after}"`;
        expect(await found(query, false), query).toEqual(await found(query, true));
      }
  const search = store.search('* | regex " 5\\d\\d "');
  expect(await collect(search)).toHaveLength(1);
  expect(search.stats.events.examined).toBeLessThan(7);
});
