import './timers.js';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import { existingCluster } from '../../src/cluster/cluster.js';
import { clusterStatus } from '../../src/cluster/status.js';
import { freePort, run, startServer } from '../server/support.js';
import { PATIENCE } from '../support/cli.js';
import { startMinio, startProxy } from '../support/minio.mjs';
import { startNats } from '../support/nats.mjs';
import { scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';

export const SLOWLY = { timeout: 60_000, interval: 50 };

/** An S3 that is away is otherwise tried for seconds, by each node that a task goes to. */
const AWS_MAX_ATTEMPTS = shortOrSoak('3', '');

/** One MinIO for the file. The function that it gives starts a cluster with a NATS and a prefix of its own. */
export function clustersOnMinio() {
  let minio: Awaited<ReturnType<typeof startMinio>>;
  beforeAll(async () => {
    minio = await startMinio();
  });
  afterAll(() => minio?.stop());

  return async (size = 3, { natsConfig = '', env = {}, otherUrls = [], hasProxy = false } = {}) => {
    const nats = await startNats(natsConfig);
    onTestFinished(() => nats.stop());
    const urls = [nats.url, ...otherUrls];
    const replicas = otherUrls.length > 0 ? [] : ['--replicas', '1'];
    const prefix = randomUUID();
    const proxy = hasProxy ? await startProxy(minio.endpoint) : undefined;
    onTestFinished(() => proxy?.stop());
    stubEnvironment(env);
    const cluster = {
      nats,
      minio,
      proxy,
      prefix,
      env: { ...minio.env(proxy?.url), AWS_MAX_ATTEMPTS, ...env },
      args: ['--cluster', urls.join(), '--remote', `s3://logs/${prefix}`, ...replicas],
      nodes: [],
      join: (options = {}) => startServer({ args: cluster.args, ...options, env: { ...cluster.env, ...options.env } }),
      /** For a start that should fail. */
      refusal: async (args, more = {}, cwd = scratch()) => {
        const { status, stderr } = await run(cwd, ['serve', '--port', '0', ...args], {
          env: { ...cluster.env, ...more },
        });
        expect(status).toBe(2);
        return stderr;
      },
      status: () =>
        clusterStatus(urls.join()).catch((error) => ({ nodes: [], partitions: [{}], problems: [error.message] })),
      /** Until this many nodes share all the partitions, and nothing waits in them. */
      settled: (count = size) =>
        expect
          .poll(async () => {
            const { nodes, partitions } = await cluster.status();
            const isDone = partitions.every(({ node, waitingMessages }) => node && waitingMessages === 0);
            return { working: nodes.filter((node) => node.partitions.length > 0).length, isDone };
          }, SLOWLY)
          .toEqual({ working: count, isDone: true }),
    };
    cluster.nodes = await Promise.all(Array.from({ length: size }, () => cluster.join()));
    if (size > 0) await cluster.settled();
    return cluster;
  };
}

/** For the cluster's code that runs in the test's own process. */
function stubEnvironment(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** The configurations of NATS servers that form a cluster. */
export async function clusteredConfigs(count, config = '', clusterConfig = '') {
  const ports = await Promise.all(Array.from({ length: count }, freePort));
  const routes = ports.map((port) => `"nats://127.0.0.1:${port}"`);
  return ports.map(
    (port) =>
      `${config}\nserver_name: n${port}\ncluster { name: c, listen: "127.0.0.1:${port}", routes: [${routes}]\n${clusterConfig} }`,
  );
}

/** Starts two of three NATS servers, and gives the options with which a cluster starts the third. */
export async function onThreeServers(...config) {
  const [natsConfig, ...configs] = await clusteredConfigs(3, ...config);
  const others = await Promise.all(configs.map((config) => startNats(config)));
  onTestFinished(() => Promise.all(others.map((other) => other.stop())));
  return { natsConfig, otherUrls: others.map(({ url }) => url) };
}

/** For the upkeep that would otherwise wait for minutes, or for thousands of commits. */
export async function connectAsKeeper({ nats, env }) {
  stubEnvironment(env);
  const keeper = await existingCluster(nats.url);
  onTestFinished(() => keeper.nats.connection.close());
  return keeper;
}

export const idsIn = async ({ minio, prefix }, index) => [
  ...new Set((await minio.keys(`${prefix}/${index}/`)).map((key) => key.split('/')[2])),
];

export const envelopesOf = (count, make) =>
  Array.from({ length: count }, (_, i) => ({ event: make(i), source: `s${i % 9}` }));

export const countOn = async (node, search = '*') => Number((await node.results(`${search} | stats count`))[0].count);

let loads = 0;

/**
 * Senders that each post numbered events to one node after another, and never send one twice. In a short run they slow
 * down while no `more` waits, since a busy machine would otherwise get more events the longer it takes over them.
 */
export function startLoad(nodes) {
  const load = { acknowledged: [], isOn: true };
  const id = loads++;
  let wanted = 0;
  const rest = async () => {
    for (let naps = 0; naps < shortOrSoak(20, 1) && load.isOn; naps++) {
      await sleep(shortOrSoak(50, 15));
      if (load.acknowledged.length <= wanted) return;
    }
  };
  const send = async (sender) => {
    for (let round = 0; load.isOn; round++, await rest()) {
      const texts = Array.from({ length: 20 }, (_, i) => `event ${id}-${sender}-${round}-${i} user=u${i}`);
      const envelopes = texts.map((event, i) => ({
        event,
        source: `s${(sender * 3 + round) % 16}`,
        index: i % 5 ? 'main' : 'other',
      }));
      const reply = await nodes[(sender + (round >> shortOrSoak(1, 3))) % nodes.length]
        .post(envelopes)
        .catch(() => undefined);
      if (reply?.status === 200) load.acknowledged.push(...texts);
    }
  };
  const senders = [0, 1, 2, 3, 4, 5].map(send);
  return Object.assign(load, {
    /** Until this many more have been acknowledged. */
    async more(count = shortOrSoak(300, 3000)) {
      wanted = load.acknowledged.length + count;
      await expect
        .poll(() => load.acknowledged.length, { ...PATIENCE, timeout: SLOWLY.timeout })
        .toBeGreaterThan(wanted);
    },
    async stop() {
      load.isOn = false;
      await Promise.all(senders);
    },
  });
}

/** An event whose request failed may be there or not, but no event may be there twice. */
export async function expectEachOnce(node, acknowledged, fault) {
  const found = await node.texts('event');
  const distinct = new Set(found);
  expect(found.length - distinct.size, `doubled by ${fault}`).toBe(0);
  expect(acknowledged.filter((text) => !distinct.has(text)).slice(0, 5), `lost by ${fault}`).toEqual([]);
  expect(await countOn(node)).toBe(found.length);
}
