import { expect, test } from 'vitest';
import { runQuery } from '../../support/spl.js';
import { gives, refuses, search } from './table.js';

const DAY = 86_400;
const days = (first, ...counts) =>
  `_time,count / ${counts.map((count, i) => `${(first + i) * DAY},${count}`).join(' / ')}`;
const IN_DAYS = 'rename _time AS day | eval day=day/86400';

test.each([
  ['n / 2 / 4 / 9 / 5', 'trendline sma3(n)', 'n,sma3(n) / 2, / 4, / 9,5 / 5,6'],
  ['n / 3 / 6 / 12 / 0', 'trendline wma2(n) AS w ema3(n) AS e', 'n,w,e / 3,, / 6,5, / 12,10,8.25 / 0,4,4.125'],
  ['n / 1 / x / 3', 'trendline SMA2("n") AS s', 'n,s / 1, / x, / 3,2'],
  ['avg(n) / 1e20 / 0.1 / 0.2', 'trendline sma2(avg(n)) AS s | tail 1 | table s', 's / 0.15'],
  ['n / 5 / 7 / 9', 'autoregress n', 'n,n_p1 / 5, / 7,5 / 9,7'],
  ['n / a / b / c / d', 'ar n p=2-3', 'n,n_p2,n_p3 / a,, / b,, / c,a, / d,b,a'],
  ['n,k / 1,a / ,b / 3,c / 4,d', 'autoregress n AS n p=1', 'n,k / ,a / 1,b / ,c / 3,d'],
  ['_time,n / 1800,b / 0,a', 'makecontinuous span=10m | rename _time AS t', 't,n / 0,a / 600, / 1200, / 1800,b'],
  ['_time / 3600 / 7200 / 18000', 'makecontinuous | rename _time AS t', 't / 3600 / 7200 / 10800 / 14400 / 18000'],
  ['_time / 0 / 2678400 / 7776000', 'makecontinuous | rename _time AS t', 't / 0 / 2678400 / 5097600 / 7776000'],
  ['x / 4 / none / 1 / 1', 'makecontinuous x span=1 start=0 end=5', 'x / 0 / 1 / 1 / 2 / 3 / 4 / 5 / none'],
  ['x / 3 / 35', 'bin x span=10 | makecontinuous x', 'x / 0-10 / 10-20 / 20-30 / 30-40'],
  ['x / 0.1 / 0.4', 'makecontinuous x span=0.1', 'x / 0.1 / 0.2 / 0.3 / 0.4'],
  [days(1, 1, 2, 3, 4, 5), `timewrap 2d | ${IN_DAYS}`, 'day,4days_before,2days_before,latest_2days / 4,,2,4 / 5,1,3,5'],
  [days(1, 1, 2, 3), `timewrap d series=short | ${IN_DAYS}`, 'day,s2,s1,s0 / 3,1,2,3'],
  [days(1, 1, 2, 3, 4), 'timewrap 2d series=exact time_format=%b%d | fields - _time', 'Jan02,Jan04 / 1,3 / 2,4'],
  [
    '_time,a,b / 0,1,2 / 604800,3,4',
    'timewrap 1w | fields - _time',
    'a_1week_before,b_1week_before,a_latest_week,b_latest_week / 1,2,3,4',
  ],
  // 30 and 31 January, and 28 February.
  ['_time,n / 2505600,1 / 2592000,2 / 5097600,3', 'timewrap 1m series=short | stats sum(s*) AS s*', 's0,s1 / 3,3'],
  ['n / -1 / 0 / 1 / 50 / x', 'chart count BY n span=log10', 'n,count / -1,1 / 0,1 / 1-10,1 / 10-100,1 / x,1'],
  ['_time,k / 0,a / 0,none', 'timechart count BY k usenull=f nullstr=none | fields - _time', 'a / 1'],
])('%s | %s', (csv, commands, expected) => gives(csv, commands, expected));

test('timewrap ends its latest period where the search ends', async () => {
  const { rows } = await search(days(1, 1, 2, 3), 'timewrap 2d series=short', { latest: String(5 * DAY) });
  expect(rows.map(({ s0, s1 }) => [s1, s0])).toEqual([
    ['1', '3'],
    ['2', undefined],
  ]);
});

test('timewrap keeps the hours of the day across a change of the clocks', async () => {
  // Noon in Berlin on 28 and 29 March 2026.
  const { rows } = await search('_time,n / 1774695600,1 / 1774778400,2', 'timewrap 1d', { tz: 'Europe/Berlin' });
  expect(rows).toMatchObject([{ '1day_before': '1', latest_day: '2' }]);
});

test.each([
  [
    'start=10/1/07 end=10/3/2007',
    'starthuman endhuman',
    'Mon Oct  1 00:00:00 2007,Mon Oct  1 23:59:59 2007 Tue Oct  2 00:00:00 2007,Tue Oct  2 23:59:59 2007',
  ],
  ['start=1/1/1970:01:00:00 end=1/1/1970:02:00:01 increment=30m', 'starttime endtime', '3600,5399 5400,7199 7200,8999'],
  ['start=2026-01-31 end=2026-04-01 increment=1mon | eval d=strftime(starttime, "%d")', 'd', '31 28 31'],
  ['start=-3 | stats count', 'count', '3'],
  ['start=-1 end=1 increment=3600 | stats count', 'count', '48'],
  ['start=1/1/1971 increment=1s | head 2 | stats count', 'count', '2'],
])('gentimes %s', async (commands, fields, expected) => {
  const { rows } = await runQuery(`| gentimes ${commands} | table ${fields}`);
  expect(rows.map(Object.values).join(' ')).toBe(expected);
});

test.each([
  ['trendline sma1(a)', /from 2 to 10,000/],
  ['trendline avg(a)', /such as sma5/],
  ['autoregress a AS b p=1-2', /AS names one field/],
  ['autoregress a p=3-1', /a range such as 1-3/],
  ['makecontinuous a span=1 end=1e9', /more than 200,000 bins/],
  ['timewrap 1d', /no _time.*after timechart/],
  ['timewrap often', /not a period/],
  ['eval _time=split("0,3600", ",") | mvexpand _time | timewrap 1h series=exact time_format=%F', /same name/],
  ['append [| gentimes]', /needs a start/],
  ['append [| gentimes start=soon]', /start must be a time/],
  ['append [| gentimes start=-1 increment=0]', /increment must be/],
])('refuses %s', (commands, pattern) => refuses(commands, pattern));
