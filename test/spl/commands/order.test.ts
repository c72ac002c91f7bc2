import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { disk } from '../../../src/base/file-system.js';
import { QueryCursor } from '../../../src/match/cursor.js';
import { QueryContext } from '../../../src/search/query-context.js';
import { RowOrder } from '../../../src/spl/commands/shared/row-order.js';
import { sortAll } from '../../../src/spl/commands/shared/sort-all.js';
import { sort } from '../../../src/spl/commands/sort.js';
import { Arguments } from '../../../src/spl/parse/arguments.js';
import { compareValues } from '../../../src/spl/rows/compare.js';
import { MemoryScope } from '../../../src/spl/runtime/memory.js';
import { RowBuffer } from '../../../src/spl/runtime/row-buffer.js';
import { pagesOf } from '../../../src/spl/runtime/run.js';
import { StoreFolder } from '../../../src/store/store-folder.js';
import { over, runQuery } from '../../support/spl.js';

const column = async (csv, commands, name = 'v') =>
  (await over(csv, commands)).map((row) => row[name] ?? '_').join(' ');
const PAIRS = 'v,k / a,2 / b,1 / c, / d,2 / e,10';

describe('sort', () => {
  test.each([
    ['v / 10 / 9 / -1 / 1e2', 'sort v', '-1 9 10 1e2'],
    ['v / b / 1x / 10.0.0.10 / 10.0.0.9 / 7 / (none) / B', 'sort v', '(none) 7 10.0.0.9 10.0.0.10 1x B b'],
    ['v / 12345678901234567892 / 12345678901234567891', 'sort v', '12345678901234567891 12345678901234567892'],
    ['v / 10 / 9', 'sort str(v)', '10 9'],
    ['v / - / 10 / 9', 'sort num("v")', '9 10 -'],
    ['v / x / ::10 / ::9 / 2.0.0.1', 'sort ip(v)', '2.0.0.1 ::9 ::10 x'],
    [PAIRS, 'sort k', 'b a d e c'],
    [PAIRS, 'sort - k', 'e a d b c'],
    [PAIRS, 'sort 0 -k, -v', 'e d a b c'],
    [PAIRS, 'sort k v desc', 'e d a b c'],
    [PAIRS, 'sort k v d', 'e d a b c'],
    ['v,k,d / a,1,2 / b,1,1 / c,2,0', 'sort k, d', 'b a c'],
    [PAIRS, 'sort 2 +k', 'b a'],
    [PAIRS, 'sort limit=2 -num(k)', 'e a'],
    [PAIRS, 'sort k | head 0', ''],
    ['v,avg(x) / a,2 / b,1', 'sort avg(x)', 'b a'],
  ])('%s | %s', async (csv, commands, expected) => expect(await column(csv, commands)).toBe(expected));

  test('the automatic order has no circles', () => {
    const value = fc.oneof(
      fc.integer({ min: -20, max: 20 }),
      fc.constantFrom('9', '10', '1x', '-', '-x', '', '1.2.3.4', '10.1.1.1', '1.5', 'a', ['a', 'b']),
    );
    fc.assert(
      fc.property(value, value, value, (a, b, c) => {
        expect(Math.sign(compareValues(a, b)) + Math.sign(compareValues(b, a))).toBe(0);
        if (compareValues(a, b) <= 0 && compareValues(b, c) <= 0) expect(compareValues(a, c)).toBeLessThanOrEqual(0);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  const keys = fc.array(fc.integer({ min: 0, max: 9 }), { maxLength: 60 });
  const rowsOf = (numbers) => numbers.map((k, i) => new Map(Object.entries({ k, i })));
  const plainly = (numbers) => rowsOf(numbers).sort((a, b) => b.get('k') - a.get('k'));

  test('is stable, however many runs go to disk', () =>
    fc.assert(
      fc.asyncProperty(keys, fc.integer({ min: 0, max: 9000 }), async (numbers, maxBytes) => {
        const order = RowOrder.parse(new Arguments(new QueryCursor('-k'), sort, undefined));
        const rows = [];
        for await (const page of sortAll(pagesOf(rowsOf(numbers)), order, new MemoryScope(), maxBytes))
          rows.push(...page);
        expect(rows).toEqual(plainly(numbers));
      }),
      { seed: 2, numRuns: 50 },
    ));

  test('keeps the same rows, however they are shared among threads', () => {
    const context = QueryContext.open({ store: new StoreFolder(disk, '/nonexistent') });
    const { command } = context.parse('* | sort 7 -k').steps[0];
    fc.assert(
      fc.property(keys, fc.integer({ min: 1, max: 4 }), (numbers, threads) => {
        const parts = Array.from({ length: threads }, () => command.start(context));
        for (const row of rowsOf(numbers).reverse()) parts[row.get('i') % threads].add(row, [row.get('i'), 0, 0, 0]);
        for (const part of parts.slice(1)) parts[0].merge(structuredClone(part.state()));
        expect(parts[0].finish()).toEqual(plainly(numbers).slice(0, 7));
      }),
      { seed: 3 },
    );
  });
});

test.each([
  ['head 2', 'a b'],
  ['head limit=1', 'a'],
  ['head (k<5)', 'a b'],
  ['head (k<5) keeplast=true', 'a b c'],
  ['head k<5 null=true', 'a b c d'],
  ['head limit=1 (k<5)', 'a'],
  ['tail 2', 'e d'],
  ['tail', 'e d c b a'],
  ['tail 0', ''],
  ['reverse', 'e d c b a'],
  ['dedup k', 'a b e'],
  ['dedup 2 k', 'a b d e'],
  ['dedup k keepempty=true', 'a b c e'],
  ['dedup consecutive=true k', 'a b d e'],
  ['dedup k, v', 'a b d e'],
  ['dedup k sortby -v', 'e d b'],
])('%s', async (commands, expected) => expect(await column(PAIRS, commands)).toBe(expected));

test.each([
  ['dedup k keepevents=true', '2 1 _ _ 10'],
  ['fillnull', '2 1 0 2 10'],
  ['fillnull value="" k', '2 1  2 10'],
  ['fillnull k* value=x', '2 1 x 2 10'],
  ['filldown', '2 1 1 2 10'],
  ['filldown v', '2 1 _ 2 10'],
])('%s', async (commands, expected) => expect(await column(PAIRS, commands, 'k')).toBe(expected));

test('dedup tells long values apart', async () => {
  const long = 'x'.repeat(100);
  expect(await column(`v,k / a,${long}1 / b,${long}2 / c,${long}1`, 'dedup k')).toBe('a b');
});

test('tail and reverse work across pages', async () => {
  const csv = ['v', ...Array.from({ length: 2500 }, (_, i) => i)].join(' / ');
  const descending = (length) => Array.from({ length }, (_, i) => 2499 - i).join(' ');
  expect(await column(csv, 'tail 1200')).toBe(descending(1200));
  expect(await column(csv, 'reverse')).toBe(descending(2500));
});

test('head stops an input that has no end in sight', async () => {
  expect((await runQuery('| makeresults count=999999999999 | head 2')).rows).toHaveLength(2);
});

test('mvcombine merges rows that are equal in all else', async () => {
  expect(await over(PAIRS, 'mvcombine v')).toEqual([
    { v: ['a', 'd'], k: '2' },
    { v: 'b', k: '1' },
    { v: 'c' },
    { v: 'e', k: '10' },
  ]);
  expect(await column(PAIRS, 'mvcombine delim="+" v | nomv v')).toBe('a+d b c e');
  expect(await over('v,_line,_level / a,1,info / b,2,error', 'mvcombine v | table v')).toEqual([{ v: ['a', 'b'] }]);
});

test('buffered rows come back from the disk as they were', () => {
  const buffer = new RowBuffer(new MemoryScope(), 300_000);
  const rows = Array.from({ length: 3500 }, (_, i) => new Map(Object.entries({ i, list: ['a', `${i}`] })));
  for (const row of rows) buffer.add(row);
  expect([...buffer.pages()].flat()).toEqual(rows);
  expect([...buffer.pagesReversed()].flat()).toEqual(rows.toReversed());
  buffer.close();
});
