import { describe, expect, test } from 'vitest';
import { QueryContext } from '../../src/search/query-context.js';
import { MAX_COMMANDS } from '../../src/spl/parse/parse.js';
import { withTopRows } from '../../src/spl/runtime/top-rows.js';
import { memoryStore, storeOf } from '../support/memory-store.js';
import { collect, storeWith } from '../support/scratch.js';
import { over, runQuery } from '../support/spl.js';

const numbers = (count) => `| makeresults count=${count} | streamstats count as n | table n`;
const PAD = `eval n="${'x'.repeat(90)}".n`;

// Each is just past the default limit that Splunk has. Those with PAD are also longer than a query may be.
test.each([
  [`${numbers(10_005)} | sort -n`, 10_005],
  [`${numbers(10_005)} | sort 0 n`, 10_005],
  [`${numbers(10_005)} | sort 10002 n`, 10_002],
  [`${numbers(10_005)} | sort n | head 10003`, 10_003],
  [`${numbers(10_005)} | sort limit=4 n`, 4],
  [`${numbers(10_010)} | search [${numbers(10_005)}]`, 10_005],
  [`${numbers(10_010)} | search NOT n IN ([${numbers(10_005)}])`, 5],
  [`${numbers(10_010)} | ${PAD} | search [${numbers(10_005)} | ${PAD} | format]`, 10_005],
  [`${numbers(10_010)} | ${PAD} | where [${numbers(10_005)} | ${PAD}]`, 10_005],
  [`${numbers(10_010)} | rename n as _raw | search [${numbers(10_005)} | rename n as query]`, 10_005],
  ['| makeresults | join max=0 _time [| makeresults count=50001]', 50_001],
  ['| makeresults | append [| makeresults count=50001]', 50_002],
  ['| makeresults | appendcols [| makeresults count=50001]', 50_001],
  ['| makeresults | append maxout=2 [| makeresults count=3]', 3],
  ['| makeresults count=11 | map search="| makeresults"', 11],
  ['| makeresults count=11 | map maxsearches=4 search="| makeresults"', 4],
])('%s gives %i rows and no warning', async (query, count) => {
  expect(await runQuery(`${query} | stats count`)).toMatchObject({ rows: [{ count: String(count) }], warnings: [] });
});

test.each([
  ['sort -a b | head 5', undefined, 'sort 5 -a b'],
  ['sort 0 a desc | eval c=1 | rename a as d | head', undefined, 'sort 10 a desc'],
  ['sort a | table b a | head 30', 20, 'sort 20 a'],
  ['sort a | table b | head 5', undefined, 'sort a'],
  ['sort a | where b=1 | head 5', 5, 'sort a'],
  ['sort a | dedup b | head 5', undefined, 'sort a'],
  ['sort a | head (b=1)', undefined, 'sort a'],
])('in "%s", for %s rows, the sort runs as "%s"', (commands, wanted, text) => {
  const { steps } = QueryContext.open({ store: memoryStore().folder }).parse(`* | ${commands}`);
  expect(withTopRows(steps, wanted)[0].text).toBe(text);
});

test('a limit on the results leaves the first rows of a sort as they are', async () => {
  const query = `${numbers(50)} | eval k=n%3 | sort -k | table k n`;
  expect((await runQuery(query, { limit: 7 })).rows).toEqual((await runQuery(query)).rows.slice(0, 7));
});

describe('a range with only a start', () => {
  const now = Math.floor(Date.now() / 1000);
  const events = [-7200, -1800, 7200].map((offset) => ({ text: `error at=${offset}`, seconds: now + offset }));

  test.each([
    ['error earliest=-1h', {}, ['7200', '-1800']],
    ['error', { earliest: '-1h' }, ['7200', '-1800']],
    ['error earliest=+1h', {}, ['7200']],
    ['error earliest=-1h latest=now', {}, ['-1800']],
    ['[search error earliest=-1h | fields at]', {}, ['7200', '-1800']],
  ])('%s %j has no end but one that is written', async (query, options, found) => {
    const search = (await storeOf(events)).search(query, options);
    expect([(await collect(search)).map(({ at }) => at), search.warnings]).toEqual([found, []]);
  });

  test('is charted to the present, or to a later match', async () => {
    const store = await storeOf(events);
    const lastBin = async (query) => {
      const rows = await collect(store.search(`${query} earliest=-1h | timechart span=1m count`));
      return [Math.round((Date.parse(rows.at(-1)._time) / 1000 - now) / 600) + 0, rows.at(-1).count];
    };
    expect(await lastBin('at=-1800')).toEqual([0, '0']);
    expect(await lastBin('absent')).toEqual([0, '0']);
    expect(await lastBin('error')).toEqual([12, '1']);
  });

  test('ends at the present for addinfo', async () => {
    const query = 'error earliest=-1h | stats count | addinfo | eval length=round(info_max_time-info_min_time)';
    expect(await collect((await storeOf(events)).search(query))).toMatchObject([{ count: '2', length: '3600' }]);
  });
});

describe('a long pipeline', () => {
  test.each(['eval n=n+1', 'eval n=n+1 | sort n | head 1 | appendpipe [where n<0]'])('of %s runs', async (part) => {
    const copies = Math.floor((MAX_COMMANDS - 1) / part.split(/[|[]/).length);
    const search = (await storeOf(['n=0'])).search(`* ${`| ${part} `.repeat(copies)} | table n`);
    expect(await collect(search)).toEqual([{ n: String(copies) }]);
  });

  const fields = Array.from({ length: 40 }, (_, i) => `f${i}`).join(' ');
  test.each([
    ['commands', `* ${'| head 1 '.repeat(MAX_COMMANDS + 1)}`],
    ['subsearches', '[search a] '.repeat(MAX_COMMANDS + 1)],
    ['appendpipe', `* ${`| appendpipe [${'| reverse '.repeat(40)}]`.repeat(40)}`],
    ['foreach', `* | ${`foreach ${fields} [`.repeat(4)} eval a=1 ]]]]`],
    ['macros', `* ${'`forty` '.repeat(40)}`],
  ])('of too many %s is refused', async (_, query) => {
    const store = storeWith({ 'logidx.toml': `[macros]\nforty = "${'| reverse '.repeat(40)}"` });
    await expect(runQuery(query, { store })).rejects.toMatchObject({
      code: 'LIMIT_EXCEEDED',
      message: expect.stringContaining('more than 1,000 commands'),
    });
  });

  test('may run a foreach over more fields than that', async () => {
    const names = Array.from({ length: MAX_COMMANDS + 1 }, (_, i) => `f${i}`);
    const csv = `${names} / ${names.map(() => 1)}`;
    expect(await over(csv, 'eval t=0 | foreach f* [eval t=t+<<FIELD>>] | table t')).toEqual([{ t: '1001' }]);
  });
});

test('a long XML name above many elements leaves the other fields, and can be read by its path', async () => {
  const long = 'k'.repeat(20_000);
  const members = Array.from({ length: 3000 }, (_, i) => `<m${i}>${i}</m${i}>`).join('');
  const query = `| makeresults | eval x="<r><id>7</id><${long}>${members}</${long}></r>"`;
  const { rows } = await runQuery(`${query} | spath input=x | spath input=x output=m r.${long}.m5 | fields - x _time`);
  expect(rows).toEqual([{ 'r.id': '7', m: '5' }]);
});

test('the example of a pattern is the whole event', async () => {
  const text = `failed\n${'  at frame\n'.repeat(200)}caused by this`;
  expect(await collect((await storeOf([text])).search('* | patterns | table example'))).toEqual([{ example: text }]);
});
