import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { run, startServer } from '../server/support.js';
import { PATIENCE } from '../support/cli.js';
import { startMinio } from '../support/minio.mjs';
import { startNats } from '../support/nats.mjs';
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
