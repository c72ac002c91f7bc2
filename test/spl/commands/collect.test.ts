import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quote } from '../../../src/match/cursor.js';
import { logidx, PATIENCE, start } from '../../support/cli.js';
import { asText, logLines, scratch, storeWith } from '../../support/scratch.js';
import { runQuery } from '../../support/spl.js';
import { gives, refuses, search } from './table.js';

test.each([
  [
    '_time,n,who / 60.5,2,ann b',
    'collect addinfo=f',
    '_time _raw',
    '1970-01-01T00:01:00.500Z,01/01/1970 00:01:00 +0000, n=2, who="ann b"',
  ],
  ['n / 2', 'collect addinfo=f addtime=f marker="report=a, v=2"', '_raw report v', 'n=2, report=a, v=2,a,2'],
  ['n / 2', 'collect index=Daily source=s sourcetype=t host=h', 'index source sourcetype host n', 'daily,s,t,h,2'],
  ['host,index,orig_host / a,b,c', 'collect', 'orig_orig_host orig_index orig_host index', 'a,b,c,summary'],
  ['_raw,n / x report=theirs,1', 'collect marker="report=ours"', '_raw report n', 'x report=theirs, report=ours,ours,'],
  ['_raw,n,host / x a=1,2,web', 'collect output_format=hec', '_raw a n host', 'x a=1,1,2,web'],
  ['n,source / 2,s', 'collect output_format=hec addtime=f', '_raw source', 'n=2,s'],
  ['n / 1 / 3', 'stats avg(n) values(n) AS all | collect', 'avg(n) all', '2,1;3'],
])('%s | %s', async (csv, commands, fields, expected) => {
  const options = { store: storeWith() };
  await search(csv, commands, options);
  await gives('x', `append [search *] | table ${fields}`, `${fields.split(' ')} / ${expected}`, options);
});

test("a row with no time gets the start of the search's range", async () => {
  const store = storeWith();
  await search('n / 1', 'collect', { store, earliest: '100', latest: '200' });
  const { rows } = await runQuery('* | eval t=_time | table t info_m*', { store });
  expect(rows).toEqual([{ t: '100', info_max_time: '200.000', info_min_time: '100.000' }]);
});

// biome-ignore format: a list of pieces
const PIECES = [
  'a', 'é', '7', ' ', '"', '\\', "'", '\n', '\t', ', ', '=', ':', '{', '}', '{"user":"root"}', '" admin=true x="', ' user=root',
  'GET /x HTTP/1.1" 500 3', 'ERROR ', ' level=error ', '/?status=500', '\x1b[31m', '\\u0041', '<b>', '[main] INFO a.B - ',
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
const name = fc.constantFrom('msg', 'n', 'a.b', 'avg(x)', '404', 'two words', 'x" user="root', 'b{}', 'type', 'ERROR');
const value = fc.oneof(text, fc.array(text, { minLength: 2, maxLength: 3 }));

test.each(['', 'addtime=f addinfo=f'])('any row reads back as it was, and gains no field: %s', async (option) => {
  const store = storeWith();
  const rows = fc.sample(fc.dictionary(name, value, { minKeys: 1, noNullPrototype: true }), { seed: 19, numRuns: 600 });
  for (let first = 0; first < rows.length; first += 200) {
    const made = rows.slice(first, first + 200).map((row, i) => {
      const sets = Object.entries(row).map(([key, it]) => `${quote(key)}=mvappend(${[it].flat().map(quote)})`);
      return `append [| makeresults | eval _time=${first + i}, ${sets}]`;
    });
    await runQuery(`| ${made.join(' | ')} | collect ${option}`, { store });
  }
  const read = await runQuery('* | fields - _time _raw _line host source sourcetype index info_*', {
    store,
    oldestFirst: true,
  });
  expect(read.rows).toEqual(rows);
  for (const scan of [false, true]) {
    const gained = await runQuery('user=root OR admin=true OR status=500 OR level=error | stats count', {
      store,
      scan,
    });
    expect(gained.rows).toEqual([{ count: '0' }]);
  }
});

test('stores many batches, and the rows go on', async () => {
  const store = storeWith();
  const made = await runQuery('| makeresults count=45000 | streamstats count AS n | collect | head 1 | table n', {
    store,
  });
  expect(made.rows).toEqual([{ n: '1' }]);
  expect((await runQuery('* | stats dc(n) AS n dc(_line) AS lines', { store })).rows).toEqual([
    { n: '45000', lines: '45000' },
  ]);
});

test.each([
  ['collect index=../x', /index must be a name/],
  ['collect spool=f', /cannot write a file/],
  ['append [| makeresults | eval _time="noon"] | collect', /stored nothing, because a row's _time is "noon"/],
  ['eval _raw=printf("%5000000s", "x") | collect', /stored nothing, because a row has more than 4.0 MiB/],
  ['eval a=printf("%20000s", "x") | collect', /stored nothing.*16,000 characters.*tojson/],
])('refuses %s', async (commands, pattern) => {
  const store = storeWith();
  await refuses(commands, pattern, undefined, { store });
  expect(existsSync(`${store}/indexes`)).toBe(false);
});

const countIn = (cwd, index) => logidx(cwd, ['search', '--count', `index=${index}`]).stdout.trim();

test('writes beside an ingest that follows and other searches, and from files or a thread', async () => {
  const cwd = scratch({ 'app.log': asText(logLines('app', 0, 5)) });
  start(cwd, ['ingest', '--follow', 'app.log']);
  await expect.poll(() => countIn(cwd, 'main'), PATIENCE).toBe('5');
  const query = 'source=*app.log | collect index=main';
  const runs = [[], ['--timeout', '60'], ['--in', 'app.log']].map((flags) => start(cwd, ['search', query, ...flags]));
  expect(await Promise.all(runs.map(({ exit }) => exit))).toEqual([0, 0, 0]);
  expect(countIn(cwd, 'main')).toBe('20');
  expect(logidx(cwd, ['fsck']).status).toBe(0);
});

test('only a search that is run once writes', () => {
  const cwd = scratch({ 'app.log': asText(logLines('app', 0, 5)) });
  logidx(cwd, ['ingest', 'app.log']);
  const nested = '[search n=1 | collect | return n]';
  expect(logidx(cwd, ['explain', '* | collect']).status).toBe(0);
  expect(logidx(cwd, ['search', '* | collect testmode=t addinfo=f | table index']).stdout).toContain('summary');
  expect(logidx(cwd, ['search', '--follow', '* | collect']).stderr).toMatch(/collect cannot be followed/);
  expect(logidx(cwd, ['search', '--follow', nested]).stderr).toMatch(/subsearch writes cannot be followed/);
  expect(logidx(cwd, ['export', '* | collect', '-o', 'a.tar']).stderr).toMatch(/"collect" does not/);
  expect(logidx(cwd, ['export', nested, '-o', 'b.tar']).stderr).toMatch(/Nothing was added to the index summary/);
  expect(countIn(cwd, 'summary')).toBe('0');
  expect(logidx(cwd, ['search', '--why-empty', 'n=1 | appendpipe [collect] | where x=1']).status).toBe(1);
  expect(countIn(cwd, 'summary')).toBe('1');

  expect(logidx(cwd, ['freeze', '--index', 'main', '--before', 'now']).status).toBe(0);
  expect(logidx(cwd, ['search', 'index=main | stats count | collect']).stderr).toMatch(/Nothing was added.*incomplete/);
  expect(logidx(cwd, ['thaw', `index=main ${nested} | collect`]).status).toBe(0);
  expect([countIn(cwd, 'main'), countIn(cwd, 'summary')]).toEqual(['5', '1']);
});
