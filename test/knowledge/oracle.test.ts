/** Searches of derived fields give the same by index and columns, by a scan, and by applying the rules naively. */

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeSynced } from '../../src/base/file-system.js';
import { storeOf } from '../support/memory-store.js';
import { collect } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';

const CONFIG = String.raw`
[sourcetypes]
"shop:pay" = 'sourcetype=json kind=pay'

[[extract]]
host = "db*"
field = "who"
regex = '^(?<initial>[a-z])'

[[fields]]
sourcetype = "shop:pay"
alias = { name = ["who", "other"] }
eval = { verdict = 'if(code>=500, "bad", who)', short = 'mvindex(split(who, "@"), 0)', twice = 'code*2' }

[[fields]]
source_regex = 'b\.log$'
where = "NOT kind=ship"
overwrite = false
alias = { name = "other", box = "host" }

[[fields]]
lookup = "teams who AS name OUTPUT team"

[eventtypes]
broken = 'verdict=bad OR boom'
red = 'team=red NOT eventtype=broken'

[tags]
alert = ["eventtype=broken", "host=db1"]
`;
const TEAMS = { ann: 'red', 'bob@x.org': 'blue', cy: 'red' };

function naively({ host, source, sourcetype, fields }) {
  const row = { ...fields, host };
  const isPay = sourcetype === 'json' && row.kind === 'pay';
  if (host.startsWith('db')) row.initial = row.who?.[0];
  if (isPay) row.name = row.who ?? row.other;
  if (source === 'b.log' && row.kind !== 'ship') Object.assign(row, { name: row.name ?? row.other, box: host });
  if (isPay) row.verdict = Number(row.code) >= 500 ? 'bad' : row.who;
  if (isPay) Object.assign(row, { short: row.who?.split('@')[0], twice: row.code && String(row.code * 2) });
  row.team = TEAMS[row.name];
  const isBroken = row.verdict === 'bad' || row.note === 'boom';
  row.eventtype = isBroken ? 'broken' : row.team === 'red' ? 'red' : undefined;
  const isAlert = isBroken || host === 'db1';
  row.tag = [row.tag, isAlert && 'alert'].filter(Boolean).join('+') || undefined;
  return { ...row, isPay, isAlert };
}

const is = (field, value) => [`${field}=${value}`, (row) => row[field] === value];
// biome-ignore format: a table
const TESTS = [
  is('name', 'ann'), is('name', 'cy'), is('name', 'own'), is('verdict', 'bad'), is('verdict', 'ann'), is('short', 'bob'),
  is('twice', '1000'), is('initial', 'a'), is('box', 'db1'), is('team', 'red'), is('team', 'blue'), is('kind', 'pay'),
  is('eventtype', 'broken'), is('eventtype', 'red'),
  ['tag=v1', (row) => row.tag?.startsWith('v1')],
  ['tag=alert', (row) => row.isAlert],
  ['name=*', (row) => row.name !== undefined],
  ['name!=ann', (row) => row.name !== undefined && row.name !== 'ann'],
  ['twice>500', (row) => row.twice > 500],
  ['eventtype!=red', (row) => row.eventtype === 'broken'],
  ['sourcetype=shop:*', (row) => row.isPay],
  ['sourcetype!=shop:pay', (row) => !row.isPay],
  ...[['verdict', 'bad'], ['team', 'red'], ['box', 'db1']].map(([field, value]) =>
    [`${field} IN (${Array.from({ length: 120 }, (_, i) => `v${i}`)}, ${value})`, (row) => row[field] === value]),
];

const some = (...values) => fc.constantFrom(...values);
const event = fc.record({
  host: some('web1', 'db1'),
  source: some('a.log', 'b.log'),
  sourcetype: some('json', 'json', 'logfmt'),
  fields: fc.record(
    {
      kind: some('pay', 'pay', 'ship'),
      who: some('ann', 'bob@x.org'),
      other: some('cy', 'dee'),
      name: some('own', 'ann'),
      code: some('200', '500'),
      note: some('boom', 'fine', 'fine'),
      tag: some(undefined, undefined, undefined, 'v1'),
    },
    { requiredKeys: ['note'] },
  ),
});
const clause = fc.letrec((inner) => ({
  any: fc.oneof(
    { maxDepth: 2 },
    some(...TESTS),
    inner('any').map(([text, holds]) => [`NOT (${text})`, (row) => !holds(row)]),
    fc.tuple(inner('any'), inner('any')).map(([a, b]) => [`(${a[0]}) (${b[0]})`, (row) => a[1](row) && b[1](row)]),
    fc.tuple(inner('any'), inner('any')).map(([a, b]) => [`(${a[0]}) OR (${b[0]})`, (row) => a[1](row) || b[1](row)]),
  ),
})).any;

function textOf({ sourcetype, fields }) {
  const pairs = Object.entries(fields).filter(([, value]) => value !== undefined);
  return sourcetype === 'json' ? JSON.stringify(fields) : `at=1 ${pairs.map((pair) => pair.join('=')).join(' ')}`;
}

test('the index, the columns and a scan agree with the rules applied naively', { timeout: 600_000 }, async () => {
  const question = fc.tuple(clause, some('name', 'verdict', 'short', 'twice', 'team', 'box', 'initial', 'tag'));
  // Runs of equal events make blocks that are worth reading by their columns.
  const runs = fc.array(fc.tuple(event, some(1, 1, 70)), { minLength: 4, maxLength: 14 });
  const property = fc.asyncProperty(
    runs,
    some(3, 100, 2000),
    fc.array(question, { minLength: 14 }),
    async (given, perBucket, questions) => {
      const events = given.flatMap(([each, times]) => Array(perBucket < 10 ? 1 : times).fill(each));
      const stored = events.map(({ fields, ...stream }) => ({ ...stream, text: textOf({ ...stream, fields }) }));
      const store = await storeOf(stored, { perBucket, bucketBytes: 1 << 20 });
      store.files.makeFolder('/store/lookups');
      await writeSynced(store.files, '/store/logidx.toml', Buffer.from(CONFIG));
      await writeSynced(
        store.files,
        '/store/lookups/teams.csv',
        Buffer.from(`who,team\n${Object.entries(TEAMS).join('\n')}\n`),
      );
      for (const [[text, holds], by] of questions) {
        const expected = {};
        for (const row of events.map(naively).filter(holds))
          expected[row[by] ?? '-'] = (expected[row[by] ?? '-'] ?? 0) + 1;
        const total = `eval v=coalesce(${by === 'tag' ? 'mvjoin(tag, "+")' : by}, "-") | stats count BY v`;
        const queries = [
          `${text} | ${total}`,
          ...(text.includes('sourcetype') ? [] : [`* | search ${text} | ${total}`]),
        ];
        for (const query of queries) {
          for (const scan of [false, true]) {
            const rows = await collect(store.search(query, { scan }));
            expect(Object.fromEntries(rows.map(({ v, count }) => [v, Number(count)])), `${query} ${scan}`).toEqual(
              expected,
            );
          }
        }
      }
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 19),
    numRuns: shortOrSoak(8, 200),
    endOnFailure: true,
  });
});
