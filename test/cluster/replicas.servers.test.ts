import { expect, onTestFinished, test } from 'vitest';
import { CLUSTER } from '../../src/cluster/catalog/commit-log.js';
import { ownStreams } from '../../src/cluster/nats/quota.js';
import { startNats } from '../support/nats.mjs';
import { clusteredConfigs, clustersOnMinio, connectAsKeeper, onThreeServers, SLOWLY } from './support.js';
import { timers } from './timers.js';

const startCluster = clustersOnMinio();

/** With one URL, and no `--replicas`. */
const plainArgs = ({ nats, prefix }) => ['--cluster', nats.url, '--remote', `s3://logs/${prefix}`, '--partitions', '1'];

const replicasOn = async ({ nats }) => [...new Set((await ownStreams(nats)).map(({ config }) => config.num_replicas))];

/** The cluster is then like one that was founded when one replica was the default. */
const forgetChoice = ({ log }) => log.write(() => ({ index: CLUSTER, checkpoints: [['oneReplicaChosen', null]] }));

test('a lone NATS needs --replicas 1 to found a cluster, and one that never chose it is warned', async () => {
  const cluster = await startCluster(0);
  const args = plainArgs(cluster);
  expect(await cluster.refusal(args)).toMatch(/single server.*power cut.*--replicas 1/s);
  expect(await cluster.minio.keys(cluster.prefix)).toEqual([]);
  await cluster.join({ args: [...args, '--replicas', '1'] });
  expect((await cluster.join({ args })).stderr).not.toMatch(/single server/);
  await forgetChoice(await connectAsKeeper(cluster));
  expect((await cluster.join({ args })).stderr).toMatch(/single server.*--replicas 1/);
});

test('three servers keep three replicas, though only one is named and it names no other', async () => {
  const cluster = await startCluster(0, await onThreeServers('', 'no_advertise: true'));
  await cluster.join({ args: plainArgs(cluster) });
  expect(await replicasOn(await connectAsKeeper(cluster))).toEqual([3]);
});

test('one replica stays if it was chosen, and otherwise becomes three, with every event', async () => {
  const cluster = await startCluster(0, await onThreeServers());
  const args = plainArgs(cluster);
  const first = await cluster.join({ args: [...args, '--replicas', '1'] });
  await first.post([{ event: 'kept' }]);
  await (await cluster.join({ args })).end('SIGTERM');
  const keeper = await connectAsKeeper(cluster);
  expect(await replicasOn(keeper)).toEqual([1]);

  await forgetChoice(keeper);
  const node = await cluster.join({ args });
  await expect.poll(() => replicasOn(keeper), SLOWLY).toEqual([3]);
  expect((await node.post([{ event: 'later' }])).status).toBe(200);
  await expect.poll(() => node.texts(), SLOWLY).toEqual(['kept', 'later']);
});

test('two servers need --replicas too', async () => {
  const [natsConfig, otherConfig] = await clusteredConfigs(2);
  const other = await startNats(otherConfig);
  onTestFinished(() => other.stop());
  const cluster = await startCluster(0, { natsConfig });
  const refusal = () => cluster.refusal(plainArgs(cluster), timers({ join: 0 }));
  await expect.poll(refusal, SLOWLY).toMatch(/peers.*as many servers as --replicas \(3 by default\)/s);
});
