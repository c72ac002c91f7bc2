import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { startServer, TOKEN } from '../server/support.js';
import { jsonLines, logidx } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const lines = (word, ...seconds) =>
  seconds.map((second) => `2026-03-14T09:00:0${second}Z ${word} ${second}\n`).join('');

function folder() {
  const cwd = scratch({ 'logs/a.log': lines('ash', 1, 3, 5), 'logs/b.log': lines('birch', 2, 4, 6) });
  const run = (args, input = undefined) => {
    const result = logidx(cwd, args, { input });
    expect(result.status, result.stderr).toBeLessThan(2);
    return result;
  };
  const counts = (...flags) =>
    run(['search', '* | stats count BY source', ...flags])
      .stdout.replaceAll(join(cwd, 'logs/'), '')
      .trim()
      .split('\n')
      .slice(1);
  return { cwd, run, counts };
}

test('logs that share a source are each stored once, and keep their own neighbours', () => {
  const { cwd, run, counts } = folder();
  writeFileSync(join(cwd, 'logs/c.log.gz'), gzipSync(lines('cedar', 7)));
  run(['ingest', 'logs', '--source', 'wood:log']);
  run(['ingest', 'logs', '--source', 'other']);
  expect(counts()).toEqual(['wood:log,7']);

  appendFileSync(join(cwd, 'logs/a.log'), lines('ash', 8));
  expect(run(['search', 'none', '--why-empty']).stderr).toContain('logidx ingest --source other logs');
  run(['ingest', 'logs']);
  expect(counts()).toEqual(['wood:log,8']);

  const context = run(['search', '"ash 3"', '-C', '1', '--format', 'json']);
  expect(jsonLines(context.stdout).map(({ _raw }) => _raw.slice(21))).toEqual(['ash 1', 'ash 3', 'ash 5']);
  const listed = jsonLines(run(['sources', '--format', 'json']).stdout);
  expect(listed.map(({ events }) => events)).toEqual([4, 3, 1]);
  expect(listed[0]).toMatchObject({ source: join(cwd, 'logs/a.log'), notes: ['Its events have the source wood:log.'] });
});

test('forget takes one log by its path, and all of them by the source that they share', () => {
  const { run, counts } = folder();
  run(['ingest', 'logs', '-', '--source', 'wood'], lines('piped', 9));
  run(['ingest', '-'], lines('plain', 9));
  expect(run(['sources', '--format', 'json']).stderr).not.toContain('leaves out');
  run(['forget', 'logs/a.log', '--yes']);
  expect(counts()).toEqual(['stdin,1', 'wood,4']);
  run(['forget', 'wood', '--yes']);
  expect(counts()).toEqual(['stdin,1']);
  run(['ingest', 'logs']);
  expect(counts()).toEqual(['a.log,3', 'b.log,3', 'stdin,1']);
});

test('forgetting a path leaves the other logs that have that path as their source', () => {
  const { cwd, run } = folder();
  run(['ingest', 'logs', '--source', join(cwd, 'logs/a.log')]);
  run(['forget', join(cwd, 'logs/a.log'), '--yes']);
  expect(run(['search', '*', '--oldest-first']).stdout).toBe(lines('birch', 2, 4, 6));
});

test('a rule gives the source, with a store or without', () => {
  const { cwd, run, counts } = folder();
  expect(counts('--in', 'logs', '--source', 'wood')).toEqual(['wood,6']);
  run(['ingest', '-'], 'first\n');
  writeFileSync(join(cwd, '.logidx/logidx.toml'), '[[source]]\npath = "a.log"\nsource = "ash"\n');
  expect(run(['search', 'source=ash', '-c', '--in', 'logs']).stdout).toBe('3\n');
  expect(run(['ingest', 'logs/a.log', '--dry-run']).stdout).toContain('index=main source=ash');
  run(['ingest', 'logs']);
  expect(counts()).toEqual(['b.log,3', 'ash,3', 'stdin,1']);
});

test('a forwarder sends the source', async () => {
  const { cwd, counts } = folder();
  const server = await startServer({ cwd });
  const args = ['forward', 'logs', '--once', '--to', server.url, '--state', 'state', '--source', 'wood'];
  const { status, stderr } = logidx(cwd, args, { env: { LOGIDX_TOKEN: TOKEN } });
  expect(status, stderr).toBe(0);
  await server.end('SIGINT');
  expect(counts()).toEqual(['wood,6']);
});

test.each([
  [['ingest', 'logs', '--source', 'x'.repeat(1001)], 'from 1 to 1,000 characters'],
  [['search', '*', '--source', 'wood'], 'Put source=wood in the query.'],
])('a misused --source is refused (%#)', (args, message) => {
  const { status, stderr } = logidx(folder().cwd, args);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
