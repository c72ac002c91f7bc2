import { expect, test } from 'vitest';
import { runQuery } from '../../support/spl.js';
import { gives, refuses, search } from './table.js';

test.each([
  ['top a', 'a,count,percent / x,3,60.000000 / y,1,20.000000 / z,1,20.000000'],
  ['top 1 a useother=t', 'a,count,percent / x,3,60.000000 / OTHER,2,40.000000'],
  ['rare limit=2 showperc=f countfield=n a', 'a,n / y,1 / z,1'],
  ['top 1 a by g', 'g,a,count,percent / p,x,2,66.666667 / q,x,1,50.000000'],
  ['top limit=0 showcount=f showperc=f a, g', 'a,g / x,p / x,q / y,p / z,q'],
  ['top none', ''],
])('%s', (commands, expected) => gives('g,a / q,z / p,x / p,y / p,x / q,x / q,', commands, expected));

test.each([
  ['addtotals', 'k,a,b,Total / x,1,0.1,1.1 / y,3,0.2,3.2'],
  ['addtotals fieldname=s a*', 'k,a,b,s / x,1,0.1,1 / y,3,0.2,3'],
  ['addtotals col=t labelfield=k', 'k,a,b,Total / x,1,0.1,1.1 / y,3,0.2,3.2 / Total,4,0.3,4.3'],
  ['addtotals row=f col=t b', 'k,a,b / x,1,0.1 / y,3,0.2 / ,,0.3'],
  ['addcoltotals labelfield=k label=all', 'k,a,b / x,1,0.1 / y,3,0.2 / all,4,0.3'],
  ['accum b', 'k,a,b / x,1,0.1 / y,3,0.3'],
  ['accum a as s', 'k,a,b,s / x,1,0.1,1 / y,3,0.2,4'],
  ['delta a', 'k,a,b,delta(a) / x,1,0.1, / y,3,0.2,2'],
  ['untable k name value', 'k,name,value / x,a,1 / x,b,0.1 / y,a,3 / y,b,0.2'],
  ['untable k name value | xyseries k name value', 'k,a,b / x,1,0.1 / y,3,0.2'],
  ['xyseries k k a b sep=_ | head 1', 'k,a_x,a_y,b_x,b_y / x,1,,0.1,'],
  ['transpose', 'column,row 1,row 2 / k,x,y / a,1,3 / b,0.1,0.2'],
  ['transpose 1 header_field=k column_name=f', 'f,x / a,1 / b,0.1'],
])('%s', (commands, expected) => gives('k,a,b / x,1,0.1 / y,3,0.2', commands, expected));

test('delta reaches back p rows', () =>
  gives('n / 1 / 4 / 9.1 / x / 20', 'delta n as d p=2 | stats list(d) as d', 'd / 8.1;10.9'));

test('totals leave _time alone', () => gives('_time,n / 5,1', 'addtotals | stats max(Total) as t', 't / 1'));

test('transpose leaves out nothing, and xyseries reports what it does', async () => {
  expect((await runQuery('| makeresults count=6 | transpose')).columns).toHaveLength(7);
  expect((await runQuery('| makeresults count=6 | transpose 0')).columns).toHaveLength(7);
  expect((await search('x,y,v / a,b,1 / a,b,2', 'xyseries x y v')).warnings.join()).toMatch(/kept the last/);
});

test('fieldsummary', async () => {
  const { rows } = await search('_time,n,s / 1,1,a / 2,3, / 3,x,a', 'fieldsummary maxvals=1');
  const counts = { is_exact: '1', count: '3', distinct_count: '3', numeric_count: '2' };
  expect(rows).toEqual([
    {
      field: 'n',
      ...counts,
      max: '3',
      mean: '2',
      min: '1',
      stdev: `${Math.SQRT2}`,
      values: '[{"value":"1","count":1}]',
    },
    {
      field: 's',
      count: '2',
      distinct_count: '1',
      is_exact: '1',
      numeric_count: '0',
      values: '[{"value":"a","count":2}]',
    },
  ]);
});

test('fieldsummary estimates a very large number of distinct values', async () => {
  const { rows } = await runQuery('| makeresults count=50000 | streamstats count as n | fieldsummary n');
  expect(rows[0]).toMatchObject({ count: '50000', is_exact: '0', max: '50000' });
  expect(Math.abs(rows[0].distinct_count / 50000 - 1)).toBeLessThan(0.03);
});

test.each([
  ['top', /needs a field/],
  ['top by a', /needs a field/],
  ['top count', /countfield/],
  ['delta a p=0', /p must be/],
  ['xyseries a b', /needs a field/],
  ['untable a b b', /different names/],
])('refuses %s', (commands, pattern) => refuses(commands, pattern));
