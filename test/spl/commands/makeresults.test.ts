import { expect, test } from 'vitest';
import { runQuery } from '../../support/spl.js';

const rowsOf = async (query) => (await runQuery(query)).rows;
const json = (text) => `| makeresults format=json data=${JSON.stringify(text)}`;

test('plain rows hold only the time', async () => {
  const rows = await rowsOf('| makeresults count=2500');
  expect(rows).toHaveLength(2500);
  expect(Object.keys(rows[0])).toEqual(['_time']);
  expect(await rowsOf('| makeresults')).toHaveLength(1);
  expect(await rowsOf('| makeresults count=0')).toEqual([]);
});

test('CSV rows have no time, and an empty cell is null', async () => {
  const { rows, columns } = await runQuery('| makeresults format=csv data="a, b\n  1,\n,\n\\"x,y\\",2\n"');
  expect(rows).toEqual([{ a: '1' }, {}, { a: 'x,y', b: '2' }]);
  expect(columns).toEqual(['a', 'b']);
});

test('JSON rows keep their text, and long numbers their digits', async () => {
  expect(await rowsOf(json('[{"id":12345678901234567891,"s":"]}"}, {"a":{"b":[1,2]}}]'))).toMatchObject([
    { id: '12345678901234567891', s: ']}', _raw: '{"id":12345678901234567891,"s":"]}"}' },
    { 'a.b{}': ['1', '2'] },
  ]);
});

test.each([
  ['| makeresults format=csv', 'given together'],
  ['| makeresults format=csv data="a\n1,2"', 'not CSV'],
  [json('[{'), 'not JSON'],
  [json('[1]'), 'array of objects'],
  [json('{"a":{}}'), 'array of objects'],
])('%s is refused', (query, message) => expect(rowsOf(query)).rejects.toThrow(message));
