/** What every command does with its flags. */

import { expect, test } from 'vitest';
import { ALL, commandsIn, threeDays } from '../support/life-cycle.js';
import { scratch } from '../support/scratch.js';

test('an empty value, as an unset variable gives, is never taken for the default', async () => {
  const { run, found, states } = await threeDays();
  for (const [flag, ...args] of [
    ['--data', 'delete', '*', '--yes'],
    ['--data', 'token', 'list'],
    ['--to', 'freeze', '--before', '2026-03-20'],
    ['--include', 'ingest', 'logs', '--include', '*.log'],
  ]) {
    expect(run(...args, flag, '')).toMatchObject({ status: 2, stderr: expect.stringContaining(`${flag} is empty`) });
  }
  expect(states()).toEqual(['warm', 'warm', 'warm']);
  expect(found()).toEqual(ALL);
});

test('a command that takes a query is told its index there', async () => {
  const { run, ok, states } = await threeDays();
  for (const command of ['search', 'explain', 'thaw', 'delete', 'export']) {
    const { status, stderr } = run(command, 'alpha', '--index', 'web');
    expect([status, stderr]).toEqual([2, `logidx: "${command}" has no --index.\nPut index=web in the query.\n`]);
  }
  ok('ingest', 'logs', '--index', 'web');
  ok('freeze', '--before', '2026-03-20');
  expect(ok('thaw', 'index=web')).toMatch(/^Thawed \d buckets? of index web [^\n]*\n$/);
  expect(states().filter((state) => state === 'frozen')).toHaveLength(3);
});

test('an offload that --before leaves nothing for says so', async () => {
  const { run } = await threeDays();
  const { stderr } = run('offload', 's3://logs/web', '--before', '2020-01-01', '--dry-run');
  expect(stderr).toBe('No warm or cold bucket ends before that time.\n');
});

test('help reaches a subcommand of a subcommand, and a misuse is said as any error is', () => {
  const { run, ok } = commandsIn(scratch());
  expect(ok('help', 'token', 'add')).toBe(ok('token', 'add', '--help'));
  expect(run('help', 'token', 'burn').stderr).toContain('no help on "token burn"');
  expect(run('freeze').stderr).toMatch(/^logidx: required option '--before/);
});
