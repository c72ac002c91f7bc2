import zlib, { constants, crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { expectRead } from './expecting.js';
import { COMPRESSED, fixture, join, logText, numbers, TEXT, withByteFlipped, zstdRuns } from './makers.js';
import { lengthOf, read } from './reading.js';

describe.each(Object.entries(COMPRESSED))('%s', (format, packed) => {
  test('keeps the name and time of the file', async () => {
    expect(await read(packed)).toEqual({ texts: { a: TEXT }, times: { a: 7 }, cut: [], notices: [] });
  });
  test('joined streams', () => expectRead(join(packed, packed, packed), { a: TEXT.repeat(3) }));
  test('zero padding', () => expectRead(join(packed, Buffer.alloc(9000), packed, Buffer.alloc(7)), { a: TEXT + TEXT }));
  test('trailing bytes', () =>
    expectRead(
      join(packed, 'a line appended later\n'),
      { a: TEXT },
      `^${format === 'bzip2' ? 'note' : 'problem'} a: Other bytes follow the ${format}`,
    ));
  test('a cut in the trailer', () =>
    expectRead(packed.subarray(0, -1), { a: TEXT }, `^problem a: The ${format} data is cut short`));
  test('a cut in the second magic', () => expectRead(join(packed, packed.subarray(0, 2)), { a: TEXT }, /cut short/));

  test('a wrong checksum gives the text and says so', async () => {
    const at = { gzip: -6, zstd: -2, bzip2: -3, xz: -11 }[format];
    expect(await read(withByteFlipped(packed, at))).toMatchObject({
      texts: { a: TEXT },
      cut: ['a'],
      notices: [expect.stringMatching(/^problem a: .*(checksum|damaged)/)],
    });
  });
});

describe('gzip', () => {
  test('empty', () => expectRead(gzipSync(''), { a: '' }));
  test('a line across members', () =>
    expectRead(join(gzipSync('one '), gzipSync(''), gzipSync('line\n')), { a: 'one line\n' }));
  test('members after a wrong checksum', () =>
    expectRead(join(withByteFlipped(gzipSync('one\n'), -6), gzipSync('two\n')), { a: 'one\ntwo\n' }, /checksum/));

  test('every optional header field', () => {
    const header = join(
      [0x1f, 0x8b, 8, 30, 0, 0, 0, 0, 0, 3],
      numbers([2, 300]),
      Buffer.alloc(300),
      'name\0comment\0cc',
    );
    return expectRead(join(header, deflateRawSync('hi\n'), numbers([4, crc32('hi\n')], [4, 3])), { a: 'hi\n' });
  });

  test.each([80, 20_000])('the %i lines before damaged data are given', async (lines) => {
    const text = logText(lines);
    const sound = gzipSync(text, { finishFlush: constants.Z_FULL_FLUSH });
    const { texts, notices } = await read(join(sound, Buffer.alloc(100, 0xff)));
    expect(texts.a).toBe(text);
    expect(notices).toEqual([expect.stringMatching(/^problem a: The gzip data is damaged \(invalid block type\)/)]);
  });
});

describe('zstd', () => {
  const skippable = join('P*M\x18', numbers([4, 5]), 'index');
  const runs = (count) => Array.from({ length: count }, (_, i) => i % 2);

  test('skippable frames', () => expectRead(join(skippable, COMPRESSED.zstd, skippable), { a: TEXT }));
  test('a frame of under 18 bytes', () =>
    expectRead(join([0x28, 0xb5, 0x2f, 0xfd, 0x20, 1, 9, 0, 0], 'x'), { a: 'x' }));
  test('an empty frame', () => expectRead(join([0x28, 0xb5, 0x2f, 0xfd, 0x20, 0, 1, 0, 0]), { a: '' }));
  test('a dictionary', () => expectRead(join([0x28, 0xb5, 0x2f, 0xfd, 0x21, 5, 0]), { a: '' }, /a zstd dictionary/));

  test('a 2 GiB window is no matter while the text is short', async () => {
    expect(await read(zstdRuns(runs(3), { window: 0xa8 }), { take: lengthOf })).toMatchObject({
      texts: { a: 3 * 131_072 },
      notices: [],
    });
  });

  test('a long text with such a window is refused before any is read', () =>
    expectRead(
      join([0x28, 0xb5, 0x2f, 0xfd, 0xa0], numbers([4, 2 ** 30])),
      { a: '' },
      /window of more than (32.0|128) MiB/,
    ));

  test('the window of "zstd --long" is read where Node has a decoder for it', async () => {
    const { texts, notices } = await read(zstdRuns(runs(258), { window: 0x88 }), { take: lengthOf });
    const isNative = 'createZstdDecompress' in zlib;
    expect(texts.a).toBe((isNative ? 258 : 256) * 131_072);
    expect(notices).toEqual(isNative ? [] : [expect.stringMatching(/window of more than 32.0 MiB/)]);
  });

  test('damage under such a window is reported', () =>
    expectRead(
      join(zstdRuns([], { window: 0x88 }), numbers([3, (9 << 3) | 4]), '\xff'.repeat(20)),
      { a: '' },
      /damaged/,
    ));
});

describe('xz', () => {
  test('inside another xz', () => expectRead(fixture('nested.tar.xz'), { 'a!/text.xz': TEXT }));
  test('a dictionary that is too large', () =>
    expectRead(fixture('large-dictionary.xz'), { a: '' }, /dictionary of more/));

  test('a SHA-256 check is made', async () => {
    const packed = fixture('sha256.xz');
    await expectRead(join(packed, Buffer.alloc(8), packed, COMPRESSED.xz), { a: TEXT.repeat(3) });
    await expectRead(withByteFlipped(packed, -50), { a: TEXT }, /fails its checksum/);
    await expectRead(packed.subarray(0, -1), { a: TEXT }, /cut short/);
  });
});
