import { describe, expect, test } from 'vitest';
import { over, runQuery } from '../../support/spl.js';

const table = (csv) => `| makeresults format=csv data="${csv.replaceAll(' / ', '\n')}"`;
const textOf = (rows) =>
  rows
    .map((row) =>
      Object.entries(row)
        .map(([name, value]) => `${name}=${value}`)
        .join(' '),
    )
    .join('; ');
const LEFT = 'k,n / a,1 / b,2 / c,3 / ,4';
const RIGHT = `[${table('k,o / a,x / b,y / b,z')}]`;

test.each([
  [`join k ${RIGHT}`, 'k=a n=1 o=x; k=b n=2 o=y'],
  [`join ${RIGHT}`, 'k=a n=1 o=x; k=b n=2 o=y'],
  [`join type=outer max=0 k ${RIGHT}`, 'k=a n=1 o=x; k=b n=2 o=y; k=b n=2 o=z; k=c n=3; n=4'],
  [`join k [${table('k,n / a,9')}]`, 'k=a n=9'],
  [`join overwrite=false k [${table('k,n / a,9')}]`, 'k=a n=1'],
  [`join left=L right=R where R.id=L.n [${table('id / 2')}]`, 'L.k=b L.n=2 R.id=2'],
  [`head 1 | append ${RIGHT}`, 'k=a n=1; k=a o=x; k=b o=y; k=b o=z'],
  [`head 2 | appendcols [${table('n,o / 7,x / 8,y / 9,z')}]`, 'k=a n=1 o=x; k=b n=2 o=y; n=9 o=z'],
  [`head 1 | appendcols override=true [${table('n / 7')}]`, 'k=a n=7'],
  ['head 1 | appendcols [| makeresults]', 'k=a n=1'],
  ['head 2 | appendpipe [stats sum(n) as n]', 'k=a n=1; k=b n=2; n=3'],
  ['head 1 | appendpipe [fillnull x]', 'k=a n=1; k=a n=1 x=0'],
  ['search k=none | appendpipe [stats count]', 'count=0'],
  ['head 2 | map search="| makeresults count=$n$ | stats count | fillnull value=$k$ k"', 'count=1 k=a; count=2 k=b'],
  ['head 2 | map [makeresults count=$n$ | stats count]', 'count=1; count=2'],
  ['stats sum(n) by k | search sum(n)>2', 'k=c sum(n)=3'],
  ['head 2 | format', 'search=( ( k="a" AND n="1" ) OR ( k="b" AND n="2" ) )'],
  ['format maxresults=1 "[" "<" "&" ">" "/" "]"', 'search=[ < k="a" & n="1" > ]'],
  ['stats values(k) as k | format mvsep=AND', 'search=( ( ( k="a" AND k="b" AND k="c" ) ) )'],
  ['head 0 | format', 'search=NOT ()'],
  ['return k n', 'search=k="a" n="1"'],
  ['return 2 key=k', 'search=(key="a") OR (key="b")'],
  ['return $n', 'search=1'],
])('%s', async (commands, expected) => expect(textOf(await over(LEFT, commands))).toBe(expected));

test('join can ask for an earlier or a later row', async () => {
  const joined = async (options) =>
    (await over('k,_time / a,20', `join ${options} k [${table('k,_time,o / a,30,late / a,10,early')}]`))[0].o;
  expect(await joined('usetime=true')).toBe('early');
  expect(await joined('usetime=true earlier=false')).toBe('late');
});

test('the columns are those of both sides', async () => {
  for (const command of ['append', 'appendcols', 'join k'])
    expect((await runQuery(`${table(LEFT)} | ${command} ${RIGHT}`)).columns).toEqual(['k', 'n', 'o']);
});

test('a value given to map stays a value', async () => {
  const value = 'x" | head 0 | search `m` [y] \\';
  const input = `| makeresults format=json data=${JSON.stringify(JSON.stringify([{ v: value }]))}`;
  const { rows } = await runQuery(
    `${input} | map search="| makeresults | fillnull value=$v$ a | fillnull value=\\"<$v$>\\" b"`,
  );
  expect(rows).toMatchObject([{ a: value, b: `<${value}>` }]);
});

test('map warns of rows that lack a field', async () => {
  const { rows, warnings } = await runQuery('| makeresults | map search="| makeresults count=$n$"');
  expect([rows, warnings]).toEqual([[], [expect.stringContaining('no field "n"')]]);
});

test('a limit that is just met draws no warning', async () => {
  expect(
    (await runQuery('| makeresults count=10 | map search="| makeresults" | append maxout=2 [| makeresults count=2]'))
      .warnings,
  ).toEqual([]);
});

describe('a subsearch in a clause', () => {
  const EVENTS = 'id,user,_raw,_time / 1,al,disk full,100 / 2,bob,full disk,200 / 3,c y,a=b,300';
  const ids = async (commands) => (await over(EVENTS, commands)).map(({ id }) => id).join('');

  test.each([
    [`search [${table('user / AL / c y')}]`, '13'],
    [`search [${table('user,id / al,2 / bob,2')}]`, '2'],
    [`search [${table('user / al / bob')} | stats values(user) as user]`, '12'],
    [`search NOT [${table('user / al')}]`, '23'],
    [`search [${table('user')}]`, ''],
    [`search NOT [${table('user')}]`, '123'],
    ['search [| makeresults]', ''],
    [`search [${table('user')} | format]`, ''],
    [`search [${table('user')} | return user]`, ''],
    [`search [${table('user / al / bob')} | format]`, '12'],
    [`search [${table('name / al / bob')} | return 2 user=name]`, '12'],
    [`search [${table('query / disk full / a=b')}]`, '13'],
    [`search [${table('search / id>1 disk')}]`, '2'],
    [`search [${table('earliest,latest / 150,300')}]`, '2'],
    [`search user IN ([${table('name / al / c y')}])`, '13'],
    [`search user NOT IN ([${table('name / al / c y')}])`, '2'],
    [`search user IN (bob, [${table('name / al / c y')} | return 2 name])`, '123'],
    [`search user IN ([${table('search / \\"al,bob\\"')}])`, '12'],
    [`search id>[${table('n / 1')} | return $n]`, '23'],
    [`search earliest=[${table('t / 200')} | return $t]`, '23'],
    [`where [${table('user / al / c y')}]`, '13'],
    [`where NOT [${table('user')}]`, '123'],
    [`where id>[${table('n / 1')} | return $n] AND user!="[x]"`, '23'],
    [`eval id=id+[${table('n / 4')} | return $n]`, '567'],
  ])('%s', async (commands, expected) => expect(await ids(commands)).toBe(expected));

  test.each([
    [`search id>[${table('n / 1 / 2')}]`, 'room for one'],
    [`search [${table('search / (a')}]`, 'In the result of a subsearch'],
    [`search [${table('search / [| makeresults]')}]`, 'will not be run'],
    [`where [${table('search / true() | head 1')}]`, 'will not be run'],
    [`${'search [| makeresults | '.repeat(21)}head 1${']'.repeat(21)}`, 'nest more than 20'],
    ['search [error]', 'A bracket opens a subsearch'],
    ['geostats count', 'geostats is a Splunk command that logidx does not have'],
    ['append [rest /services]', 'rest is a Splunk command'],
  ])('%s is refused', (commands, message) => expect(ids(commands)).rejects.toThrow(message));
});
