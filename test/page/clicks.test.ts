/** The page's state against a real server: where a click leads, judged by the events that are found there. */

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Histogram } from '../../src/explore/histogram.js';
import { hasBoundRange } from '../../src/explore/query-edit.js';
import { textIn } from '../../src/explore/rows.js';
import { searchedText } from '../../src/page/draw/times.js';
import { addressIn } from '../../src/page/state/address.js';
import { Api } from '../../src/page/state/api.js';
import * as moves from '../../src/page/state/moves.js';
import { Run } from '../../src/page/state/run.js';
import { serverForFile, TOKEN } from '../server/support.js';
import { logidx } from '../support/cli.js';
import { asText } from '../support/scratch.js';
import { fillStore, START } from './support.js';

const HOUR = 3600_000;
const line = (time, text) => `${new Date(time).toISOString()} ${text}`;

function ingest(cwd, index, lines, file = `${index}.log`) {
  writeFileSync(join(cwd, file), asText(lines));
  expect(logidx(cwd, ['ingest', file, '--index', index]).status).toBe(0);
}

const server = serverForFile({
  prepare(cwd) {
    fillStore(cwd);
    const users = ['Bob', 'bob', 'bob', '10.0.0.0/8', '10.1.2.3', 'b*'];
    const names = users.map((user, i) => line(START + i, `user=${user} count=${i % 2} percent=1 by=1`));
    ingest(cwd, 'names', names);
    const every = (hours, length) => Array.from({ length }, (_, i) => line(Date.UTC(2019, 0) + i * hours * HOUR, 'a'));
    ingest(cwd, 'years', every(61, 1000));
    ingest(cwd, 'months', every(7, 1200));
    ingest(cwd, 'weeks', every(0.75, 1200));
  },
});

beforeAll(() => {
  const real = fetch;
  vi.stubGlobal('fetch', (url, options) => real(new URL(url, server.url), options));
});
afterAll(() => vi.unstubAllGlobals());

async function open(search) {
  const address = { ...addressIn('#tz=UTC'), ...(typeof search === 'string' ? { query: search } : search) };
  const run = await Run.prepare(new Api(TOKEN), address, new AbortController().signal);
  await run.start();
  expect(run.results.failure).toBeUndefined();
  return run;
}

async function countAt(address) {
  const { results } = await open({ ...address, query: `${address.query} | stats count` });
  return Number(textIn(results.rows[0], 'count'));
}

test('more rows of a table are read from the start, so that new events neither repeat nor hide one', async () => {
  const numbered = (from, length) => Array.from({ length }, (_, i) => line(START + from + i, `n=${from + i}`));
  ingest(server.cwd, 'growing', numbered(0, 1100));
  const { results } = await open('index=growing | table n');
  expect(results.rows).toHaveLength(1000);
  ingest(server.cwd, 'growing', numbered(1100, 50), 'more.log');
  await results.load();
  expect(results.rows.map((row) => Number(textIn(row, 'n')))).toEqual(Array.from({ length: 1150 }, (_, i) => 1149 - i));
});

test.each([
  'index=main | timechart span=1h count | sort -count | head 1',
  'index=main | timechart span=1h aligntime=@d+20m count | where count<60',
  'index=main | timechart bins=2000 count | eval twice=2*count',
  'index=main | bin _time span=2h | stats count by _time user | tail 2',
  'index=main | chart count over _time span=1d',
  'index=main n<3 | stats count by _time',
  'index=months | timechart span=1mon count | head 3 | tail 2',
  'index=main [search index=main n=5 | fields user] | timechart span=5h count',
  'index=names | stats count by user',
  'index=names | eval "a b"=user | top "a b" | eval share=percent',
  'index=main | bin n span=250 | stats count by n',
])('each row leads to as many events as it counts: %s', async (query) => {
  const run = await open({ query, tz: 'America/New_York' });
  const rows = run.results.rows.slice(0, 5);
  const counts = [];
  for (const address of rows.map(moves.drillDown(run, run.results.rows))) counts.push(await countAt(address));
  expect(counts).toEqual(rows.map((row) => Number(textIn(row, 'count'))));
  expect(counts.length).toBeGreaterThan(0);
});

test.each([
  'stats count',
  'timechart count | sort -count | head 1',
  'timechart span=1h count | eval _time=_time+60',
  'eval _time=_time+3600 | timechart span=1h count',
  'chart count by n span=100',
  'top limit=1 useother=t user',
  'stats count by user | eval user=upper(user)',
  'stats count max(n) as n by user | rename n as user',
  'stats count by user level | fields - level',
  'stats count by user | addcoltotals labelfield=user',
])("a row that does not hold its events' values leads nowhere: %s", async (commands) => {
  const run = await open(`index=main | ${commands}`);
  const { rows } = run.results;
  expect(rows.length).toBeGreaterThan(0);
  expect(moves.drillDown(run, rows)(rows.at(-1))).toBeUndefined();
});

test('a filter takes its value literally, and any field has top values', async () => {
  const run = await open('index=names');
  for (const value of ['Bob', '10.0.0.0/8', 'b*']) {
    const count = (keeps) => countAt(moves.filtered(run, { field: 'user', value }, keeps));
    expect([await count(true), await count(false)], value).toEqual([1, 5]);
  }
  for (const [field, length] of Object.entries({ count: 2, percent: 1, by: 1 }))
    expect((await open(moves.topValues(run, field))).results.rows).toHaveLength(length);
});

test.each([
  ['years', 'UTC'],
  ['months', 'America/New_York'],
  ['weeks', 'Asia/Kolkata'],
])('each bar counts the period that it zooms to: %s in %s', async (index, tz) => {
  const run = await open({ query: `index=${index} | sort 0 _time`, tz });
  await run.results.load();
  const times = run.results.rows.map((row) => Number(textIn(row, '_time')) * 1e6);
  for (const width of [40, 100, 180, 400]) {
    const { edges, counts } = new Histogram(run.counts.rows, run.outline, run.zone).bars(width);
    const expected = counts.map((_, i) => times.filter((time) => time >= edges[i] && time < edges[i + 1]).length);
    expect(counts.map(({ all }) => all)).toEqual(expected);
    expect(counts.length).toBeLessThanOrEqual(width);
  }
});

test.each([
  'index=main NOT earliest=2026-03-14T05:00 error',
  'index=main error OR earliest=2026-03-14T05:00 user=bob',
  'index=main latest=2026-03-14T05:00 OR error',
])('a modifier beside an operator stays through a fixed link, a preset and a zoom: %s', async (query) => {
  const run = await open(query);
  expect([hasBoundRange(query, run.outline), moves.withoutRange(query)]).toEqual([true, query]);
  expect(await countAt(moves.withFixedRange(run))).toBe(await countAt(run.address));
  const zoomed = moves.zoomedTo(run, { earliest: (START + 4 * HOUR) * 1000, latest: (START + 6 * HOUR) * 1000 });
  const within = `${query} | where _time>=${(START + 4 * HOUR) / 1000} AND _time<${(START + 6 * HOUR) / 1000}`;
  expect(await countAt(zoomed)).toBe(await countAt({ query: within }));
});

test.each([
  ['| tstats count where index=main earliest=-2d', 'the times that the query sets'],
  ['index=main | search earliest=-2d', 'the times that the query sets'],
  ['index=main [search index=main earliest=-2d | fields user]', 'the times that the query sets'],
  ['index=main | eval earliest=1', 'all time'],
])('%s covers %s', async (query, text) => {
  const { outline, zone } = await open(query);
  expect(searchedText(outline, zone)).toBe(text);
});

test.each([
  ['eval hour=strftime(_time, "%H") | rex "(?<all>.*)"', true],
  ['eval _time=_time-86400', false],
  ['rename n as _time', false],
  ['bin _time span=1d', false],
])('after %s, a bar can be zoomed to: %s', async (commands, expected) => {
  expect((await open(`index=main | ${commands}`)).outline.keepsTime).toBe(expected);
});

test('patterns are those of the events that are listed', async () => {
  const patterns = (await open('index=main | dedup user | head 2')).patterns(false);
  await patterns.load();
  expect(patterns.rows.reduce((sum, row) => sum + Number(textIn(row, 'count')), 0)).toBe(2);
});

test("a chart's fixed link ends with its own events", async () => {
  const run = await open('index=main n<100 | timechart span=1h count');
  const fixed = await open(moves.withFixedRange(run, await run.newestTime()));
  expect(fixed.results.rows).toEqual(run.results.rows);
});
