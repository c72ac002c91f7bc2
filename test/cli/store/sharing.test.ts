import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { disk } from '../../../src/base/file-system.js';
import { PATIENCE, start } from '../../support/cli.js';
import { ALL, commandsIn, threeDays } from '../../support/life-cycle.js';
import { onPosix } from '../../support/posix.js';
import { scratch } from '../../support/scratch.js';

test('an export holds just the matching events, with their fields, and importing it twice adds them once', async () => {
  const { folder, run, ok, found } = await threeDays();
  const query = 'alpha OR charlie | where n % 2 = 0';
  const expected = found(query, '--format', 'json');
  ok('freeze', '--before', '2026-03-15');
  expect(ok('export', query, '-o', 'ticket.tar')).toBe('Exported 200 events to ticket.tar.\n');
  const tar = join(folder, 'ticket.tar');

  const other = commandsIn(scratch({ 'ticket.tgz': gzipSync(readFileSync(tar)) }));
  expect(other.ok('import', tar)).toBe('Imported 200 events.\n');
  expect(other.ok('import', 'ticket.tgz')).toBe('Imported 0 events; the store had 200 already.\n');
  expect(other.found('* | where n % 1 = 0', '--format', 'json')).toEqual(expected);
  other.ok('fsck');
  expect(other.run('sources').stderr).toContain('The list leaves out 200 events');

  expect(ok('import', tar)).toContain('Imported 0 events');
  ok('import', tar, '--index', 'ticket');
  ok('thaw', '*');
  expect(found('index=main')).toEqual(ALL);
  expect(found('index=ticket')).toHaveLength(200);
  expect(run('export', 'absent', '-o', 'none.tar').status).toBe(1);
  expect(existsSync(join(folder, 'none.tar'))).toBe(false);
  expect(run('export', 'alpha', '-o', 'no/such.tar').stderr).toContain('no/such.tar cannot be written');
});

test('a file that is cut short, damaged or no export is refused, and makes no store', async () => {
  const { folder, ok } = await threeDays();
  ok('export', '*', '-o', 'all.tar');
  const tar = readFileSync(join(folder, 'all.tar'));
  const journalAt = tar.indexOf('/journal') & ~511;
  const flipped = Buffer.from(tar);
  flipped[journalAt + 600] ^= 1;
  const other = commandsIn(scratch());
  for (const bytes of [
    flipped,
    tar.subarray(0, journalAt),
    tar.subarray(0, journalAt + 700),
    tar.subarray(0, 1024),
    'text\n'.repeat(300),
    '',
  ]) {
    writeFileSync(join(other.folder, 'bad.tar'), bytes);
    expect(other.run('import', 'bad.tar')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^logidx: bad.tar cannot be imported/),
    });
  }
  expect(other.run('import', 'missing.tar').stderr).toContain('no such file');
  writeFileSync(join(other.folder, 'notes.txt'), 'words\n'.repeat(500));
  expect(other.run('import', 'notes.txt').stderr).toContain('imported: it is not a tar file, or is damaged. Nothing');
  expect(existsSync(other.store)).toBe(false);
});

test('an ingest passes over exports, and cold and frozen buckets, that lie among the logs', async () => {
  const { run, ok, found } = await threeDays('cold_after = "1d"\ncold_path = "../logs/cold"');
  ok('export', '*', '-o', 'logs/all.tar');
  ok('freeze', '--before', '2026-03-15', '--to', 'logs/shelf');
  ok('maintain');
  expect(run('ingest', 'logs').stderr).toMatch(/part of a logidx store.*\nNothing new/s);
  ok('thaw', '*');
  expect(found()).toEqual(ALL);
});

test('an export is gzipped if its name says so, and takes the place of nothing but a file', async () => {
  const { folder, run, ok } = await threeDays();
  ok('export', 'alpha', '-o', 'ticket.tgz');
  expect(gunzipSync(readFileSync(join(folder, 'ticket.tgz'))).toString('latin1', 0, 14)).toBe('logidx-export/');
  for (const name of ['-', 'logs']) expect(run('export', 'alpha', '-o', name).stderr).toContain('goes in a plain file');
  const cramped = commandsIn(folder, { TMPDIR: join(folder, 'none') });
  expect(cramped.run('export', 'alpha', '-o', 'ticket.tar').stderr).toContain('Set TMPDIR');
});

onPosix('Ctrl-C leaves no events in the temporary folder', async () => {
  const { folder, store, ok } = await threeDays();
  ok('export', 'alpha', '-o', 'ticket.tar');
  const temporary = scratch();
  vi.stubEnv('TMPDIR', temporary);
  onTestFinished(vi.unstubAllEnvs);
  // The import then waits for its turn, with the file unpacked.
  onTestFinished(disk.tryLock(join(store, 'upkeep.lock')));
  const running = start(folder, ['import', 'ticket.tar', '--index', 'ticket']);
  await expect.poll(() => existsSync(join(store, 'indexes/ticket')), PATIENCE).toBe(true);
  expect(readdirSync(temporary).filter((name) => name.startsWith('logidx-'))).not.toEqual([]);
  running.child.kill('SIGINT');
  expect([await running.exit, running.stderr]).toEqual([130, expect.stringContaining('Stopped.')]);
  expect(readdirSync(temporary, { recursive: true }).filter((name) => name.endsWith('.gz'))).toEqual([]);
});
