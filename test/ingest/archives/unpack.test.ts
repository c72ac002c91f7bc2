import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isPacked, unpack } from '../../../src/ingest/archives/unpack.js';
import { shortOrSoak } from '../../support/soak.js';
import { expectRead } from './expecting.js';
import { COMPRESSED, logText, TEXT, tarOf, withByteFlipped, zipOf } from './makers.js';
import { inChunks, read, textOf } from './reading.js';

const FILES = { 'one.log': TEXT, 'two.log': TEXT };
const SAMPLES = {
  ...COMPRESSED,
  tar: tarOf(FILES),
  'tar.gz': gzipSync(tarOf(FILES)),
  zip: zipOf(FILES),
  'streamed zip': zipOf(FILES, { descriptor: 4 }),
  'streamed, stored zip': zipOf(FILES, { descriptor: 8, method: 0 }),
  nested: gzipSync(tarOf({ 'in.zip': zipOf(COMPRESSED, { method: 0 }), 'in.tar': tarOf(COMPRESSED) })),
};
const start = (chunks) => unpack({ name: 'a', modifiedMilliseconds: 7, chunks }, () => {});

describe('isPacked', () => {
  test.each(Object.keys(SAMPLES))('%s', (name) => expect(isPacked(SAMPLES[name].subarray(0, 4096))).toBe(true));
  test.each([
    '',
    'PK',
    'PKI service started\n',
    'BZh9 is a host\n',
    'BZh91AY&SY is how bzip2 starts\n',
    `${' '.repeat(257)}ustar  ${TEXT}`,
    '0'.repeat(600),
    '\0'.repeat(600),
  ])('not text %#', (text) => expect(isPacked(Buffer.from(text))).toBe(false));
});

test('a name has each archive in it, and no compression', () =>
  expectRead(gzipSync(tarOf({ 'd/in.zip': zipOf({ 'in.tgz': gzipSync(tarOf({ 'x.gz': gzipSync('x') })) }) })), {
    'a!/d/in.zip!/in.tgz!/x.gz': 'x',
  }));

describe.each(Object.entries(SAMPLES))('%s', (name, bytes) => {
  /** Past the magic, and short of the end marker of a tar, where a cut loses nothing. */
  const place = fc.integer({ min: name === 'tar' ? 512 : 16, max: bytes.length - (name === 'tar' ? 1025 : 1) });
  const options = fc.record({ asFile: fc.boolean(), chunkBytes: fc.constantFrom(61, 512, 4099, 65_536) });
  const settings = { seed: 1, numRuns: shortOrSoak(12, 200) };

  test('a cut anywhere gives the start of the text, and one notice', async () => {
    const whole = Object.keys((await read(bytes)).texts);
    const property = fc.asyncProperty(place, options, async (at, how) => {
      // A tar that ends between two members is sound.
      fc.pre(name !== 'tar' || at !== bytes.indexOf('two.log'));
      const { texts, cut, notices } = await read(bytes.subarray(0, at), how);
      expect(notices).toEqual([expect.stringMatching(/^problem .*cut short/)]);
      // A member cut within its first header cannot be told from a binary file.
      const found = Object.entries(texts).filter(([key, text]) => !cut.includes(key) || text.length >= 512);
      expect(found.map(([key]) => key)).toEqual(whole.slice(0, found.length));
      for (const [key, text] of found) expect(cut.includes(key) ? TEXT.startsWith(text) : TEXT === text).toBe(true);
    });
    await fc.assert(property, settings);
  }, 30_000);

  test('a changed byte changes no text unnoticed', async () => {
    const count = Object.keys((await read(bytes)).texts).length;
    const property = fc.asyncProperty(place, options, async (at, how) => {
      // tar has checksums of its headers alone.
      const { texts, notices } = await read(
        withByteFlipped(bytes, name === 'tar' ? bytes.indexOf('two.log') + (at % 512) : at),
        how,
      );
      expect(notices.length > 0 || Object.values(texts).filter((text) => text === TEXT).length === count).toBe(true);
    });
    await fc.assert(property, settings);
  }, 30_000);

  test('a content left unread or half read does not disturb the next', async () => {
    const { texts } = await read(bytes);
    for (const parity of [0, 1]) {
      const names = [];
      for await (const { name, chunks } of start(inChunks(bytes, 1000))) {
        if (names.push(name) % 2 === parity) expect(await textOf(chunks)).toBe(TEXT);
        else if (parity === 0) await chunks[Symbol.asyncIterator]().next();
      }
      expect(names).toEqual(Object.keys(texts));
    }
  });

  test('stopping closes the source', async () => {
    const source = inChunks(bytes, 100);
    for await (const { chunks } of start(source)) {
      await chunks[Symbol.asyncIterator]().next();
      break;
    }
    expect((await source.next()).done).toBe(true);
  });

  test('an error of the source is not taken for damage', async () => {
    async function* failing() {
      yield bytes.subarray(0, 600);
      throw new Error('disk failed');
    }
    const readAll = async () => {
      for await (const { chunks } of start(failing())) await textOf(chunks);
    };
    await expect(readAll()).rejects.toThrow('disk failed');
  });
});

test('little is read ahead of the reader', async () => {
  let taken = 0;
  async function* counted() {
    for await (const chunk of inChunks(gzipSync(tarOf({ x: logText(100_000) })), 4096)) {
      taken++;
      yield chunk;
    }
  }
  const contents = start(counted());
  await contents.next();
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect(taken).toBeLessThanOrEqual(2);
  await contents.return(undefined);
});

test('a quiet pipe gives what has come, and can be left in the middle of a read', async () => {
  async function* quiet() {
    yield COMPRESSED.gzip;
    await new Promise(() => {});
  }
  const contents = start(quiet());
  const chunks = (await contents.next()).value.chunks[Symbol.asyncIterator]();
  let text = '';
  while (text.length < TEXT.length) text += (await chunks.next()).value;
  chunks.next();
  expect(await contents.return(undefined)).toEqual({ done: true });
  expect(text).toBe(TEXT);
});
