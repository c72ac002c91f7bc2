import { appendFileSync, copyFileSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ALL, threeDays } from '../../support/life-cycle.js';

test('fsck fails on damage, and a repair rebuilds a filter, a lexicon and the catalog with its checkpoints', async () => {
  const { store, run, ok, found, buckets } = await threeDays();
  expect(ok('fsck')).toBe('Checked 3 buckets: no damage.\n');
  const [first, second] = buckets();
  rmSync(join(first.path, 'bloom'));
  writeFileSync(join(second.path, 'tsidx'), 'x');
  expect(run('fsck')).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/bloom is missing.*\n.*tsidx is cut short.*\n.*2 faults/),
  });
  rmSync(join(store, 'indexes/main/catalog'));
  expect(ok('fsck', '--repair')).toContain('3 faults repaired, 0 left.');
  ok('fsck');
  expect(run('ingest', 'logs').stderr).toContain('Nothing new');
  expect(found()).toEqual(ALL);
});

test('a repair saves the intact slices of a journal, and keeps the damaged file', async () => {
  const { store, run, ok, found, buckets } = await threeDays();
  const { id, path } = buckets()[1];
  const bytes = readFileSync(join(path, 'journal'));
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(join(path, 'journal'), bytes);
  expect(run('search', 'bravo')).toMatchObject({ status: 2, stderr: expect.stringContaining('logidx fsck') });
  const lost = Number(/Saved 1[78]\d events, and lost (\d+)/.exec(ok('fsck', '--repair'))[1]);
  expect(found()).toHaveLength(600 - lost);
  expect(readFileSync(join(store, `damaged/main/${id}.journal`))).toEqual(bytes);
  expect(run('delete', 'bravo', '--yes').stderr).toContain('A repair set files aside');
});

test('a repair finds cold and frozen buckets in the folders that the settings name now', async () => {
  const { folder, store, run, ok, found } = await threeDays('cold_after = "1d"');
  ok('freeze', '--before', '2026-03-15');
  ok('maintain');
  for (const state of ['cold', 'frozen']) renameSync(join(store, state), join(folder, state));
  expect(run('fsck', '--repair')).toMatchObject({ status: 2, stdout: expect.stringContaining('set cold_path to') });
  appendFileSync(join(store, 'logidx.toml'), '\ncold_path = "../cold"\nfrozen_path = "../frozen"');
  expect(ok('fsck', '--drop-missing').match(/Found it at/g)).toHaveLength(3);
  ok('fsck');
  ok('thaw', '*');
  expect(found()).toEqual(ALL);
});

test('a repair loses nothing of an archive that was packed again, with its journal further in', async () => {
  const { ok, found, buckets } = await threeDays();
  ok('freeze', '--before', '2026-03-15');
  const { location } = buckets()[0];
  writeFileSync(location, Buffer.concat([Buffer.alloc(1024), readFileSync(location)]));
  expect(ok('fsck', '--repair')).toContain('Saved 200 events, and lost 0 events.');
  ok('thaw', '*');
  expect(found()).toEqual(ALL);
});

test("another bucket's journal is neither searched nor saved as a bucket's own", async () => {
  const { run, buckets } = await threeDays();
  const [, second, third] = buckets().map(({ path }) => join(path, 'journal'));
  copyFileSync(second, third);
  for (const flags of [[], ['--scan']])
    expect(run('search', '*', '--earliest', '2026-03-16', ...flags)).toMatchObject({ status: 2, stdout: '' });
  expect(run('fsck', '--repair')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('It holds the events of another bucket.'),
  });
});
