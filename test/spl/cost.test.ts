/** Each large case here would outlast the test's time if its cost were the square of its size. */

import { expect, test } from 'vitest';
import { over, runQuery } from '../support/spl.js';

const numbers = (count) => `| makeresults count=${count} | streamstats count as n`;

test.each([
  ['a;1.0', 'b;1', true],
  ['a;b', 'c;b', true],
  ['a;1', 'A;2', false],
  ['a;9007199254740993', 'b;9007199254740992', false],
])('whether the multivalues %s and %s are equal is %s', async (a, b, isEqual) => {
  expect(await over(`a,b / ${a},${b}`, 'eval a=split(a, ";"), b=split(b, ";") | where a=b')).toHaveLength(+isEqual);
});

test('two long multivalues are compared', async () => {
  const query = '| makeresults | eval a=mvrange(0, 40000), b=mvrange(40000, 80000) | where a!=b | stats count';
  expect((await runQuery(query)).rows).toEqual([{ count: '1' }]);
});

test.each([true, false])('join usetime=true earlier=%s finds the rows in time, in their order', async (earlier) => {
  const side = `${numbers(50)} | eval k=1, _time=if(n%7=0, null(), n*17%23)`;
  const query = `${side} | join usetime=true earlier=${earlier} max=3 k [${side} | rename n as m] | table n m`;
  const timed = Array.from({ length: 50 }, (_, i) => i + 1).filter((n) => n % 7 !== 0);
  const timeOf = (n) => (earlier ? 1 : -1) * ((n * 17) % 23);
  const expected = timed.flatMap((n) =>
    timed
      .filter((m) => timeOf(m) <= timeOf(n))
      .slice(0, 3)
      .map((m) => ({ n: String(n), m: String(m) })),
  );
  expect((await runQuery(query)).rows).toEqual(expected);
});
