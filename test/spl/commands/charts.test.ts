import { expect, test } from 'vitest';
import { runQuery } from '../../support/spl.js';
import { gives, refuses, search } from './table.js';

const HITS = '_time,h,n / 10,a,1 / 50,b,2 / 130,a,6 / 140,c,3 / 150,,4';

test.each([
  ['span=1m count sum(n) as s', 't,count,s / 0,2,3 / 60,0, / 120,3,13'],
  ['span=1m cont=f count', 't,count / 0,2 / 120,3'],
  ['count by h span=2m', 't,a,b,c,NULL / 0,1,1,0,0 / 120,1,0,1,1'],
  ['span=2m sum(n) by n span=5', 't,0-5,5-10 / 0,3, / 120,7,6'],
  ['span=2m limit=1 sum(n) by h', 't,a,NULL,OTHER / 0,1,,2 / 120,6,4,3'],
  ['span=5m limit=1 avg(n) by h usenull=f otherstr=rest', 't,a,rest / 0,3.5,2.5'],
  ['span=5m limit=bottom1 useother=f usenull=f sum(n) by h', 't,b / 0,2'],
  ['span=5m usenull=f sum(n) by h where max > 2', 't,a,c,OTHER / 0,7,3,2'],
  ['span=5m usenull=f useother=f sum(n) by h where sum notin top2', 't,b / 0,2'],
  ['span=5m limit=1 usenull=f count max(n) as m by h', 't,count: a,count: OTHER,m: a,m: OTHER / 0,2,2,6,3'],
  ['span=2m per_minute(n) as r', 't,r / 0,1.5 / 120,6.5'],
  ['span=2m eval(round(sum(n) / count, 1)) as r', 't,r / 0,1.5 / 120,4.3'],
  ['span=5m eval(max(max(n), 10) + count(eval(h="a"))) as r', 't,r / 0,12'],
  ['bins=3 count', 't,count / 0,2 / 60,0 / 120,3'],
  ['minspan=2m count', 't,count / 0,5'],
  ['span=2m aligntime=30 count', 't,count / -90,1 / 30,3 / 150,1'],
])('timechart %s', async (commands, expected) => {
  const { rows, columns } = await search(HITS, `timechart ${commands}`);
  const cell = (row, name) => (name === '_time' ? Date.parse(row[name]) / 1000 : row[name]);
  const lines = rows.map((row) => columns.map((name) => cell(row, name)));
  expect([['t', ...columns.slice(1)], ...lines].join(' / ')).toBe(expected);
});

const at = (iso) => Date.parse(iso) / 1000;

test.each([
  ['2026-01-01T00:15:00Z', 90],
  ['2026-01-01T01:00:00Z', 60],
  ['2026-01-01T04:00:00Z', 48],
  ['2026-01-02T00:00:00Z', 48],
  ['2026-01-08T00:00:00Z', 7],
  ['2027-01-01T00:00:00Z', 12],
])('a chart from the new year to %s has %i bins', async (latest, count) => {
  const range = { earliest: '2026-01-01T00:00:00Z', latest };
  expect((await search(`_time / ${at(range.earliest)}`, 'timechart count', range)).rows).toHaveLength(count);
});

test('the range can be left to the rows, or cut to whole bins', async () => {
  const count = async (options) =>
    (await search('_time / 130', `timechart span=1m ${options} count`, { earliest: '30', latest: '250' })).rows.length;
  expect([await count(''), await count('fixedrange=f'), await count('partial=f')]).toEqual([5, 1, 3]);
});

test.each([
  ['1d', 'America/New_York', '2026-03-09T03:59:00Z', '2026-03-08T05:00:00.000Z'],
  ['1d', 'America/New_York', '2026-03-09T04:00:00Z', '2026-03-09T04:00:00.000Z'],
  ['1d', 'America/New_York', '2026-11-02T04:30:00Z', '2026-11-01T04:00:00.000Z'],
  ['1d', 'America/Santiago', '2026-09-06T12:00:00Z', '2026-09-06T04:00:00.000Z'],
  ['24h', 'America/New_York', '2026-03-09T03:59:00Z', '2026-03-09T00:00:00.000Z'],
  ['1w', 'UTC', '2026-03-11T12:00:00Z', '2026-03-08T00:00:00.000Z'],
  ['1w@w1', 'Europe/Berlin', '2026-03-29T12:00:00Z', '2026-03-22T23:00:00.000Z'],
  ['1mon', 'Europe/Berlin', '2026-03-31T22:30:00Z', '2026-03-31T22:00:00.000Z'],
  ['1q', 'UTC', '1969-12-31T00:00:00Z', '1969-10-01T00:00:00.000Z'],
  ['250ms', 'UTC', '2026-01-01T00:00:00.499Z', '2026-01-01T00:00:00.250Z'],
  ['300', 'UTC', '2026-01-01T00:09:00Z', '2026-01-01T00:05:00.000Z'],
])('a span of %s in %s puts %s at %s', async (span, tz, time, start) => {
  await gives(`_time / ${at(time)}`, `bin _time span=${span}`, `_time / ${start}`, { tz });
  await gives(`_time / ${at(time)}`, `timechart span=${span} count`, `_time,count / ${start},1`, { tz });
});

test('automatic days are right where an hour straddles midnight', async () => {
  const times = ['2026-01-01T18:20:00Z', '2026-01-01T18:40:00Z', '2026-01-04T00:00:00Z', '2026-01-07T00:00:00Z'];
  const reordered = [times[2], times[0], times[1], times[3]].map(at).join(' / ');
  const { rows } = await search(`_time / ${reordered}`, 'timechart count', { tz: 'Asia/Kolkata' });
  expect(rows.map(({ count }) => count).join('')).toBe('1101001');
});

test('rows with no time are reported', async () => {
  const { rows, warnings } = await search('a / 1', 'timechart count');
  expect([rows, warnings.join()]).toEqual([[], expect.stringMatching(/no _time/)]);
});

test('series that the default limit hides are reported', async () => {
  const { warnings } = await runQuery(
    '| makeresults count=11 | streamstats count as n | timechart useother=f count by n',
  );
  expect(warnings.join()).toMatch(/10 of its 11 series/);
});

const CALLS = 'h,a,n / p,get,9 / p,put,10 / q,get,35 / q,,2';

test.each([
  ['chart count over h by a', 'h,get,put,NULL / p,1,1,0 / q,1,0,1'],
  ['chart sum(n) by h, a usenull=f', 'h,get,put / p,9,10 / q,35,'],
  ['chart count by a over h limit=1 usenull=f', 'h,get,OTHER / p,1,1 / q,1,0'],
  ['chart count max(n) by h', 'h,count,max(n) / p,2,10 / q,2,35'],
  ['chart count', 'count / 4'],
  ['chart count by n', 'n,count / 2,1 / 9,1 / 10,1 / 35,1'],
  ['chart count by n span=10', 'n,count / 0-10,2 / 10-20,1 / 20-30,0 / 30-40,1'],
  ['chart cont=f count by n bins=5', 'n,count / 0-10,2 / 10-20,1 / 30-40,1'],
  ['bin n span=5 | chart count by n', 'n,count / 0-5,1 / 5-10,1 / 10-15,1 / 35-40,1'],
  ['eval a=if(n>9,"h","_x") | chart count over h by a', 'h,VALUE_x,VALUE_h / p,1,1 / q,1,1'],
])('%s', (commands, expected) => gives(CALLS, commands, expected));

test.each([
  ['3 10 27 -1 x', 'span=10', '0-10 10-20 20-30 -10-0 x'],
  ['0.3 0.29', 'span=0.1', '0.3-0.4 0.2-0.3'],
  ['1 1000 999', 'span=log10', '1-10 1000-10000 100-1000'],
  ['5 8', 'span=log2', '4-8 8-16'],
  ['3 250', '', '0-10 250-260'],
  ['3 250', 'bins=3', '0-100 200-300'],
  ['3 7', 'bins=10 end=1000', '0-100 0-100'],
  ['3 7', 'minspan=5', '0-10 0-10'],
  ['0.11 0.52', 'bins=10', '0.1-0.2 0.5-0.6'],
  ['59 61', 'span=1m', '0 60'],
])('bin of %s with %s', (values, options, expected) =>
  gives(
    `n / ${values.replaceAll(' ', ' / ')}`,
    `bucket n ${options} as b | stats list(b) as b`,
    `b / ${expected.replaceAll(' ', ';')}`,
  ),
);

test.each([
  ['timechart span=1s count', /more than 200,000 bins.*longer span/],
  ['chart count by n span=0.001', /more than 200,000 bins/],
  ['timechart span=0s count', /span must be/],
  ['timechart span=1.5d count', /span must be/],
  ['timechart span=log2 count', /length of time/],
  ['timechart bins=0 count', /from 1 to/],
  ['timechart count by n m', /one field/],
  ['timechart count by n where sum', /sum in top5/],
  ['timechart eval(n*2)', /needs a stats function/],
  ['timechart eval(avg(n)*m)', /"m" must be inside/],
  ['timechart eval(avg(n)', /never closed/],
  ['chart count by a b c', /two fields at most/],
  ['bin _time span=1h aligntime=soon', /aligntime must be/],
  ['bin span=5', /needs a field/],
])('refuses %s', (commands, pattern) => refuses(commands, pattern, '_time,n / 0,0 / 1000000,1000'));

test.each([
  ['count over x by y span=10', 'x,0-10,10-20 / 1,2,0 / 7,0,1'],
  ['count by x y span=10', 'x,0-10,10-20 / 1,2,0 / 7,0,1'],
  ['count by x span=5 y', 'x,15,2,3 / 0-5,0,1,1 / 5-10,1,0,0'],
  ['sum(y) over x span=5 by y span=10', 'x,0-10,10-20 / 0-5,5, / 5-10,,15'],
])('a span bins the field that it follows: chart %s', (text, expected) =>
  gives('x,y / 1,2 / 1,3 / 7,15', `chart ${text}`, expected),
);

test('a span with no unit after a BY field of text is warned of', async () => {
  const { warnings } = await search(HITS, 'timechart count by h span=60');
  expect(warnings).toEqual([expect.stringContaining('needs a unit')]);
});
