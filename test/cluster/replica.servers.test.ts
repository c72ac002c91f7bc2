import './timers.js';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { disk } from '../../src/base/file-system.js';
import { Mirror } from '../../src/cluster/replica/mirror.js';
import { lockCatalog } from '../../src/store/catalog/catalog-writer.js';
import { readSnapshot } from '../../src/store/catalog/snapshot.js';
import { StoreFolder } from '../../src/store/store-folder.js';
import { scratch } from '../support/scratch.js';
import { clustersOnMinio, connectAsKeeper, countOn, SLOWLY } from './support.js';

const startCluster = clustersOnMinio();

test('every node uses the lookup that the asking one has, however new it is', async () => {
  const { nodes, settled } = await startCluster(2);
  const [head] = nodes;
  // Buckets enough that the other node has some.
  await head.post(Array.from({ length: 10 }, (_, i) => ({ event: 'status=200', index: `i${i}` })));
  await settled();
  const lookedUp = (first = '') => head.results(`status=200 ${first} | lookup codes status | stats count by meaning`);

  mkdirSync(join(head.cwd, '.logidx/lookups'));
  for (const meaning of ['good', 'fine', 'well', 'nice']) {
    writeFileSync(join(head.cwd, '.logidx/lookups/codes.csv'), `status,meaning\n200,${meaning}\n`);
    expect(await lookedUp()).toEqual([{ meaning, count: '10' }]);
  }
  const rewrite = '| makeresults | eval status=200, meaning="new" | table status meaning | outputlookup codes';
  expect(await lookedUp(`[${rewrite} | fields status]`)).toEqual([{ meaning: 'new', count: '10' }]);
});

test("a node's catalog that is deleted or damaged is copied again, and one that is stale is told of", async () => {
  const cluster = await startCluster(1);
  const [node] = cluster.nodes;
  await node.post([{ event: 'kept' }]);
  await cluster.settled();
  expect(await countOn(node)).toBe(1);
  rmSync(join(node.cwd, '.logidx/indexes'), { recursive: true });
  expect(await countOn(node)).toBe(1);

  await node.end('SIGTERM');
  writeFileSync(join(node.cwd, '.logidx/indexes/main/catalog'), 'torn');
  const again = await cluster.join({ cwd: node.cwd });
  expect(await countOn(again)).toBe(1);

  await cluster.nats.kill();
  await expect.poll(async () => (await again.call('/services/collector/health')).status, SLOWLY).toBe(503);
  expect((await again.oneshot('| dbinspect')).text).toMatch(/The newest events may be missing/);
});

test('a merge that is committed while the catalogs are being copied hides no bucket', async () => {
  const cluster = await startCluster(1);
  await cluster.nodes[0].post([{ event: 'model' }]);
  await cluster.settled();
  await cluster.nodes[0].end('SIGTERM');
  const { log } = await connectAsKeeper(cluster);
  const [model] = log.catalog('main').entries;
  const idOf = (digit) => `${model.id.slice(0, -10)}${String(digit).repeat(10)}`;
  const commit = (index, made, replaced = []) =>
    log.write(() => ({
      index,
      change: { put: [{ ...model, id: idOf(made) }], retire: replaced.map((old) => [idOf(old), 0]) },
    }));
  const store = new StoreFolder(disk, join(scratch(), 'store'));
  const mirror = new Mirror(store, log);
  await mirror.update();

  await commit('main', 1);
  await commit('other', 2);
  const release = await lockCatalog(store.index('main'));
  const update = mirror.update();
  await commit('other', 3, [2]);
  release();
  await update;
  expect(readSnapshot(store).map(({ bucket }) => bucket.id)).toEqual([model.id, idOf(1), idOf(3)]);
  // Alerts rely on a record being the cluster's own, to tell which parts of a joined bucket they have seen.
  expect(readSnapshot(store)[0].bucket).toEqual(model);
});
