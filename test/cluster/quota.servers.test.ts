import './timers.js';
import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clustersOnMinio, connectAsKeeper, onThreeServers, SLOWLY } from './support.js';

const startCluster = clustersOnMinio();

const MEBIBYTE = 1024 * 1024;
const SERVER_LIMIT = 'jetstream { max_file_store: 4MB }';
const ACCOUNT_LIMIT = `
  accounts { logs { jetstream { max_file: 4MB }, users: [{ user: a, password: a }] } }
  no_auth_user: a`;

const health = async (node) => (await node.call('/services/collector/health')).status;

/** Each batch is one event, with this many bytes that do not compress. Gives the numbers of those that got a 200. */
async function postUntilRefused(nodes, bytes) {
  const acknowledged = [];
  let next = 0;
  const send = async (node) => {
    for (;;) {
      const n = next++;
      const event = `n=${n} ${randomBytes(bytes).toString('base64')}`;
      const { status } = await node.post([{ event, source: `s${n % 16}`, index: n % 3 ? 'main' : 'other' }]);
      if (status !== 200) return expect(status).toBe(503);
      acknowledged.push(n);
    }
  };
  await Promise.all([...nodes, ...nodes].map(send));
  return acknowledged.sort((a, b) => a - b);
}

async function expectRecovery(cluster, acknowledged) {
  const { nodes, proxy } = cluster;
  proxy.fault = () => undefined;
  for (const node of nodes) await expect.poll(() => health(node), SLOWLY).toBe(200);
  await cluster.settled(nodes.length);
  const rows = await nodes[0].results('* | table n');
  expect(rows.map(({ n }) => Number(n)).sort((a, b) => a - b)).toEqual(acknowledged);
  const large = [{ event: randomBytes(MEBIBYTE).toString('base64') }];
  await expect.poll(async () => (await nodes[0].post(large)).status, SLOWLY).toBe(200);
  await expect.poll(async () => (await cluster.status()).problems, SLOWLY).toEqual([]);
}

test.each([
  ["a server's", 1, () => ({ natsConfig: SERVER_LIMIT })],
  ["an account's", 1, () => ({ natsConfig: ACCOUNT_LIMIT })],
  ["three servers'", 2, () => onThreeServers(SERVER_LIMIT)],
])('with S3 away, senders are held back before %s limit, until it returns', async (_, size, options) => {
  const cluster = await startCluster(size, { ...(await options()), hasProxy: true });
  const { nodes, proxy } = cluster;
  proxy.fault = () => 'fail';
  const acknowledged = await postUntilRefused(nodes, 200_000);
  expect(acknowledged.length).toBeGreaterThan(8);

  for (const node of nodes) expect(await health(node)).toBe(503);
  expect((await nodes[0].call('/metrics')).text).toMatch(/^logidx_cluster_queue_full 1$.*^logidx_healthy 0$/ms);
  await expect.poll(async () => (await cluster.status()).problems.join(' '), SLOWLY).toMatch(/The queue is full/);
  // There is room for commits and blobs.
  const { log, blobs } = await connectAsKeeper(cluster);
  await blobs.put('file', randomBytes(200_000));
  await log.write(() => ({ index: 'main', change: {} }));

  await expectRecovery(cluster, acknowledged);
  for (const node of nodes) expect(node.stderr).not.toMatch(/moved to S3|has lost/);
});

test.each([
  ['messages', SERVER_LIMIT],
  ['blobs', `${ACCOUNT_LIMIT}\nmax_payload: 65536`],
])('a NATS that is too full of %s to take a commit is emptied by way of S3', async (_, natsConfig) => {
  const cluster = await startCluster(1, { natsConfig, hasProxy: true });
  const { nats, log } = await connectAsKeeper(cluster);
  cluster.proxy.fault = () => 'fail';
  const acknowledged = await postUntilRefused(cluster.nodes, 200_000);
  await cluster.nodes[0].end('SIGKILL');
  await nats.streams.add({ name: 'THEIRS', subjects: ['theirs'] });
  for (const bytes of [50_000, 1000, 1]) while (await nats.js.publish('theirs', randomBytes(bytes)).catch(() => false));

  await expect(log.write(() => ({ index: 'main', change: {} }))).rejects.toThrow(/is full/);

  cluster.proxy.fault = ({ url }) => url.includes('queue.spill') && 'fail';
  cluster.nodes[0] = await cluster.join();
  await expect.poll(() => cluster.nodes[0].stderr, SLOWLY).toMatch(/moved to S3/);
  expect(await health(cluster.nodes[0])).toBe(503);

  await expectRecovery(cluster, acknowledged);
  const spilled = await cluster.minio.keys(`${cluster.prefix}/queue.spill/`);
  expect(spilled.filter((key) => !key.includes('/blobs/'))).toEqual([]);
});

test('far more than the quota passes through it, in blobs too, and what can never fit is refused', async () => {
  const cluster = await startCluster(1, { natsConfig: `${SERVER_LIMIT}\nmax_payload: 262144` });
  const [node] = cluster.nodes;
  // What a publisher that died has left.
  await (await connectAsKeeper(cluster)).blobs.put('batch', randomBytes(2 * MEBIBYTE));
  const post = (bytes) => node.post([{ event: randomBytes(bytes).toString('base64') }]);
  for (let i = 0; i < 5; i++) await expect.poll(async () => (await post(MEBIBYTE)).status, SLOWLY).toBe(200);
  expect(await node.results('| tstats count')).toEqual([{ count: '5' }]);
  await expect.poll(async () => (await post(4 * MEBIBYTE)).text, SLOWLY).toMatch(/A batch is larger than the/);

  mkdirSync(join(node.cwd, '.logidx/lookups'));
  writeFileSync(join(node.cwd, '.logidx/lookups/big.csv'), `n\n${'1234567\n'.repeat(MEBIBYTE / 2)}`);
  await expect.poll(() => node.stderr, SLOWLY).toMatch(/do not get this lookups.big.csv. NATS .* has no room/);
  expect((await post(100)).status).toBe(200);
  expect(node.stderr).not.toMatch(/is full, so/);
});

test('a user who may not update streams, and so cannot measure the quota, can still send', async () => {
  const natsConfig = `
    authorization { users: [{ user: a, password: a, permissions: { publish: { deny: "$JS.API.STREAM.UPDATE.*" } } }] }
    no_auth_user: a`;
  const { nodes } = await startCluster(1, { natsConfig });
  expect((await nodes[0].post([{ event: 'hello' }])).status).toBe(200);
});
