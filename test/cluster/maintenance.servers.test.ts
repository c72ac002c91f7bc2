import './timers.js';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { disk } from '../../src/base/file-system.js';
import { RETIRED_MILLISECONDS } from '../../src/cluster/limits.js';
import { collectRetired, removeOrphans, removeStrayBlobs } from '../../src/cluster/maintenance/collector.js';
import { IndexMaintenance } from '../../src/cluster/maintenance/index-maintenance.js';
import { encodeBatches } from '../../src/cluster/queue/queue.js';
import { StoreFolder } from '../../src/store/store-folder.js';
import { BuildPool } from '../../src/store/write/build-pool.js';
import { joinSmallBuckets } from '../support/joins.js';
import { scratch } from '../support/scratch.js';
import { clustersOnMinio, connectAsKeeper, countOn, idsIn, SLOWLY } from './support.js';
import { timers } from './timers.js';

const startCluster = clustersOnMinio();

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
  await collectRetired(keeper, 'main', Date.now());
  expect(await idsIn(cluster, 'main')).toHaveLength(6);
  await collectRetired(keeper, 'main', Date.now() + RETIRED_MILLISECONDS);
  expect(await idsIn(cluster, 'main')).toEqual(keeper.log.catalog('main').entries.map(({ id }) => id));
  expect(await second.texts()).toEqual(['new']);
});

test('full buckets are joined in S3, into as many objects as one of them has', async () => {
  const cluster = await startCluster(1);
  const [node] = cluster.nodes;
  const texts = ['n=1000', 'n=1001', 'n=1002'];
  for (const [i, event] of texts.entries()) {
    await node.post([{ event, time: 1_700_000_000 + i }]);
    await cluster.settled();
  }
  const keeper = await connectAsKeeper(cluster);
  joinSmallBuckets(3, 22);
  const index = new StoreFolder(disk, scratch()).index('main');
  await new IndexMaintenance(keeper, index, new BuildPool(disk), expect.fail).rewriteShare({}, () => true);
  const [joined, ...others] = keeper.log.catalog('main').entries;
  expect([joined.parts.length, others]).toEqual([3, []]);
  expect(await cluster.minio.keys(`${cluster.prefix}/main/${joined.id}/`)).toHaveLength(4);
  await expect.poll(async () => (await cluster.status()).buckets, SLOWLY).toBe(1);
  expect(await node.texts()).toEqual(texts);
  expect(await countOn(node, '1001')).toBe(1);
});

test('trimming the queue keeps the message that it names, and a gap there is told of', async () => {
  const cluster = await startCluster(1);
  await cluster.nodes[0].end('SIGTERM');
  const { queue, nats } = await connectAsKeeper(cluster);
  for (const number of [1, 2, 3])
    await queue.publish(0, 'main', await queue.pack(await encodeBatches([]), { sender: 'test', number }));
  for (const sequence of [1, 2]) {
    await queue.trim(0, sequence);
    expect((await nats.streamInfo('LOGIDX_QUEUE_0')).state).toMatchObject({ first_seq: sequence, last_seq: 3 });
  }
  const node = await cluster.join();
  await expect.poll(() => node.stderr, SLOWLY).toMatch(/has lost messages of partition 0/);
});

/** Message 1 of the partition is the event "before", and has been indexed. */
async function onePartitionWithAnEvent() {
  const cluster = await startCluster(0);
  const node = await cluster.join({ args: [...cluster.args, '--partitions', '1'] });
  await node.post([{ event: 'before' }]);
  await cluster.settled(1);
  const { nats } = await connectAsKeeper(cluster);
  return { cluster, node, nats };
}

test('a message that cannot be read is named, and once it is removed its partition goes on', async () => {
  const { node, nats } = await onePartitionWithAnEvent();
  await nats.js.publish('logidx.queue.0.main', 'not a batch');
  await node.post([{ event: 'after' }]);
  await expect.poll(() => node.stderr, SLOWLY).toMatch(/Message 2 .* cannot be read.*nats stream rmm LOGIDX_QUEUE_0 2/);
  await nats.streams.deleteMessage('LOGIDX_QUEUE_0', 2);
  await expect.poll(() => node.texts(), SLOWLY).toEqual(['before', 'after']);
  expect(node.stderr).toMatch(/has lost messages of partition 0/);
});

test('the lag is that of the oldest message that waits, though the one before it has been removed', async () => {
  const { cluster, node, nats } = await onePartitionWithAnEvent();
  for (let i = 0; i < 2; i++) await nats.js.publish('logidx.queue.0.main', 'not a batch');
  await nats.streams.deleteMessage('LOGIDX_QUEUE_0', 2);
  await expect.poll(async () => (await cluster.status()).problems.join(' '), SLOWLY).toMatch(/Indexing is .* behind/);

  await node.end('SIGKILL');
  const again = await cluster.join({ env: timers({ barrier: 500 }) });
  expect((await again.oneshot('* | stats count')).text).toMatch(/Indexing is .* behind/);
});

test('a damaged bucket does not keep the others from being merged', async () => {
  const cluster = await startCluster(1);
  const [node] = cluster.nodes;
  const post = async (event) => {
    await node.post([{ event }]);
    await cluster.settled();
  };
  await post('damaged');
  const [id] = await idsIn(cluster, 'main');
  await cluster.minio.send(`logs/${cluster.prefix}/main/${id}/journal`, { method: 'DELETE' });
  for (const event of ['a', 'b', 'c', 'd']) await post(event);
  await expect.poll(async () => (await cluster.status()).buckets, SLOWLY).toBe(2);
  expect(node.stderr).toMatch(new RegExp(`${id}/journal`));
});

test('a NATS that is restored from an old backup is not trusted, so the newer buckets stay', async () => {
  const cluster = await startCluster(1);
  const { args, minio, nats, nodes, prefix } = cluster;
  const [data, backup] = [join(nats.folder, 'jetstream'), scratch()];
  await nats.kill();
  cpSync(data, backup, { recursive: true });
  await nats.start();
  await nodes[0].post([{ event: 'newer' }]);
  await cluster.settled();
  const { log } = await connectAsKeeper(cluster);
  const recorded = async () => (await minio.send(`logs/${prefix}/progress.json`)).json().catch(() => ({}));
  await expect.poll(async () => (await recorded()).commit, SLOWLY).toBeGreaterThanOrEqual(log.commit);

  await nats.kill();
  rmSync(data, { recursive: true });
  cpSync(backup, data, { recursive: true });
  await nats.start();
  await expect.poll(async () => (await nodes[0].oneshot('*')).text, SLOWLY).toMatch(/incomplete: .* has lost/);
  expect(await cluster.refusal(args)).toMatch(/has lost .*progress.json/s);
  await minio.send(`logs/${prefix}/progress.json`, { method: 'DELETE' });
  expect(await countOn(await cluster.join())).toBe(0);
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

  // A collector whose clock is a year ahead must not bar every commit for that long.
  await removeOrphans(await connectAsKeeper(cluster), new StoreFolder(disk, scratch()), Date.now() + 365 * 86_400_000);
  await node.post([{ event: 'later' }]);
  await expect.poll(() => node.texts(), SLOWLY).toEqual(['kept', 'later']);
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
  expect((await keeper.nats.streamInfo('LOGIDX_COMMITS')).state.first_seq).toBeGreaterThan(3);
  expect((await keeper.blobs.list()).filter(({ kind }) => kind === 'snapshot')).toHaveLength(1);
  paused.child.kill('SIGCONT');
  for (const node of [paused, await cluster.join()]) expect(await countOn(node)).toBe(3);
});
