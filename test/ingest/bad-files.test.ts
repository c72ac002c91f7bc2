/** A file that cannot be read as it is gets a message, and costs the others nothing. */

import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { textReader } from '../../src/formats/text/reader.js';
import { open } from '../../src/index.js';
import { gzip } from '../../src/ingest/archives/gzip.js';
import { preview } from '../../src/ingest/preview.js';
import { logidx, PATIENCE } from '../support/cli.js';
import { allRaw, asText, collect, logLines, scratch } from '../support/scratch.js';
import { tarOf } from './archives/makers.js';

/** Gives the text parser a bug: it throws at a line that says "poison". */
function breakParser() {
  const { parser } = textReader;
  const spy = vi.spyOn(textReader, 'parser').mockImplementation((...args) => {
    const real = parser(...args);
    const guarded = (sink) => ({
      add(bytes, start, end, ...rest) {
        if (bytes.subarray(start, end).includes('poison')) throw new TypeError('a bug');
        sink.add(bytes, start, end, ...rest);
      },
    });
    return { read: (bytes, isFinal, sink) => real.read(bytes, isFinal, guarded(sink)) };
  });
  onTestFinished(() => spy.mockRestore());
  return () => spy.mockRestore();
}

describe('an unexpected error in one log', () => {
  const poisoned = (tag, count) => logLines(tag, 0, count).with(count - 3, logLines(`${tag} poison`, 0, 1)[0]);
  const logs = {
    long: poisoned('long', 200),
    short: poisoned('short', 5),
    member: poisoned('member', 100),
    next: logLines('next', 0, 5),
    last: logLines('last', 500, 5),
  };
  const all = Object.values(logs).flat().sort();
  const readable = all.filter((line) => !/poison|long line n=19[89]|short line n=[34]|member line n=9[89]/.test(line));

  async function world() {
    const folder = scratch({
      'logs/long.log': asText(logs.long),
      'logs/short.log': asText(logs.short),
      'logs/all.tar': tarOf({ member: asText(logs.member), next: asText(logs.next) }),
      'logs/last.log': asText(logs.last),
    });
    const root = join(folder, 'logs');
    const expectProblems = (notices) =>
      expect(notices.filter(({ level }) => level === 'problem').sort((a, b) => a.name.localeCompare(b.name))).toEqual(
        ['all.tar!/member', 'long.log', 'short.log'].map((name) => ({
          level: 'problem',
          name: join(root, name),
          message: expect.stringContaining('It cannot be read: a bug.'),
        })),
      );
    return { root, expectProblems, store: await open(join(folder, 'store')), mend: breakParser() };
  }

  test('is named at each run, doubles nothing, and costs nothing once it is mended', async () => {
    const { root, store, expectProblems, mend } = await world();
    for (let run = 0; run < 2; run++) {
      expectProblems((await store.ingest(root)).notices);
      expect(await allRaw(store)).toEqual(readable);
    }
    mend();
    await store.ingest(root);
    expect(await allRaw(store)).toEqual(all);
  });

  test('does not stop a follower', async () => {
    const { root, store, expectProblems } = await world();
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    const follower = store.ingest(root, { follow: true, signal: stop.signal });
    await expect.poll(() => allRaw(store), PATIENCE).toEqual(readable);
    appendFileSync(join(root, 'last.log'), asText(logLines('more', 600, 1)));
    await expect.poll(() => allRaw(store), PATIENCE).toHaveLength(readable.length + 1);
    stop.abort();
    expectProblems((await follower).notices);
  });

  test('does not stop a dry run', async () => {
    const { root, store, expectProblems } = await world();
    const items = await collect(preview(store.folder, [root], {}));
    expectProblems(items);
    expect(items.filter(({ events }) => events)).toHaveLength(2);
  });
});

test('a member whose decompressor cannot be loaded costs the other members nothing, and is read once it can', async () => {
  const [packed, plain] = [logLines('packed', 0, 5), logLines('plain', 5, 5)];
  const folder = scratch({ 'all.tar': tarOf({ 'a.gz': gzipSync(asText(packed)), 'b.log': asText(plain) }) });
  const store = await open(join(folder, 'store'));
  const spy = vi.spyOn(gzip, 'decompress').mockImplementation(() => require('a-package-that-is-missing'));
  onTestFinished(() => spy.mockRestore());
  expect((await store.ingest(join(folder, 'all.tar'))).notices).toMatchObject([
    { level: 'problem', name: join(folder, 'all.tar!/a.gz'), message: expect.stringContaining('Install logidx again') },
  ]);
  expect(await allRaw(store)).toEqual(plain);
  spy.mockRestore();
  await store.ingest(join(folder, 'all.tar'));
  expect(await allRaw(store)).toEqual([...packed, ...plain]);
});

test('a member with an impossible modification time stops neither a dry run nor the list of sources', async () => {
  const tar = pack();
  for (const [name, mtime] of Object.entries({ late: '1000000000000000', early: '-10000000000000' }))
    tar.entry({ name, pax: { mtime } }, `${name}\n`);
  tar.finalize();
  const folder = scratch({ 'all.tar': Buffer.concat(await collect(tar)) });
  const { status, stdout } = logidx(folder, ['ingest', 'all.tar', '--dry-run'], { env: { TZ: 'UTC' } });
  expect(status).toBe(0);
  expect(stdout).toMatch(/2199-12-31T\S+ late.*1940-01-01T\S+ early/s);
  await (await open(join(folder, '.logidx'))).ingest(join(folder, 'all.tar'));
  expect(logidx(folder, ['sources']).status).toBe(0);
});

test('a log that starts with more binary than is sampled is read, plain or packed', async () => {
  const noise = Buffer.from(Array.from({ length: 300_000 }, (_, i) => (i * 7) % 9));
  const log = (tag) => Buffer.concat([noise.subarray(1), Buffer.from(`\n${asText(logLines(tag, 0, 5))}`)]);
  const folder = scratch({ 'logs/a.log': log('plain'), 'logs/b.log.gz': gzipSync(log('packed')), 'logs/core': noise });
  const store = await open(join(folder, 'store'));
  const { notices } = await store.ingest(join(folder, 'logs'));
  expect(await collect(store.search('plain OR packed'))).toHaveLength(10);
  expect(notices.filter(({ message }) => message.startsWith('Skipped'))).toMatchObject([
    { name: join(folder, 'logs/core') },
  ]);
});

describe('text that is not UTF-8', () => {
  const early = asText(logLines('ascii', 0, 7000));
  const legacy = Buffer.from(`${early}2026-03-15T00:00:00.000Z Größe überschritten\n`, 'latin1');
  const told = (notices) => notices.filter(({ message }) => message?.includes('--encoding')).map(({ name }) => name);

  test('is reported wherever it is, and UTF-8 is not, however it is cut into pieces', async () => {
    const folder = scratch({
      'logs/all.tgz': gzipSync(tarOf({ 'late.log': legacy })),
      'logs/end.log': Buffer.from('2026-03-15T00:00:00.000Z café', 'latin1'),
      'logs/sound.log': asText(logLines('日本語😀é'.repeat(40), 0, 2000)),
    });
    const store = await open(join(folder, 'store'));
    const expected = ['all.tgz!/late.log', 'end.log'].map((name) => join(folder, 'logs', name));
    expect(told(await collect(preview(store.folder, [join(folder, 'logs')], {})))).toEqual(expected);
    expect(told((await store.ingest(join(folder, 'logs'))).notices)).toEqual(expected);
    expect(logidx(folder, ['ingest', '-'], { input: legacy }).stderr).toMatch(/stdin: .*not UTF-8.*--encoding/);
    expect(logidx(folder, ['ingest', '-', '--dry-run'], { input: legacy }).stdout).toMatch(/not UTF-8.*--encoding/);
  });

  test('is found after the steps that the message gives, and is not doubled without them', async () => {
    const line = (n) => Buffer.from(`2026-03-15T00:00:0${n}.000Z Größe\n`, 'latin1');
    const folder = scratch({ 'logs/app.log': line(1) });
    const [root, path] = [join(folder, 'logs'), join(folder, 'logs/app.log')];
    const store = await open(join(folder, '.logidx'));
    expect((await store.ingest(root)).notices).toMatchObject([
      { message: expect.stringMatching(/forget.*--encoding/) },
    ]);
    appendFileSync(path, line(2));
    const { notices } = await store.ingest(root, { encoding: 'windows-1252' });
    expect(notices[0].message).toContain('It was read with other settings');
    expect(await allRaw(store)).toHaveLength(2);

    expect(logidx(folder, ['forget', 'logs/app.log', '--yes']).status).toBe(0);
    expect((await store.ingest(root, { encoding: 'windows-1252' })).notices).toEqual([]);
    renameSync(path, `${path}.1`);
    writeFileSync(`${path}.1`, line(3), { flag: 'a' });
    await store.ingest(root);
    expect([(await collect(store.search('größe'))).length, (await allRaw(store)).length]).toEqual([3, 3]);
  });
});
