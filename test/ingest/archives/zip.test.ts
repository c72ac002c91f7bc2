import { deflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MAX_HELD_ZIP_BYTES } from '../../../src/ingest/archives/limits.js';
import { expectRead } from './expecting.js';
import { COMPRESSED, join, TEXT, zipOf, zipWith } from './makers.js';
import { lengthOf, read } from './reading.js';

const LAST = { 'a!/z.log': 'last\n' };
const before = (...members) => zipWith([...members, { path: 'z.log', body: 'last\n' }]);

test('no members', () => expectRead(zipWith([]), {}));
test('stored, deflated and empty members', () =>
  expectRead(before({ path: 'd/' }, { path: 's', body: TEXT, method: 0 }, { path: 'e', packed: join() }), {
    'a!/s': TEXT,
    'a!/e': '',
    ...LAST,
  }));

test.each([
  ['bzip2', 12],
  ['zstd', 93],
  ['xz', 95],
])('the %s method', (format, method) =>
  expectRead(before({ path: 'x', body: TEXT, method, packed: COMPRESSED[format] }), { 'a!/x': TEXT, ...LAST }),
);

test.each([
  ['é.log', 'é.log'],
  [Buffer.from([0x82]), 'é'],
  ['logs\\x.log', 'logs/x.log'],
  ['../x', '../x'],
])('the name %s', (path, name) => expectRead(zipWith([{ path, body: 'x' }]), { [`a!/${name}`]: 'x' }));

test('a link', () =>
  expectRead(before({ path: 'x', body: 'z.log', mode: 0o120777 }), LAST, /^note a!\/x: .*symbolic link/));
test('encryption', () => expectRead(before({ path: 'x', flags: 1 }), LAST, /^problem a!\/x: .*encrypted/));
test('an unknown method', () => expectRead(before({ path: 'x', method: 9 }), LAST, /^problem a!\/x: .*Deflate64/));
test('a wrong checksum', () =>
  expectRead(before({ path: 'x', body: 'hi', checksum: 1 }), { 'a!/x': 'hi', ...LAST }, /^problem a!\/x: .*checksum/));

test('each damaged member is reported', () => {
  const packed = deflateRawSync('hello', { level: 0 }).subarray(0, -2);
  const texts = { 'a!/x': 'hel', 'a!/y': 'hel', ...LAST };
  return expectRead(
    before({ path: 'x', packed }, { path: 'y', packed }),
    texts,
    /a!\/x: .*damaged/,
    /a!\/y: .*damaged/,
  );
});

test('a member has its own time', async () => {
  expect((await read(before())).times).toEqual({ 'a!/z.log': new Date(2026, 2, 14).getTime() });
});

test.each([undefined, 4, 8])('with no directory, and sizes of %s bytes after the data, all is read', (descriptor) => {
  const decoy = 'PK\x07\x08 is in the text, P and PK too';
  const members = [
    { path: 's', body: decoy, method: 0 },
    { path: 'e', method: 0 },
    { path: 'd', body: TEXT },
  ];
  const bytes = zipWith(members.map((member) => ({ ...member, descriptor })));
  return expectRead(
    bytes.subarray(0, -5),
    { 'a!/s': decoy, 'a!/e': '', 'a!/d': TEXT },
    /^problem a: The zip's directory/,
  );
});

test('a count that has wrapped loses no member', () =>
  expectRead(zipWith([{ path: 'x' }, { path: 'y' }], { count: 1 }), { 'a!/x': '', 'a!/y': '' }, /directory/));

test('padding after the directory', () => expectRead(join(before(), Buffer.alloc(100_000)), LAST));
test('bytes after the directory', () => expectRead(join(before(), 'more'), LAST, /^note a: Other bytes follow/));

test('on a pipe, one too large to hold is read from the front', async () => {
  const body = Buffer.alloc(MAX_HELD_ZIP_BYTES, 'a line\n');
  const result = await read(zipOf({ big: body, small: 'x' }, { method: 0, descriptor: 4 }), { take: lengthOf });
  expect(result).toMatchObject({ texts: { 'a!/big': body.length, 'a!/small': 1 }, notices: [] });
});
