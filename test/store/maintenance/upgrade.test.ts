/** Buckets of layout 1, as the first release left them, in a store that this version takes over. */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { maintain } from '../../../src/admin/maintenance.js';
import { readSnapshot } from '../../../src/store/catalog/snapshot.js';
import { maintainIfFree } from '../../../src/store/maintenance/background.js';
import { UPGRADE_BYTES_PER_ROUND, upgradeUpTo } from '../../../src/store/maintenance/upgrade-plan.js';
import { fsck } from '../../../src/store/repair/fsck.js';
import { EVERY_FIELD } from '../../released/content.mjs';
import { unpack, unpackInMemory } from '../../released/support.js';
import { commandsIn } from '../../support/life-cycle.js';
import { memoryStore, storeOf } from '../../support/memory-store.js';
import { modelLine, RELEASED_LINES, START } from '../../support/model-lines.mjs';
import { allRaw, collect } from '../../support/scratch.js';

const LINES = Array.from({ length: RELEASED_LINES }, (_, n) => modelLine(n));
const strictly = { onFailure: (error) => expect.fail(error.message) };
const releasedStore = async () => memoryStore(await unpackInMemory('layout-1.tar.gz'));
const oldestFirst = ({ folder }) => readSnapshot(folder).sort((a, b) => a.bucket.earliest - b.bucket.earliest);
const layoutsOf = (store) => oldestFirst(store).map(({ bucket }) => bucket.layout ?? 1);

test('only a command that writes a bucket raises the format, and maintain upgrades just the warm buckets', async () => {
  const folder = await unpack('format-1.tar.gz');
  const { ok, buckets } = commandsIn(folder, { LOGIDX_DATA: 'store' });
  const marker = () => readFileSync(join(folder, 'store/store.json'), 'utf8');
  const moved = () => buckets().filter(({ location }) => location);
  const before = moved();
  ok('search', 'order=1999');
  ok('fsck');
  expect(ok('maintain', '--dry-run')).toMatch(/^Would upgrade 2 buckets of index main/);
  expect(marker()).toBe('{"format":1}\n');

  expect(ok('maintain')).toMatch(/^Upgraded \d buckets? of index main/);
  expect(marker()).toBe('{"format":2}\n');
  expect(ok('maintain')).toBe('');
  expect(moved()).toEqual(before);
  for (const { path } of buckets().filter(({ state }) => state === 'warm'))
    expect(existsSync(join(path, 'journal'))).toBe(true);
  ok('thaw', '*');
  expect(ok('search', EVERY_FIELD, '--format', 'json')).toBe(readFileSync(join(folder, 'events.jsonl'), 'utf8'));
});

test('an index with both layouts answers as one, before and after they are merged', async () => {
  const store = await releasedStore();
  const more = Array.from({ length: 24 }, (_, i) => modelLine(RELEASED_LINES + i));
  const events = more.map((text, i) => ({ text, seconds: START / 1000 + RELEASED_LINES + i }));
  await storeOf(events, { perBucket: 12, files: store.files });
  expect(layoutsOf(store)).toEqual([1, 1, 1, 2, 2]);
  const all = [...LINES, ...more];
  const expectAnswers = async () => {
    for (const [query, pattern] of [
      ['*', /./],
      ['red', /red/],
      ['n>=20 n<30 NOT green', /n=2\d (?!green)/],
      ['2026 gre*', /gre/],
    ]) {
      const expected = all.filter((line) => pattern.test(line));
      for (const scan of [false, true]) {
        const found = await collect(store.search(query, { scan, oldestFirst: true }));
        expect(found.map(({ _raw }) => _raw)).toEqual(expected);
        const totals = await collect(store.search(`${query} | stats count sum(n) as n`, { scan }));
        const sum = expected.reduce((sum, line) => sum + Number(/n=(\d+)/.exec(line)[1]), 0);
        expect(totals).toEqual([{ count: String(expected.length), n: String(sum) }]);
      }
    }
  };
  await expectAnswers();
  store.files.remove('/store/logidx.toml');
  await maintain(store.folder, strictly);
  expect(layoutsOf(store)).toEqual([2]);
  await expectAnswers();
});

test('a search that began before an upgrade still gives its whole answer', async () => {
  const store = await releasedStore();
  const found = [];
  for await (const { _raw } of store.search('*')) {
    if (found.push(_raw) === 1) await maintainIfFree(store.folder, { onNotice: expect.fail });
  }
  expect([found.sort(), layoutsOf(store)]).toEqual([LINES, [2, 2, 2]]);
});

test('a damaged bucket is named, and holds up no other', async () => {
  const store = await releasedStore();
  const path = `${oldestFirst(store)[2].folder}/journal.gz`;
  store.files.open(path, 'update').write(100, Buffer.from('damage'));
  const notices = [];
  await maintainIfFree(store.folder, { onNotice: (notice) => notices.push(notice) });
  expect([notices, layoutsOf(store)]).toEqual([[expect.stringContaining('journal.gz is damaged')], [2, 2, 1]]);
});

test('on a full disk, maintain puts the upgrade off, and takes no lexicon away for it', async () => {
  const store = await releasedStore();
  store.files.capacity = store.files.usedBytes() + 400;
  const warnings = [];
  await maintain(store.folder, { ...strictly, onWarning: (warning) => warnings.push(warning) });
  expect([warnings, layoutsOf(store)]).toEqual([[expect.stringContaining('too full to upgrade')], [1, 1, 1]]);
  await fsck(store.folder, { onFinding: ({ problem, isOutdated }) => isOutdated || expect.fail(problem) });
  expect(await allRaw(store)).toEqual(LINES);
});

test.each([
  ['one full bucket', UPGRADE_BYTES_PER_ROUND * 1.2, 1],
  ['several small ones', UPGRADE_BYTES_PER_ROUND / 4, 4],
  ['only so many tiny ones', 100, 64],
])('a round in the background takes %s, newest first', async (_name, rawBytes, count) => {
  const buckets = Array.from({ length: 100 }, (_, latest) => ({ state: 'warm', rawBytes, latest }));
  const taken = [];
  await upgradeUpTo(UPGRADE_BYTES_PER_ROUND, buckets, async (bucket) => taken.push(bucket) > 0);
  expect(taken).toEqual(buckets.toReversed().slice(0, count));
});
