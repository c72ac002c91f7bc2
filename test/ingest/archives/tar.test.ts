import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { expectRead } from './expecting.js';
import { join, MODIFIED, paxEntry, TAR_END, TEXT, tarEntry, tarOf, withByteFlipped } from './makers.js';
import { read } from './reading.js';

const GNU = 'ustar  \0';
const LONG = `${'folder/'.repeat(90)}é.log`;
const last = tarEntry('z.log', 'last\n');
const LAST = { 'a!/z.log': 'last\n' };
const before = (...entries) => join(...entries, last, TAR_END);

test('members in order', () => expectRead(tarOf({ './b.log': TEXT, '/a': '' }), { 'a!/b.log': TEXT, 'a!/a': '' }));
test('a header from before POSIX', () =>
  expectRead(before(tarEntry('d/', '', { type: '\0', magic: '' }), tarEntry('d/x', 'old', { type: '\0', magic: '' })), {
    'a!/d/x': 'old',
    ...LAST,
  }));
test('a GNU long name', () =>
  expectRead(join(tarEntry('././@LongLink', LONG, { type: 'L', magic: GNU }), last, TAR_END), {
    [`a!/${LONG}`]: 'last\n',
  }));
test('a pax name', () => expectRead(before(paxEntry({ path: LONG })), { [`a!/${LONG}`]: 'last\n' }));
test('a global header, as git writes', () => expectRead(before(tarEntry('g', '13 comment=a\n', { type: 'g' })), LAST));
test('folders and labels are silent', () =>
  expectRead(before(tarEntry('d/', '', { type: '5' }), tarEntry('v', '', { type: 'V' })), LAST));
test('a first name that spells another magic', () =>
  expectRead(tarOf({ 'BZh91AY&SY': 'x' }), { 'a!/BZh91AY&SY': 'x' }));
test('joined archives', () => expectRead(join(tarOf({ x: '1' }), tarOf({ y: '2' })), { 'a!/x': '1', 'a!/y': '2' }));

test.each([
  ['1', 'a hard link'],
  ['2', 'a symbolic link'],
  ['3', 'a device'],
  ['6', 'a FIFO'],
])('type %s is noted as %s', (type, kind) =>
  expectRead(before(tarEntry('x', '', { type })), LAST, `^note a!/x: .*${kind}`),
);

test('macOS attribute members are left out, but not a log with such a name', () =>
  expectRead(tarOf({ 'd/._x': '\0\x05\x16\x07\0\x02', '._y': 'text' }), { 'a!/._y': 'text' }));

test('a GNU sparse entry with extension blocks is read', () => {
  const entry = tarEntry('s', 'data', { type: 'S', magic: GNU, edit: (header) => header.writeUInt8(1, 482) });
  const extensions = join(Buffer.alloc(512, 0x31), Buffer.alloc(512).fill(0x31, 0, 24));
  return expectRead(before(entry.subarray(0, 512), extensions, entry.subarray(512)), { 'a!/s': 'data', ...LAST });
});

test('a pax sparse entry is read by its real name, without its map', () => {
  const map = `100\n${'1048576\n512\n'.repeat(100)}`.padEnd(1536, '\0');
  return expectRead(
    before(paxEntry({ 'GNU.sparse.major': 1, 'GNU.sparse.name': 's' }), tarEntry('GNUSparseFile.1/s', `${map}data`)),
    { 'a!/s': 'data', ...LAST },
  );
});

test.each([0, 100, 512])('an end marker of %i bytes', (length) => expectRead(join(last, Buffer.alloc(length)), LAST));
test('only a global header', () => expectRead(join(tarEntry('g', '13 comment=a\n', { type: 'g' }), TAR_END), {}));
test('a cut in the padding', () => expectRead(last.subarray(0, -1), LAST, /^problem a: The tar data is cut short/));
test('a few bytes after the end', () =>
  expectRead(join(before(), 'more'), LAST, /^note a: Other bytes follow the tar/));
test('many bytes after the end', () =>
  expectRead(join(before(), TEXT), LAST, /^problem a: Other bytes follow the tar/));
test('a damaged header', () =>
  expectRead(join(last, withByteFlipped(last, 3)), LAST, /^problem a: The tar data is damaged/));
test('a cut member', () => expectRead(last.subarray(0, 514), { 'a!/z.log': 'la' }, /^problem a!\/z.log: .*cut short/));
test('the checksum of a .tar.gz is reached', () =>
  expectRead(withByteFlipped(gzipSync(before()), -6), LAST, /gzip.*checksum/));

test('a damaged member does not stop the next', async () => {
  const bad = tarEntry('x.gz', gzipSync('one\n').subarray(0, -2));
  expect(await read(before(bad, tarEntry('y.gz', gzipSync('two\n').subarray(0, -2))))).toMatchObject({
    texts: { 'a!/x.gz': 'one\n', 'a!/y.gz': 'two\n', ...LAST },
    cut: ['a!/x.gz', 'a!/y.gz'],
    notices: [expect.stringMatching(/^problem a!\/x.gz/), expect.stringMatching(/^problem a!\/y.gz/)],
  });
});

test("a member has its own time, or else the archive's", async () => {
  const undated = tarEntry('u', 'x', { edit: (header) => header.fill(0x30, 136, 147) });
  const { times } = await read(before(undated, paxEntry({ mtime: 1000.5 }), tarEntry('p', 'x')));
  expect(times).toEqual({ 'a!/u': 7, 'a!/p': 1_000_500, 'a!/z.log': MODIFIED });
});
