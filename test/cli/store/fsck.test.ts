import { readFileSync, rmSync, writeFileSync } from 'node:fs';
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
  const bytes = readFileSync(join(path, 'journal.gz'));
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(join(path, 'journal.gz'), bytes);
  expect(run('search', 'bravo')).toMatchObject({ status: 2, stderr: expect.stringContaining('logidx fsck') });
  const lost = Number(/Saved 1[78]\d events, and lost (\d+)/.exec(ok('fsck', '--repair'))[1]);
  expect(found()).toHaveLength(600 - lost);
  expect(readFileSync(join(store, `damaged/main/${id}.journal.gz`))).toEqual(bytes);
  expect(run('delete', 'bravo', '--yes').stderr).toContain('A repair set files aside');
});
