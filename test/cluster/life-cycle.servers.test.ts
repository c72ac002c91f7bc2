import './timers.js';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { disk } from '../../src/base/file-system.js';
import { removeOrphans } from '../../src/cluster/maintenance/collector.js';
import { streamOf } from '../../src/cluster/queue/queue.js';
import { StoreFolder } from '../../src/store/store-folder.js';
import { run } from '../server/support.js';
import { journalText } from '../support/journal-text.js';
import { scratch } from '../support/scratch.js';
import { clustersOnMinio, connectAsKeeper, countOn, expectEachOnce, idsIn, SLOWLY, startLoad } from './support.js';

const startCluster = clustersOnMinio();
const SEALING = { env: { LOGIDX_TEST_MANIFEST_ENTRIES: '4' } };
const START = 1_700_000_000;

const settle = (node, text) => writeFileSync(join(node.cwd, '.logidx/logidx.toml'), `[index."*"]\n${text}\n`);
const on =
  (cluster, node) =>
  (...args) =>
    run(node.cwd, args, { env: cluster.env });
const objectOf = async ({ minio }, key) => Buffer.from(await (await minio.send(`logs/${key}`)).arrayBuffer());

/** A bucket for each text, an hour apart, all but the newest few of them sealed. */
async function withSealed(size, count) {
  const cluster = await startCluster(size, SEALING);
  const keeper = await connectAsKeeper(cluster);
  const head = async () => keeper.log.catchUp().then(() => keeper.log.catalog('main').entries);
  settle(cluster.nodes[0], 'merge = false');
  await expect
    .poll(() => cluster.nodes.every(({ cwd }) => existsSync(join(cwd, '.logidx/logidx.toml'))), SLOWLY)
    .toBe(true);
  const texts = Array.from({ length: count }, (_, i) => `only${i} kept`);
  for (const [i, event] of texts.entries()) {
    await cluster.nodes[0].post([{ event, time: START + i * 3600 }]);
    await cluster.settled();
  }
  await expect.poll(async () => (await head()).length, SLOWLY).toBeLessThanOrEqual(count / 2 + 1);
  return { cluster, keeper, head, texts };
}

test('sealed buckets are searched from any node, outlast the collector, and expire', async () => {
  const { cluster, keeper, head, texts } = await withSealed(1, 19);
  await expect.poll(async () => (await head()).map(({ level }) => level), SLOWLY).toContain(2);
  const stray = `${(Date.now() - 3_600_000).toString(36).padStart(9, '0')}-0123456789.manifest`;
  const ids = await idsIn(cluster, 'main');
  await cluster.minio.send(`logs/${cluster.prefix}/main/${stray}/entries`, { method: 'PUT', body: 'x' });
  // With a horizon that is now, every object is old enough to be taken.
  await keeper.log.write(() => ({ index: '', checkpoints: [['horizon', { milliseconds: Date.now() }]] }));
  await removeOrphans(keeper, new StoreFolder(disk, scratch()), Date.now());
  expect(await idsIn(cluster, 'main')).toEqual(ids);

  await keeper.log.compact();
  const late = await cluster.join();
  expect([await late.texts(), await late.texts('only3'), await countOn(late, 'absent')]).toEqual([
    texts,
    [texts[3]],
    0,
  ]);
  expect((await cluster.status()).buckets).toBe(19);
  const age = Math.floor(Date.now() / 1000 - START - 5.5 * 3600);
  settle(late, `merge = false\nfrozen_after = "${age}s"\ndelete_instead_of_freezing = true`);
  await expect.poll(() => late.texts(), SLOWLY).toEqual(texts.slice(6));
});

test('a manifest that S3 has lost makes a search incomplete, and stops the collector', async () => {
  const { cluster, keeper, head } = await withSealed(1, 8);
  const { id } = (await head()).find(({ level }) => level);
  for (const name of ['entries', 'entries.spare'])
    await cluster.minio.send(`logs/${cluster.prefix}/main/${id}/${name}`, { method: 'DELETE' });
  const ids = await idsIn(cluster, 'main');
  // The first node's copy of the catalog may be from before the sealing, and its cache may have the list.
  const late = await cluster.join();
  const { status, stderr } = await on(cluster, late)('search', 'kept', '--server', late.url);
  await late.end('SIGTERM');
  expect([status, stderr]).toEqual([2, expect.stringMatching(/incomplete: .*entries is missing/)]);
  await keeper.log.write(() => ({ index: '', checkpoints: [['horizon', { milliseconds: Date.now() }]] }));
  await expect(removeOrphans(keeper, new StoreFolder(disk, scratch()), Date.now())).rejects.toThrow(/is missing/);
  expect(await idsIn(cluster, 'main')).toEqual(ids);
  settle(cluster.nodes[0], 'frozen_after = "1d"\ndelete_instead_of_freezing = true');
  await expect.poll(async () => (await head()).map((entry) => entry.id), SLOWLY).toEqual([id]);
});

test('freeze, thaw and delete work on sealed buckets, and leave the deleted text nowhere', async () => {
  const { cluster, keeper, texts } = await withSealed(2, 8);
  const [first, second] = cluster.nodes;
  const logidx = on(cluster, first);
  expect((await logidx('freeze', '--before', String(START + 2 * 3600 + 1))).stdout).toMatch(/3 buckets/);
  const archives = () => cluster.minio.keys(`${cluster.prefix}/frozen.archives/`);
  const [key] = await archives();
  const tar = ['-xOf', '-', '--wildcards', '*/journal.gz'];
  expect(String(gunzipSync(execFileSync('tar', tar, { input: await objectOf(cluster, key) })))).toBe('only0 kept\n');
  const search = (query) => run(second.cwd, ['search', query, '--server', second.url]);
  expect(await search('only1')).toMatchObject({ status: 2, stderr: expect.stringContaining('logidx thaw only1') });
  expect(await second.texts('only5')).toEqual([texts[5]]);
  expect(await logidx('fsck')).toMatchObject({ status: 0 });
  expect((await logidx('thaw', 'only1')).status).toBe(0);
  expect(await second.texts('only1')).toEqual([texts[1]]);

  await first.post([
    { event: 'secret a', time: START },
    { event: 'last kept', time: START + 1e6 },
  ]);
  expect(await second.texts('secret')).toEqual(['secret a']);
  expect(readdirSync(join(second.cwd, '.logidx/cache')).length).toBeGreaterThan(0);
  const deleted = await logidx('delete', 'secret OR only0 OR only1 OR only5', '--yes');
  expect(deleted).toMatchObject({ status: 0, stdout: expect.stringContaining('Deleted 4 events.'), stderr: '' });
  for (const { cwd } of cluster.nodes) expect(disk.list(join(cwd, '.logidx/cache'))).toEqual([]);
  const journals = (await cluster.minio.keys(`${cluster.prefix}/`)).filter((key) => /journal$|\.tar$/.test(key));
  const stored = await Promise.all(journals.map(async (key) => journalText(await objectOf(cluster, key))));
  expect([...new Set(stored.join('').match(/only\d|secret/g))].sort()).toEqual([
    'only2',
    'only3',
    'only4',
    'only6',
    'only7',
  ]);
  for (let partition = 0; partition < keeper.queue.partitions; partition++) {
    expect((await keeper.nats.streamInfo(streamOf(partition))).state.messages).toBe(1);
    expect(String(gunzipSync((await keeper.queue.after(partition, 0)).data))).not.toContain('secret');
  }
  await logidx('thaw', '*');
  expect(await second.texts()).toEqual([2, 3, 4, 6, 7].map((i) => texts[i]).concat('last kept'));
});

test('frozen_after freezes a cluster, and does not freeze again what was thawed', async () => {
  const cluster = await startCluster(1);
  const [node] = cluster.nodes;
  settle(node, 'frozen_after = "1d"');
  await node.post([{ event: 'old', time: START }]);
  await expect.poll(() => node.stderr, SLOWLY).toMatch(/Froze 1 bucket/);
  await on(cluster, node)('thaw', 'old');
  await node.post([{ event: 'older', time: START - 1 }]);
  await expect.poll(() => cluster.minio.keys(`${cluster.prefix}/frozen.archives/`), SLOWLY).toHaveLength(2);
  expect(await node.texts('old')).toEqual(['old']);
});

test('a deletion beside merges and sealing loses nothing else, and nothing comes back', async () => {
  const cluster = await startCluster(2, SEALING);
  const load = startLoad(cluster.nodes);
  await load.more();
  const doomed = load.acknowledged.filter((text) => text.endsWith('user=u3'));
  const query = doomed.map((text) => `"${text}"`).join(' OR ');
  const { status, stdout } = await on(cluster, cluster.nodes[1])('delete', query, '--yes');
  expect([status, stdout]).toEqual([0, expect.stringContaining(`Deleted ${doomed.length} events.`)]);
  await load.more();
  await load.stop();
  await expectEachOnce(
    cluster.nodes[0],
    load.acknowledged.filter((text) => !doomed.includes(text)),
    'a deletion',
  );
  expect(await countOn(cluster.nodes[0], query)).toBe(0);
});

test('a node merges its share without the lease', async () => {
  const cluster = await startCluster(2);
  const indexes = Array.from({ length: 24 }, (_, i) => `i${i}`);
  for (let round = 0; round < 4; round++) {
    await cluster.nodes[0].post(indexes.map((index) => ({ event: `n=${round}`, index })));
    await cluster.settled();
  }
  await expect.poll(async () => (await cluster.status()).buckets, SLOWLY).toBe(indexes.length);
  const mergedOn = ({ cwd }) =>
    indexes.filter((index) => existsSync(join(cwd, '.logidx/indexes', index, 'staging/upkeep')));
  expect(cluster.nodes.map((node) => mergedOn(node).length > 0)).toEqual([true, true]);
  expect(await countOn(cluster.nodes[1])).toBe(4 * indexes.length);
});
