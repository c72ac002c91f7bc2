import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { disk } from '../../src/base/file-system.js';
import { existingCluster } from '../../src/cluster/cluster.js';
import { readSnapshot } from '../../src/store/catalog/snapshot.js';
import { StoreFolder } from '../../src/store/store-folder.js';
import { run, startServer } from '../server/support.js';
import { PATIENCE } from '../support/cli.js';
import { startMinio } from '../support/minio.mjs';
import { startNats } from '../support/nats.mjs';
import { scratch } from '../support/scratch.js';
import { LOGS, POSTED, QUEUED } from './content.mjs';
import { FIXTURES, unpack } from './support.js';

async function withObjects(fixture) {
  const cwd = await unpack(fixture);
  const minio = await startMinio();
  onTestFinished(() => minio.stop());
  for (const entry of readdirSync(join(cwd, 's3'), { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name);
    await minio.send(`logs/${relative(join(cwd, 's3'), path)}`, { method: 'PUT', body: readFileSync(path) });
  }
  return { cwd, env: minio.env() };
}

describe.each(FIXTURES)('%s', (fixture) => {
  test('has offloaded buckets that its own store and another can search', async () => {
    const { cwd, env } = await withObjects(fixture);
    expect((await run(cwd, ['--data', 'other', 'attach', 's3://logs/offloaded'], { env })).status).toBe(0);
    for (const store of ['offloaded', 'other']) {
      const { stdout } = await run(cwd, ['--data', store, 'search', 'GET | reverse', '--format', 'raw'], { env });
      expect(stdout).toBe(LOGS['logs/access.log']);
    }
  });

  test('has a cluster that a new node joins, with its catalog, queue and lookups', async () => {
    const { cwd, env } = await withObjects(fixture);
    const nats = await startNats('', join(cwd, 'nats'));
    onTestFinished(() => nats.stop());
    const node = await startServer({ args: ['--cluster', nats.url, '--remote', 's3://logs/cluster'], env });
    await expect
      .poll(() => node.texts('region::eu'), PATIENCE)
      .toEqual([...POSTED, ...QUEUED].map(({ event }) => event));
    expect(await node.results('| inputlookup teams.csv')).toEqual([{ user: 'bob', team: 'payments' }]);
  });
});

test('a cluster of format 1 upgrades its buckets, in commits that a node of that format refuses', async () => {
  const { cwd, env } = await withObjects('format-1.tar.gz');
  const nats = await startNats('', join(cwd, 'nats'));
  onTestFinished(() => nats.stop());
  const args = ['--cluster', nats.url, '--remote', 's3://logs/cluster'];
  const node = await startServer({
    cwd: scratch({ '.logidx/logidx.toml': '[index."*"]\nmerge = false\n' }),
    args,
    env,
  });
  const store = new StoreFolder(disk, join(node.cwd, '.logidx'));
  await expect.poll(() => readSnapshot(store).map(({ bucket }) => bucket.layout), PATIENCE).toEqual([2, 2]);
  expect(await node.texts('region::eu')).toEqual([...POSTED, ...QUEUED].map(({ event }) => event));

  const cluster = await existingCluster(nats.url);
  onTestFinished(() => cluster.nats.connection.close());
  const { data } = await cluster.nats.streams.getMessage('LOGIDX_COMMITS', { last_by_subj: 'logidx.commit.change' });
  expect(JSON.parse(gunzipSync(data)).format).toBe(2);
});
