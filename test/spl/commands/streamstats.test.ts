import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runQuery } from '../../support/spl.js';
import { gives, refuses, search } from './table.js';

const ROWS = '_time,g,n / 0,a,1 / 10,b,2 / 20,a,3 / 60,a,4 / 65,,5 / 70,b,6';

test.each([
  ['count as r', '1 2 3 4 5 6'],
  ['current=f count as r', '0 1 2 3 4 5'],
  ['current=f sum(n) as r', '- 1 3 6 10 15'],
  ['sum(n) as r by g', '1 2 4 8 - 8'],
  ['window=2 sum(n) as r', '1 3 5 7 9 11'],
  ['window=2 sum(n) as r by g', '1 2 3 7 - 6'],
  ['window=2 global=f sum(n) as r by g', '1 2 4 7 - 8'],
  ['window=1 current=f last(n) as r', '- 1 2 3 4 5'],
  ['time_window=1m count as r', '1 2 3 3 4 4'],
  ['reset_on_change=t count as r by g', '1 1 1 2 - 1'],
  ['count as r reset_before=(n=3)', '1 2 1 2 3 4'],
  ['reset_after="r>=2" count as r', '1 2 1 2 1 2'],
  ['count as r reset_after="("g==\\"b\\"")"', '1 2 1 2 3 4'],
  ['count as r by g reset_before="("n=4")"', '1 1 2 1 - 1'],
  ['window=2 max(n*) as r*', '1 2 3 4 5 6'],
])('streamstats %s', (commands, expected) =>
  gives(
    ROWS,
    `streamstats ${commands} | stats list(eval(coalesce(r,"-"))) as r`,
    `r / ${expected.replaceAll(' ', ';')}`,
  ),
);

test('a result may take the name of its own field', () =>
  gives('n / 5 / 7 / 9', 'streamstats current=f last(n) as n', 'n / 5 / 5 / 7'));

test('time_window needs ordered rows', () =>
  refuses('streamstats time_window=1m count', /sort _time/, '_time / 1 / 3 / 2'));

test('a window gives what stats gives for the same rows', async () => {
  const calls = 'count sum(n) var(n) min(n) range(n) dc(n) values(n) list(n) mode(n) median(n) p30(n) first(n) last(n)';
  const values = fc.array(fc.constantFrom('1', '2', '2.5', '-7', '10', 'x', ''), { minLength: 1, maxLength: 12 });
  const csv = (some) => ['k,n', ...some.map((value) => `k,${value}`)].join(' / ');
  await fc.assert(
    fc.asyncProperty(values, fc.nat(4), fc.boolean(), async (all, window, allnum) => {
      const { rows } = await search(csv(all), `streamstats allnum=${allnum} window=${window} ${calls}`);
      for (const [i, { k, n, ...results }] of rows.entries()) {
        const recent = all.slice(window === 0 ? 0 : Math.max(0, i + 1 - window), i + 1);
        expect([results]).toEqual((await search(csv(recent), `stats allnum=${allnum} ${calls}`)).rows);
      }
    }),
    { seed: 4, numRuns: 60 },
  );
});

test('a long window stays right as it slides', async () => {
  const { rows } = await runQuery(
    '| makeresults count=12000 | streamstats count as n | streamstats window=5001 median(n) as m min(n) as low dc(n) as d | stats last(m) as m last(low) as low last(d) as d',
  );
  expect(rows).toEqual([{ m: '9500', low: '7000', d: '5001' }]);
});
