import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { shortOrSoak } from '../support/soak.js';
import {
  clustersOnMinio,
  connectAsKeeper,
  expectEachOnce,
  idsIn,
  onThreeServers,
  SLOWLY,
  startLoad,
} from './support.js';
import { timers } from './timers.js';

const startCluster = clustersOnMinio();

/** Several nodes under load are slow on a busy machine. */
const TIMEOUT = 900_000;

/** Each fault strikes under load, and then every node must have each acknowledged event once. */
async function survives(faults, options = {}) {
  // Every search that must be whole comes after the queue has emptied.
  const env = { ...timers({ cut: 700, upkeep: 2000, barrier: 1000 }), LOGIDX_TEST_MANIFEST_ENTRIES: '2' };
  const cluster = await startCluster(shortOrSoak(2, 3), { ...options, env });
  // Merges that keep up leave nothing to seal, so one of the two indexes has none.
  writeFileSync(`${cluster.nodes[0].cwd}/.logidx/logidx.toml`, '[index.other]\nmerge = false\n');
  const acknowledged = [];
  for (const [name, fault] of faults) {
    const load = startLoad(cluster.nodes);
    try {
      await load.more();
      await fault(cluster, load);
      await load.more();
    } finally {
      load.isOn = false;
    }
    await load.stop();
    await cluster.settled();
    for (const text of load.acknowledged) acknowledged.push(text);
    for (const node of cluster.nodes) {
      await expectEachOnce(node, acknowledged, name);
      expect(node.stderr, name).not.toMatch(/has lost/);
    }
  }
  await expect.poll(async () => (await idsIn(cluster, 'other')).join(), SLOWLY).toContain('.manifest');
}

async function keeperOf(cluster) {
  const { url } = await vi.waitUntil(async () => (await cluster.status()).nodes.find((node) => node.hasUpkeep), SLOWLY);
  return cluster.nodes.findIndex((node) => node.url === url);
}

async function takenOverFrom(cluster, { url }) {
  const others = async () => {
    const nodes = (await cluster.status()).nodes.filter((node) => node.url !== url);
    return [nodes.flatMap((node) => node.partitions).length, nodes.filter((node) => node.hasUpkeep).length];
  };
  await expect.poll(others, SLOWLY).toEqual([8, 1]);
}

/** The first expects nodes that have had nothing to warn of. */
const FAULTS = Object.entries({
  'nodes that are stopped one after another, as for an upgrade': async (cluster, load) => {
    for (const [i, node] of cluster.nodes.entries()) {
      expect(await node.end('SIGTERM')).toBe(0);
      expect(node.stderr).not.toMatch(/warning/);
      cluster.nodes[i] = await cluster.join({ cwd: node.cwd });
      await load.more(shortOrSoak(100, 1000));
    }
  },

  'a node that is killed, and whose disk is deleted': async (cluster, load) => {
    const i = await keeperOf(cluster);
    const node = cluster.nodes[i];
    await node.end('SIGKILL');
    rmSync(`${node.cwd}/.logidx`, { recursive: true });
    await takenOverFrom(cluster, node);
    await load.more();
    cluster.nodes[i] = await cluster.join({ cwd: node.cwd });
  },

  'a node that is paused past its lease, with events in hand, and then resumes': async (cluster, load) => {
    for (let round = 0; round < shortOrSoak(1, 2); round++) {
      const node = cluster.nodes[await keeperOf(cluster)];
      node.child.kill('SIGSTOP');
      await takenOverFrom(cluster, node);
      // Its successors commit what it had read.
      await sleep(shortOrSoak(1000, 3000));
      node.child.kill('SIGCONT');
      await load.more();
    }
  },

  'a crash of NATS, during which a search says that it may be short': async ({ nats, nodes }, load) => {
    await nats.kill();
    await expect
      .poll(async () => (await nodes[0].oneshot('* | stats count')).text, SLOWLY)
      .toMatch(/incomplete: The newest events may be missing. NATS at \S+ cannot be reached/);
    expect((await nodes[0].call('/services/collector/health')).status).toBe(503);
    await nats.start();
    await load.more();
    await nats.kill();
    await nats.start();
  },

  'a crash of MinIO, during which events are still taken': async (cluster, load) => {
    const { minio, nodes } = cluster;
    await expect.poll(async () => (await cluster.status()).events, SLOWLY).toBeGreaterThan(0);
    await minio.kill();
    try {
      await load.more();
      await expect
        .poll(async () => (await cluster.status()).problems.join(' '), SLOWLY)
        .toMatch(/cannot index: s3:.* cannot be reached.*Indexing is .* behind/);
      await expect
        .poll(async () => (await nodes[0].oneshot('user=u3 | stats count')).text, SLOWLY)
        .toMatch(/incomplete: The newest events may be missing. Indexing is .* behind. 1 more place/);
    } finally {
      await minio.start();
    }
  },
});

// Starting nodes is most of a short run's cost, so there one cluster meets all the faults.
test.each(
  shortOrSoak(
    [['each fault in turn', FAULTS]],
    FAULTS.map((fault) => [fault[0], [fault]]),
  ),
)('no event is lost or doubled by %s', (_, faults) => survives(faults), TIMEOUT);

test('with three replicas, none is by the loss of a NATS server for good', { timeout: TIMEOUT }, async () =>
  survives([['the loss of a server', ({ nats }) => nats.kill()]], await onThreeServers()),
);

// With NATS 2.9's own purge, this fails within a few rounds.
test('a crash of NATS while the queue is being trimmed loses no later message', { timeout: TIMEOUT }, async () => {
  const cluster = await startCluster(1);
  await cluster.nodes[0].end('SIGTERM');
  const partitions = [...Array(8).keys()];
  for (let round = 0; round < shortOrSoak(25, 300); round++) {
    const { nats, queue } = await connectAsKeeper(cluster);
    const last = partitions.map(() => 0);
    let isOn = true;
    const publishAndTrim = async (partition) => {
      while (isOn) {
        last[partition] = (await nats.js.publish(`logidx.queue.${partition}.main`, Buffer.alloc(600))).seq;
        await queue.trim(partition, last[partition]);
      }
    };
    void Promise.allSettled(partitions.map(publishAndTrim));
    await vi.waitUntil(() => last.every(Boolean), SLOWLY);
    await cluster.nats.kill();
    isOn = false;
    await nats.connection.close();
    await cluster.nats.start();
    const after = await connectAsKeeper(cluster);
    for (const partition of partitions)
      expect((await after.queue.after(partition, last[partition] - 1))?.position.sequence).toBe(last[partition]);
    await after.nats.connection.close();
  }
});

test('a search says that it may be short while the queue cannot be read, though the catalog can', async () => {
  const cluster = await startCluster(1);
  const { nats } = await connectAsKeeper(cluster);
  await nats.streams.delete('LOGIDX_QUEUE_3');
  await expect
    .poll(async () => (await cluster.nodes[0].oneshot('* | stats count')).text, SLOWLY)
    .toMatch(/incomplete: The newest events may be missing.*no stream LOGIDX_QUEUE_3/);
});
