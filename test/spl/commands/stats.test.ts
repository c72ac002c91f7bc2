import { expect, test } from 'vitest';
import { runQuery } from '../../support/spl.js';
import { gives, refuses } from './table.js';

const WEB = 'host,status,bytes,user / w1,200,100,al / w2,404,20,bo / w1,500,300,Bo / d1,200,40, / w1,200,50,al';

test.each([
  ['stats count', 'count / 5'],
  ['stats count, sum(bytes) AS total BY host', 'host,count,total / d1,1,40 / w1,3,450 / w2,1,20'],
  ['stats count by user', 'user,count / Bo,1 / al,2 / bo,1'],
  ['stats count by host, status', 'host,status,count / d1,200,1 / w1,200,2 / w1,500,1 / w2,404,1'],
  ['stats c(user) DC(user) estdc(user) estdc_error(user)', 'c(user),DC(user),estdc(user),estdc_error(user) / 4,3,3,0'],
  ['stats avg( "bytes" ) mean (\'bytes\') count()', 'avg(bytes),mean(bytes),count() / 102,102,5'],
  ['stats count(eval(status>=400)) dc(eval(lower(user))) as "all users"', 'count(eval(status>=400)),all users / 2,2'],
  ['stats avg(bytes) by host | stats max(avg(bytes))', 'max(avg(bytes)) / 150'],
  ['stats values(*) as * by host | head 1', 'host,bytes,status,user / d1,40,200,'],
  ['stats max(*s) as top_*', 'top_byte,top_statu / 300,500'],
  ['stats dc', 'dc(bytes),dc(host),dc(status),dc(user) / 5,3,3,3'],
  ['stats count(u*) by host', 'host,count(user) / d1,0 / w1,3 / w2,1'],
  ['stats count count by status', 'status,count / 200,3 / 404,1 / 500,1'],
  ['stats count(none) dc(none) sum(none) values(none)', 'count(none),dc(none),sum(none),values(none) / 0,0,,'],
  ['search host=none | stats count', 'count / 0'],
  ['search host=none | stats sum(bytes)', ''],
  ['search host=none | stats count by host', ''],
  ['stats count as __proto__', '__proto__ / 5'],
  ['eventstats sum(bytes) as s by user | stats list(s) as s', 's / 150;20;300;150'],
  ['eventstats count | head 1', 'host,status,bytes,user,count / w1,200,100,al,5'],
])('%s', (commands, expected) => gives(WEB, commands, expected));

test.each([
  ['0.1 0.2', 'sum', '0.3'],
  ['1e20 1 -1e20', 'sum', '1'],
  ['1e308 1e308 -1e308', 'sum', '1e+308'],
  ['0.1234567 0.0000001', 'sum', '0.1234568'],
  ['1 x 2', 'avg', '1.5'],
  ['0.1 0.2 0.3', 'avg', '0.2'],
  ['1.5 2', 'sumsq', '6.25'],
  ['2 4 6', 'var', '4'],
  ['1000000000.1 1000000000.2 1000000000.3', 'var', '0.01'],
  ['2 4 4 4 5 5 7 9', 'stdevp', '2'],
  ['1 3', 'varp', '1'],
  ['7', 'stdev', '0'],
  ['9 10 x', 'max', '10'],
  ['b 10 9 a', 'min', '9'],
  ['b a C', 'min', 'C'],
  ['9007199254740993 9007199254740992', 'max', '9007199254740993'],
  ['1700000000.1 1700000000.3', 'range', '0.2'],
  ['b a b a c', 'mode', 'a'],
  ['9 10 9 100', 'values', '10;100;9'],
  ['9 10 9', 'list', '9;10;9'],
  ['1 1.0', 'dc', '2'],
  ['1 2 3 4', 'p90', '3.7'],
  ['1 2 3 4', 'perc50', '2.5'],
  ['1 2 3 4', 'median', '3'],
  ['0.1 0.2', 'median', '0.15'],
  ['-5 1 1 9', 'exactperc0', '-5'],
  ['-5 1 1 9', 'upperperc100', '9'],
  ['0 1000', 'perc99.9', '999'],
])('of %s, %s is %s', (values, name, expected) =>
  gives(`n / ${values.replaceAll(' ', ' / ')}`, `stats ${name}(n) as r`, `r / ${expected}`),
);

const TIMED = '_time,v / 20,5 / 30,25 / 10,1 / 40,';

test.each([
  ['first(v)', '5'],
  ['last(v)', '1'],
  ['earliest(v)', '1'],
  ['latest(v)', '25'],
  ['earliest_time(v)', '10'],
  ['latest_time(v)', '30'],
  ['rate(v)', '1.2'],
  ['perc(v, 50)', '5'],
  ['sparkline(count, 20s)', '##__SPARKLINE__##;1;2;1'],
  ['sparkline(max(v), 5s)', '##__SPARKLINE__##;1;0;5;0;25'],
])('%s', (call, expected) => gives(TIMED, `stats ${call} as r`, `r / ${expected}`));

test('multivalues count once for each value', async () => {
  const over = (commands, expected) => gives('t,n / a;b;a,1 / b,2', `eval t=split(t,";") | ${commands}`, expected);
  await over('stats count by t', 't,count / a,2 / b,2');
  await over('stats dedup_splitvals=t count by t n', 't,n,count / a,1,1 / b,1,1 / b,2,1');
  await over('stats count(t) as c list(t) as l', 'c,l / 4,a;b;a;b');
  await over('eventstats sum(n) as s by t | stats list(s) as s', 's / 2;3;3');
});

test('values that would join to the same text are different groups', () =>
  gives('a,b / 1:x,y / 1,:xy', 'stats count by a b', 'a,b,count / 1,:xy,1 / 1:x,y,1'));

test('allnum gives nothing for a field with text', () =>
  gives('g,n / a,1 / a,x / b,2', 'stats allnum=t sum(n) as s count by g', 'g,s,count / a,,2 / b,2,1'));

test('list keeps every value', async () => {
  const { rows, warnings } = await runQuery('| makeresults count=101 | streamstats count as n | stats list(n) as l');
  expect(rows[0].l).toEqual(Array.from({ length: 101 }, (_, i) => String(i + 1)));
  expect(warnings).toEqual([]);
});

test('a percentile of very many numbers is a close estimate, and says so', async () => {
  const { rows, warnings } = await runQuery(
    '| makeresults count=30001 | streamstats count as n | eval n=n-10001 | stats p10(n) as low p90(n) as high upperperc90(n) as upper exactperc90(n) as exact p100(n) as most',
  );
  expect(rows[0]).toMatchObject({ exact: '17000', most: '20000' });
  expect(Math.abs(rows[0].low / -7000 - 1)).toBeLessThan(0.00101);
  expect(Math.abs(rows[0].high / 17000 - 1)).toBeLessThan(0.00101);
  expect(Number(rows[0].upper)).toBeGreaterThanOrEqual(17000);
  expect(warnings.join()).toMatch(/estimate/);
});

test.each([
  ['stats', /function such as count/],
  ['stats by a', /function such as count/],
  ['stats cuont', /Did you mean "count"/],
  ['stats prec99(a)', /Did you mean "perc99"/],
  ['stats perc101(a)', /from 0 to 100/],
  ['stats perc(a)', /from 0 to 100/],
  ['stats avg(a', /never closed/],
  ['stats avg(a, b)', /takes one field/],
  ['stats count by', /BY needs a field/],
  ['stats count by a*', /wildcard/],
  ['stats avg(*) as x', /as many \*/],
  ['stats min(a) as x max(a) as x', /Both min\(a\) and max\(a\)/],
  ['stats count as a by a', /field to group by/],
  ['stats per_second(a)', /only in timechart/],
  ['stats alnum=t count', /Did you mean "allnum"/],
  ['stats sparkline(count, soon)', /length of time/],
  ['eval b=mvrange(0,2000), c=b | stats count by b c', /more than 1,000,000 groups/],
])('refuses %s', (commands, pattern) => refuses(commands, pattern));

test('nomv shows values and lists joined by the delim of stats', async () => {
  const csv = 'a / y / x';
  await gives(csv, 'stats delim="+" values(a) as v list(a) as l | nomv v | nomv l', 'v,l / x+y,y+x');
  await gives(csv, 'stats delim="+" values(a) as v list(a) as l | nomv l', 'v,l / x;y,y+x');
});

test.each([
  ['stats eval(sum(a) / 2)', /eval must be inside a function/],
  ['eval b=tomv(a)', /tomv\(\) is a Splunk function that logidx does not have. Use split/],
])('%s says what to write instead', (commands, pattern) => refuses(commands, pattern));
