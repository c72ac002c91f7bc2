/** Ingest on a machine that kills it, starves it or refuses it. */

import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { open } from '../../src/index.js';
import { BIN, environment, logidx, PATIENCE, start } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { allRaw, asText, collect, logLines, scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';

const stored = (folder) => logidx(folder, ['search', '*']).stdout.split('\n').filter(Boolean).sort();

function underLimit(folder, limit, args) {
  const script = `trap '' XFSZ; ulimit ${limit} && exec "$@"`;
  return spawnSync('sh', ['-c', script, 'sh', process.execPath, BIN, ...args], {
    cwd: folder,
    env: environment(),
    encoding: 'utf8',
  });
}

const KILLS = shortOrSoak(12, 50);
const FILES = shortOrSoak(2500, 10_000);

test('killed at random moments, inside archives too, it ends with each event once', async () => {
  const logs = Array.from({ length: 5 }, (_, i) => logLines(`log${i}`, i * 1000, 20_000));
  const tar = pack();
  tar.entry({ name: 'one.log' }, asText(logs[0]));
  tar.entry({ name: 'two.log.gz' }, gzipSync(asText(logs[1])));
  tar.finalize();
  const folder = scratch({
    'logs/bundle.tar.gz': gzipSync(Buffer.concat(await collect(tar))),
    'logs/old.log.gz': gzipSync(asText(logs[2])),
    'logs/app.log': asText(logs[3]),
    'logs/other.log': asText(logs[4]),
  });
  const expected = logs.flat().sort().join('\n');
  const heldEvents = async (data) => {
    const buckets = await (await open(join(folder, data))).buckets().catch(() => []);
    return buckets.reduce((sum, { events }) => sum + events, 0);
  };

  let partlyDone = 0;
  for (let kills = 0, round = 0, seed = 1; kills < KILLS || (partlyDone <= 5 && kills < 5 * KILLS); round++) {
    const data = `store${round}`;
    // Patience grows until a run gets somewhere, so that a slow machine too is killed in the middle.
    for (let held = 0, patience = 150; ; ) {
      const { child, exit } = start(folder, ['ingest', 'logs', '--data', data]);
      seed = (seed * 48_271) % 2_147_483_647;
      await sleep(patience * (0.6 + (seed % 100) / 200));
      child.kill('SIGKILL');
      if ((await exit) !== 'SIGKILL') {
        expect(await exit).toBe(0);
        break;
      }
      kills++;
      const now = await heldEvents(data);
      patience *= now > held ? 0.85 : 1.25;
      if (now > held && now < 100_000) partlyDone++;
      held = now;
    }
    const found = logidx(folder, ['search', '*', '--data', data]).stdout.trimEnd().split('\n').sort().join('\n');
    expect(found === expected).toBe(true);
  }
  expect(partlyDone).toBeGreaterThan(5);
}, 300_000);

onPosix(
  'more files than a follower watches are read with 256 descriptors, and it notices a change among them',
  async () => {
    const files = Array.from({ length: FILES }, (_, i) => [
      `logs/${i % 50}/${i}.log`,
      asText(logLines(`file${i}`, i, 1)),
    ]);
    const folder = scratch(Object.fromEntries(files));
    expect(underLimit(folder, '-n 256', ['ingest', 'logs'])).toMatchObject({ status: 0 });
    expect(stored(folder)).toHaveLength(FILES);
    expect(underLimit(folder, '-n 256', ['ingest', 'logs']).stderr).toContain(
      `Nothing new: ${FILES.toLocaleString('en-US')} files`,
    );

    start(folder, ['ingest', '--follow', 'logs']);
    const store = await open(join(folder, '.logidx'));
    for (const name of ['first', 'second']) {
      writeFileSync(join(folder, `logs/49/${FILES - 1}.log`), asText(logLines(name, 0, 1)), { flag: 'a' });
      await expect.poll(() => collect(store.search(name)), PATIENCE).toHaveLength(1);
    }
  },
);

onPosix('a write that the disk refuses is a clear error, and a later run finishes the job', () => {
  const [early, late] = [logLines('early', 0, 50), logLines('late', 50, 20_000)];
  const folder = scratch({ 'app.log': asText(early) });
  logidx(folder, ['ingest', 'app.log']);
  writeFileSync(join(folder, 'app.log'), asText([...early, ...late]));

  const refused = underLimit(folder, '-f 16', ['ingest', 'app.log']);
  expect(refused.status).toBe(2);
  expect(refused.stderr).toMatch(
    /^logidx: Cannot write to the store at .*: file too large\.\n.*Nothing that was committed is lost/,
  );
  expect(stored(folder)).toEqual(early.toSorted());
  expect(logidx(folder, ['ingest', 'app.log']).status).toBe(0);
  expect(stored(folder)).toEqual([...early, ...late].sort());
});

onPosix('a file that cannot be read is named, the rest are indexed, and it is read once it can be', () => {
  const [readable, shut] = [logLines('open', 0, 5), logLines('shut', 0, 5)];
  const folder = scratch({ 'logs/open.log': asText(readable), 'logs/shut.log': asText(shut) });
  chmodSync(join(folder, 'logs/shut.log'), 0);
  // Root can read anything, but not once it is in a namespace where it has no rights.
  const [command, ...args] = [...(process.getuid() === 0 ? ['unshare', '--user'] : []), process.execPath, BIN];
  const ingest = () =>
    spawnSync(command, [...args, 'ingest', 'logs'], { cwd: folder, env: environment(), encoding: 'utf8' });
  const first = ingest();
  expect(first.status).toBe(2);
  expect(first.stderr).toContain('error: logs/shut.log: It cannot be read: permission denied.');
  expect(stored(folder)).toEqual(readable);
  chmodSync(join(folder, 'logs/shut.log'), 0o644);
  expect(ingest().status).toBe(0);
  expect(stored(folder)).toEqual([...readable, ...shut].sort());
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, -20)],
  ['all NULs', (bytes) => Buffer.alloc(bytes.length)],
])('a catalog that is %s stops ingest, which says so and deletes nothing', (_damage, damaged) => {
  const lines = logLines('app', 0, 50);
  const folder = scratch({ 'app.log': asText(lines) });
  logidx(folder, ['ingest', 'app.log']);
  const catalog = join(folder, '.logidx/indexes/main/catalog');
  const intact = readFileSync(catalog);
  writeFileSync(catalog, damaged(intact));

  for (const args of [
    ['ingest', 'app.log'],
    ['search', '*'],
  ]) {
    expect(logidx(folder, args)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('Nothing was changed or deleted'),
    });
  }
  writeFileSync(catalog, intact);
  expect(stored(folder)).toEqual(lines.toSorted());
});

onPosix('a second ingest is told who holds the index, and Ctrl-C stops a follower cleanly', async () => {
  const folder = scratch({ 'app.log': asText(logLines('app', 0, 50)) });
  const follower = start(folder, ['ingest', '--follow', 'app.log']);
  const store = await open(join(folder, '.logidx'));
  await expect.poll(() => allRaw(store), PATIENCE).toHaveLength(50);
  expect(await store.buckets()).toMatchObject([{ state: 'hot' }]);
  expect(logidx(folder, ['ingest', 'app.log'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`process ${follower.child.pid}`),
  });

  follower.child.kill('SIGINT');
  expect(await follower.exit).toBe(0);
  cpSync(join(folder, '.logidx'), join(folder, 'copy'), { recursive: true });
  expect(await (await open(join(folder, 'copy'))).buckets()).toMatchObject([{ state: 'warm', events: 50 }]);
});
