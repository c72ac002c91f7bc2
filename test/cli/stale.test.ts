import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startServer } from '../server/support.js';
import { BIN, environment, logidx, PATIENCE, start } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { inTerminal } from '../support/terminal.js';

const CHANGED = /changed since the last ingest/;
const NO_WRITER = /Nothing is writing to the store/;

function ingested(...flags) {
  const folder = scratch({
    'my logs/a.log': asText(logLines('a', 0, 40)),
    'my logs/wtmp': Buffer.alloc(400, '\x02\x80'),
  });
  expect(logidx(folder, ['ingest', 'my logs', ...flags]).status).toBe(0);
  const add = (name, text) => appendFileSync(join(folder, 'my logs', name), text);
  return { folder, add, said: (...args) => logidx(folder, ['search', ...args]).stderr };
}

onPosix('an empty answer says which logs have changed, and its command adds them', () => {
  const { folder, add, said } = ingested('--index', 'web', '--exclude', '*.tmp', '--host', 'web1');
  expect(said('zork')).not.toMatch(CHANGED);
  add('a.log', 'zork\n');
  add('b.log', 'zork again\n');
  add('c.tmp', 'zork\n');
  const note = 'note: my logs/a.log, my logs/b.log have changed since the last ingest. To add what is new, run: ';
  const command = "logidx ingest --index web --exclude '*.tmp' --host web1 'my logs'";
  for (const args of [['zork'], ['zork', '-c'], ['zork | stats count', '--stats', 'none']])
    expect(said(...args)).toContain(`${note}${command}\n`);
  expect(said('n=1')).not.toMatch(CHANGED);
  expect(said('zork', '--stats', 'json').trim().split('\n').at(-1)).toMatch(/^\{"buckets"/);

  execFileSync('sh', ['-c', `logidx() { "$0" "${BIN}" "$@"; }; ${command}`, process.execPath], {
    cwd: folder,
    env: environment(),
    stdio: 'ignore',
  });
  expect(logidx(folder, ['search', '-c', 'zork index=web host=web1']).stdout).toBe('2\n');
  expect(said('absent')).not.toMatch(CHANGED);
});

test('a terminal is told even when there are results', async () => {
  const { folder, add } = ingested();
  add('a.log', 'more\n');
  const session = inTerminal(folder, ['search', 'n=1'], { cols: 200 });
  expect(await session.exit).toBe(0);
  expect(session.screen()).toMatch(CHANGED);
});

test('nothing is said of what an ingest would not add', () => {
  const { folder, add, said } = ingested();
  chmodSync(join(folder, 'my logs/a.log'), 0o640);
  add('wtmp', Buffer.alloc(400, '\x02\x80'));
  add('empty.log', '');
  expect(said('zork')).not.toMatch(CHANGED);
  logidx(folder, ['forget', '--yes', 'my logs']);
  add('a.log', 'zork\n');
  expect(said('zork')).not.toMatch(CHANGED);
});

test('a rewrite of the same size, a rotation, and a store with no record of its paths are noticed', () => {
  const { folder, add, said } = ingested('--tz', 'Asia/Tokyo');
  const path = join(folder, 'my logs/a.log');
  writeFileSync(path, asText(logLines('b', 0, 40)));
  expect(said('zork')).toMatch(CHANGED);
  rmSync(join(folder, '.logidx/indexes/main/paths.json'));
  expect(said('zork')).toContain("run: logidx ingest --tz Asia/Tokyo 'my logs/a.log'\n");
  logidx(folder, ['ingest', 'my logs']);
  renameSync(path, `${path}.1`);
  add('a.log', 'zork\n');
  expect(said('zork')).toMatch(CHANGED);
});

onPosix('a follower says when nothing is writing, and again when the writer is killed', async () => {
  const { folder, add } = ingested();
  const alone = start(folder, ['search', '-f', 'zork']);
  await expect.poll(() => alone.stderr, PATIENCE).toMatch(NO_WRITER);
  const writer = start(folder, ['ingest', '-f', 'my logs']);
  add('a.log', '2026-03-15T00:00:00Z zork\n');
  await expect.poll(() => alone.stdout, PATIENCE).toContain('zork');
  const beside = start(folder, ['search', '-f', 'zork']);
  await expect.poll(() => beside.stdout, PATIENCE).toContain('zork');
  expect(beside.stderr).toBe('');
  await writer.end('SIGKILL');
  await expect.poll(() => beside.stderr, PATIENCE).toMatch(NO_WRITER);
});

onPosix('a server counts as a writer', async () => {
  const { folder } = ingested();
  await startServer({ cwd: folder });
  const tail = start(folder, ['search', '-f', 'n=1']);
  await expect.poll(() => tail.stdout, PATIENCE).toContain('n=1');
  expect(tail.stderr).toBe('');
});

onPosix.each([[[]], [['--in', 'my logs']]])(
  'a follower prints a growing stack trace once, and takes table %j',
  async (flags) => {
    const { folder, add } = ingested();
    if (flags.length === 0) start(folder, ['ingest', '-f', 'my logs']);
    const follow = (...args) => start(folder, ['search', '-f', ...flags, ...args]);
    const tails = [
      follow('boom'),
      follow('boom | table user'),
      follow('boom | table user n', '--format', 'table'),
      follow('deeper'),
    ];
    const shows = (i, text) => expect.poll(() => tails[i].stdout, PATIENCE).toBe(text);
    let text = '';
    for (const part of [
      '2026-03-15T00:00:00Z ERROR boom user=bob\n',
      '\tat a.b(C.java:1)\n',
      '\tat deeper.c(D.java:2)\n',
    ]) {
      add('a.log', part);
      text += part;
      await shows(0, text);
    }
    await shows(3, text);
    add('a.log', '2026-03-15T00:00:01Z ERROR boom user=ann\n');
    await shows(1, 'user\nbob\nann\n');
    await shows(2, 'user  n\nbob\nann\n');
  },
);

test('a count of 0 after a filter, a named file that is rotated, and a folder that was away are noticed', () => {
  const { folder, add, said } = ingested();
  add('a.log', 'zork\n');
  expect(said('* | where like(_raw, "%zork%") | stats count')).toMatch(CHANGED);
  logidx(folder, ['ingest', 'my logs']);
  writeFileSync(join(folder, 'one.log'), 'first\n');
  renameSync(join(folder, 'my logs'), join(folder, 'away'));
  logidx(folder, ['ingest', 'one.log']);
  renameSync(join(folder, 'away'), join(folder, 'my logs'));
  add('a.log', 'quux\n');
  appendFileSync(join(folder, 'one.log'), 'quux\n');
  renameSync(join(folder, 'one.log'), join(folder, 'one.log.1'));
  writeFileSync(join(folder, 'one.log'), '');
  expect(said('quux')).toMatch(/my logs.a.log, one.log have changed/);
});

test('a forgotten log is not said to have changed', () => {
  const { folder, add, said } = ingested();
  add('b.log', asText(logLines('b', 0, 5)));
  logidx(folder, ['ingest', 'my logs']);
  logidx(folder, ['forget', '--yes', 'my logs/b.log']);
  add('a.log', 'zork\n');
  expect(said('zork')).toMatch(/note: my logs.a.log has changed/);
});
