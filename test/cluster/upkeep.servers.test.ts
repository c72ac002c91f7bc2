import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { existingCluster } from '../../src/cluster/cluster.js';
import { RETIRED_MILLISECONDS } from '../../src/cluster/limits.js';
import { removeRetired, removeStrayBlobs } from '../../src/cluster/upkeep/collector.js';
import { clustersOnMinio, countOn, SLOWLY } from './support.js';

const startCluster = clustersOnMinio();

/** For the upkeep that would otherwise wait for minutes, or for thousands of commits. */
async function connectAsKeeper({ nats, env }) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const keeper = await existingCluster(nats.url);
  onTestFinished(() => keeper.link.connection.close().finally(vi.unstubAllEnvs));
  return keeper;
}

const idsIn = async ({ minio, prefix }, index) => [
  ...new Set((await minio.keys(`${prefix}/${index}/`)).map((key) => key.split('/')[2])),
];

test('small buckets are merged and old ones expire, and their objects go a while later', async () => {
  const cluster = await startCluster(2);
  const [first, second] = cluster.nodes;
  const texts = ['n=0', 'n=1', 'n=2', 'n=3'];
  for (const [i, event] of texts.entries()) {
    await first.post([{ event, time: 1_700_000_000 + i }]);
    await cluster.settled();
  }
  await expect.poll(async () => (await cluster.status()).buckets, SLOWLY).toBe(1);
  expect(await second.texts()).toEqual(texts);

  await first.post([{ event: 'new' }]);
  writeFileSync(
    join(second.cwd, '.logidx/logidx.toml'),
    '[index.main]\nfrozen_after = "1d"\ndelete_instead_of_freezing = true\n',
  );
  await expect.poll(() => first.texts(), SLOWLY).toEqual(['new']);

  const keeper = await connectAsKeeper(cluster);
  await removeRetired(keeper, 'main', Date.now());
  expect(await idsIn(cluster, 'main')).toHaveLength(6);
  await removeRetired(keeper, 'main', Date.now() + RETIRED_MILLISECONDS);
  expect(await idsIn(cluster, 'main')).toEqual([...keeper.log.catalog('main').buckets.keys()]);
  expect(await second.texts()).toEqual(['new']);
});

test('trimming the queue keeps the message that it names, and a gap there is told of', async () => {
  const cluster = await startCluster(1);
  await cluster.nodes[0].end('SIGTERM');
  const { queue, link } = await connectAsKeeper(cluster);
  for (const number of [1, 2, 3]) await queue.publish(0, 'main', await queue.pack([], { sender: 'test', number }));
  for (const sequence of [1, 2]) {
    await queue.trim(0, sequence);
    expect((await link.streamInfo('LOGIDX_QUEUE_0')).state).toMatchObject({ first_seq: sequence, last_seq: 3 });
  }
  const node = await cluster.join();
  await expect.poll(() => node.stderr, SLOWLY).toMatch(/has lost messages of partition 0/);
});

test('objects that no commit names are collected, unless a commit still could', async () => {
  const cluster = await startCluster(1);
  const { minio, prefix, nodes } = cluster;
  await nodes[0].post([{ event: 'kept' }]);
  await cluster.settled();
  const [named] = await idsIn(cluster, 'main');
  const [old, young] = [3_600_000, 0].map((age) => `${(Date.now() - age).toString(36).padStart(9, '0')}-0123456789`);
  for (const name of [old, young, 'notes'])
    await minio.send(`logs/${prefix}/main/${name}/journal.gz`, { method: 'PUT', body: 'x' });

  await nodes[0].end('SIGTERM');
  const node = await cluster.join();
  await expect.poll(() => idsIn(cluster, 'main'), SLOWLY).toEqual([named, young, 'notes']);
  expect(await node.texts()).toEqual(['kept']);
});

test('once old commits are dropped, a new node and one that was paused start from the snapshot', async () => {
  const cluster = await startCluster(2);
  const [busy, paused] = cluster.nodes;
  const keeper = await connectAsKeeper(cluster);
  paused.child.kill('SIGSTOP');
  for (const index of ['a', 'b', 'c']) {
    await busy.post([{ event: index, index }]);
    await cluster.settled(1);
    await keeper.log.catchUp();
    await keeper.log.compact();
    await removeStrayBlobs(keeper, Date.now());
  }
  expect((await keeper.link.streamInfo('LOGIDX_COMMITS')).state.first_seq).toBeGreaterThan(3);
  expect((await keeper.blobs.list()).filter(({ kind }) => kind === 'snapshot')).toHaveLength(1);
  paused.child.kill('SIGCONT');
  for (const node of [paused, await cluster.join()]) expect(await countOn(node)).toBe(3);
});
