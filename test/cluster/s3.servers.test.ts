import './timers.js';
import { expect, test } from 'vitest';
import { clustersOnMinio, countOn, idsIn, SLOWLY } from './support.js';

const startCluster = clustersOnMinio();

const bucketIdAt = (milliseconds) => `${milliseconds.toString(36).padStart(9, '0')}-0123456789`;

/** Until it is written again, each object whose path has one of these parts is in Glacier. */
function archive({ proxy }, ...parts) {
  const archived = new Set(parts);
  proxy.fault = ({ method, url }) => {
    const part = [...archived].find((part) => url.split('?')[0].includes(part));
    if (method === 'PUT') archived.delete(part);
    return part && method === 'GET' ? 'archive' : undefined;
  };
}

test('folders that a console has made do not stop a new cluster, but an object after them does', async () => {
  const cluster = await startCluster(0);
  const put = (name, body) => cluster.minio.send(`logs/${cluster.prefix}/${name}`, { method: 'PUT', body });
  await put('');
  await put('main/');
  await put('notes.txt', 'mine');
  expect(await cluster.refusal(cluster.args)).toMatch(/holds objects that the cluster/);
  await cluster.minio.send(`logs/${cluster.prefix}/notes.txt`, { method: 'DELETE' });
  const node = await cluster.join();
  await node.post([{ event: 'hello' }]);
  expect(await countOn(node)).toBe(1);
});

test('objects in Glacier stop neither a start, nor merging, nor the collection of orphans', async () => {
  const cluster = await startCluster(1, { hasProxy: true });
  const put = (id) => cluster.minio.send(`logs/${cluster.prefix}/main/${id}/journal.gz`, { method: 'PUT', body: 'x' });
  await cluster.nodes[0].post([{ event: 'archived' }]);
  await cluster.settled();
  await cluster.nodes[0].end('SIGTERM');
  const [id] = await idsIn(cluster, 'main');
  const [orphan, later] = [-3_600_000, 3_600_000].map((offset) => bucketIdAt(Date.now() + offset));
  await put(orphan);
  archive(cluster, id, orphan, 'cluster.json', 'progress.json');

  // With the record of progress out of reach, a bucket that is newer than every commit shows a restored NATS.
  await put(later);
  expect(await cluster.refusal(cluster.args)).toMatch(/has lost the latest commits/);
  await cluster.minio.send(`logs/${cluster.prefix}/main/${later}/journal.gz`, { method: 'DELETE' });

  const node = await cluster.join();
  for (const event of ['a', 'b', 'c', 'd']) {
    await node.post([{ event }]);
    await cluster.settled();
  }
  await expect.poll(async () => (await cluster.status()).buckets, SLOWLY).toBe(2);
  await expect.poll(() => idsIn(cluster, 'main'), SLOWLY).not.toContain(orphan);
  expect(node.stderr).toMatch(new RegExp(`left out of merges: .*${id}.* Glacier`));
});
