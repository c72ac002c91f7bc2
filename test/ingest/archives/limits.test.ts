import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Budget, FREE_BYTES, MAX_DEPTH, MAX_MEMBERS, MAX_RUN_BYTES } from '../../../src/ingest/archives/limits.js';
import { expectRead } from './expecting.js';
import { TEXT, tarEntry, tarOf, zipOf, zipWith, zstdRuns } from './makers.js';
import { lengthOf, read } from './reading.js';

const MEBIBYTE = 1024 * 1024;
const wrapped = (bytes, layers) => (layers === 0 ? bytes : wrapped(gzipSync(bytes), layers - 1));
const copies = (bytes, count) => Buffer.concat(Array(count).fill(bytes));
const sixteen = (body) => zipOf(Object.fromEntries([...'abcdefghijklmnop'].map((name) => [name, body])));
const repetitive = gzipSync(Buffer.alloc(4 * MEBIBYTE, 'the same line\n'));

async function expectBomb(bytes, cause, mostBytes, take = lengthOf) {
  const { texts, notices } = await read(bytes, { take });
  expect(notices).toEqual([expect.stringMatching(`^problem a: .*archive bomb: ${cause}`)]);
  expect(Object.values(texts).reduce((total, length) => total + length, 0)).toBeLessThanOrEqual(mostBytes);
}

test('the deepest nesting allowed', () => expectRead(wrapped('x', MAX_DEPTH), { a: 'x' }));
test('a member nested deeper is left out alone', () =>
  expectRead(
    tarOf({ deep: wrapped('x', MAX_DEPTH), next: 'y' }),
    { 'a!/next': 'y' },
    /^problem a!\/deep: .*layers deep/,
  ));

test('a log of one repeated line is no bomb', async () => {
  const result = await read(copies(repetitive, 80), { take: lengthOf });
  expect(result).toMatchObject({ texts: { a: 320 * MEBIBYTE }, notices: [] });
});

test('nor is a log that starts with a long hole, which packs into almost nothing', async () => {
  const holes = wrapped(zstdRuns([...Array(2400).fill(0), 10]), 1);
  expect(await read(holes, { take: lengthOf })).toMatchObject({ texts: { a: 2401 * 131_072 }, notices: [] });
});

test('nor are thousands of members that pack into almost nothing', async () => {
  const members = wrapped(copies(tarEntry('d/', '', { type: '5' }), 5000), 2);
  expect((await read(members)).notices).toEqual([]);
});

test('a flat bomb', () =>
  expectBomb(zstdRuns(Array(50_000).fill(65)), 'it repeats one byte', MAX_RUN_BYTES + MEBIBYTE));
test('compression of compression', () =>
  expectBomb(wrapped(copies(repetitive, 2000), 3), 'it unpacks', 2 * FREE_BYTES));
test('empty streams without end', () => expectBomb(wrapped(copies(gzipSync(''), 500_000), 2), 'it unpacks', 0));

test('zips of zips, even if no member is read', () => {
  const bytes = [1, 2, 3, 4, 5].reduce(sixteen, 'x');
  return expectBomb(wrapped(bytes, 1), 'it unpacks', 0, async () => 0);
}, 30_000);

test('overlapping members', () =>
  expectBomb(
    zipWith([
      { path: 'x', body: TEXT },
      { path: 'y', body: TEXT, sameAs: 0 },
    ]),
    'its members overlap',
    0,
  ));

test('too many members', () => {
  const budget = Object.assign(new Budget(), { packedBytes: 2 ** 30 });
  for (let i = 0; i < MAX_MEMBERS; i++) budget.countMember();
  expect(() => budget.countMember()).toThrow('more than 1,000,000 members');
});
