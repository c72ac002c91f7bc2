/** Makes a server a node of a cluster: the backend whose queue is NATS and whose buckets are in S3. */

import { randomBytes } from 'node:crypto';
import { availableParallelism, hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import manifest from '../../package.json' with { type: 'json' };
import { pause, repeat } from '../base/async/pacing.js';
import { formatDuration } from '../base/text.js';
import { remoteUrl } from '../config/s3-url.js';
import type { Summary } from '../search/api.js';
import type { Purpose } from '../search/transports/worker.js';
import type { BackendContext, ServerBackend } from '../server/backend.js';
import { errorBodyOf, errorText } from '../server/http-error.js';
import { serverBuildPool } from '../server/intake/store-sink.js';
import type { SearchHooks } from '../server/searching/search-pool.js';
import type { BuildPool } from '../store/write/build-pool.js';
import { ClusterKeeper } from './alert-keeper.js';
import { Relay } from './any-node/relay.js';
import { type Secrets, sharedSecrets } from './any-node/secret.js';
import { SignedAckIds } from './any-node/signed-ack-ids.js';
import { bootstrapOrJoin } from './catalog/bootstrap.js';
import { mustNotBeBehindS3 } from './catalog/progress.js';
import { defaultReplicas, recordOneReplica } from './catalog/replicas.js';
import { type Cluster, connectToCluster } from './cluster.js';
import { HEARTBEAT_MILLISECONDS, JOIN_MILLISECONDS } from './limits.js';
import { keepMaintaining } from './maintenance/keep-maintaining.js';
import { Heartbeat } from './membership/heartbeat.js';
import { Lease } from './membership/lease.js';
import { MaybeElecting } from './nats/connection.js';
import { Admission } from './queue/admission.js';
import { backlogOf } from './queue/backlog.js';
import { tidyQueue } from './queue/free-space.js';
import { keepIndexing } from './queue/indexer.js';
import { Publisher } from './queue/publisher.js';
import { ReadBarrier } from './queue/read-barrier.js';
import { markAsNode, mustHaveNoOwnBuckets, type NodeFile } from './replica/node-file.js';
import { Replica } from './replica/replica.js';
import type { ClusterView } from './search/task.js';
import { TaskServer } from './search/task-server.js';

/** There are more processes than cores, because a task spends much of its time waiting for S3. */
const TASK_PROCESSES_PER_CORE = 2;
const MAX_TASK_PROCESSES = 16;
const STALE = 'The newest events may be missing.';

export interface NodeOptions {
  /** NATS's URLs. */
  readonly cluster: string;
  readonly remote: string;
  readonly replicas?: number;
  readonly partitions?: number;
}

export function joinCluster(context: BackendContext, options: NodeOptions): Promise<ServerBackend> {
  return throughElections(() => join(context, options));
}

/** Tries again for a while, because a stream answers nothing while it elects a leader, as it does on gaining replicas. */
async function throughElections<T>(attempt: () => Promise<T>): Promise<T> {
  for (const deadline = performance.now() + JOIN_MILLISECONDS; ; await sleep(HEARTBEAT_MILLISECONDS)) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof MaybeElecting) || performance.now() > deadline) throw error;
    }
  }
}

async function join(context: BackendContext, options: NodeOptions): Promise<ServerBackend> {
  const { store, log: warn } = context;
  let replicas = 0;
  const remote = remoteUrl(options.remote);
  mustHaveNoOwnBuckets(store);
  const cluster = await connectToCluster(options.cluster, async ({ nats, blobs, log }) => {
    replicas = options.replicas ?? (await defaultReplicas(nats, log, warn));
    await blobs.ensure(replicas);
    await log.ensure(replicas);
    return bootstrapOrJoin(log, remote, options.partitions);
  });
  try {
    await mustNotBeBehindS3(cluster);
    if (options.replicas === 1) await recordOneReplica(cluster.log);
    await cluster.queue.ensure(replicas);
    await Lease.ensure(cluster.nats, replicas);
    const secrets = await sharedSecrets(cluster.log, warn);
    const runId = randomBytes(8).toString('hex');
    const file = await markAsNode(store, cluster.bootstrap.id, cluster.nats.address);
    const replica = new Replica(cluster, store, file, warn);
    await replica.update();
    return new ClusterNode({ context, cluster, url: options.cluster, runId, file, replica, secrets });
  } catch (error) {
    await cluster.nats.connection.close();
    throw error;
  }
}

interface Parts {
  readonly context: BackendContext;
  readonly cluster: Cluster;
  readonly url: string;
  readonly runId: string;
  readonly file: NodeFile;
  readonly replica: Replica;
  readonly secrets: Secrets;
}

class ClusterNode implements ServerBackend, SearchHooks<ClusterView> {
  readonly script = 'cluster-head-worker.cjs';
  readonly searchHooks: SearchHooks<ClusterView> = this;
  readonly sink: Publisher;
  readonly alertKeeper: ClusterKeeper;
  readonly sessionSecret: Buffer;
  readonly ackIds: SignedAckIds;
  readonly peers: Relay;
  private readonly heartbeat: Heartbeat;
  private readonly admission: Admission;
  private readonly barrier: ReadBarrier;
  private readonly tasks: TaskServer;
  private readonly pool: BuildPool;
  private readonly closing = new AbortController();
  private readonly loops: Promise<void>[] = [];
  private lagMilliseconds = 0;

  constructor(private readonly parts: Parts) {
    const { context, cluster, runId, file, replica } = parts;
    const { store, metrics } = context;
    const threads = Math.min(availableParallelism() * TASK_PROCESSES_PER_CORE, MAX_TASK_PROCESSES);
    const self = { runId, name: file.name, host: hostname(), version: manifest.version, threads, partitions: [] };
    this.tasks = new TaskServer(cluster.nats, self, store.path, (commit) => replica.reach(commit));
    this.heartbeat = new Heartbeat(cluster.nats, cluster.queue.partitions, self);
    this.admission = new Admission(cluster, this.heartbeat);
    this.sink = new Publisher(cluster, this.admission, runId);
    this.alertKeeper = new ClusterKeeper(cluster, store, runId);
    this.sessionSecret = parts.secrets.sessions;
    this.ackIds = new SignedAckIds(cluster.log, parts.secrets.acks);
    this.peers = new Relay(cluster.nats, this.heartbeat.membership, runId);
    this.barrier = new ReadBarrier(cluster);
    this.pool = serverBuildPool(store);
    metrics.gauge('cluster_nodes', 'Nodes that this one hears.', () => this.heartbeat.membership.members.length);
    metrics.gauge('cluster_partitions', 'Partitions that it indexes.', () => this.heartbeat.self.partitions.length);
    metrics.gauge(
      'cluster_lag_seconds',
      'How long the oldest queued event has waited.',
      () => this.lagMilliseconds / 1000,
    );
    metrics.gauge('cluster_queue_bytes', 'What the cluster holds in NATS.', () => this.admission.usage.bytes);
    metrics.gauge('cluster_queue_limit_bytes', 'Past this, events are refused.', () => this.admission.usage.limit);
    metrics.gauge('cluster_queue_full', '1 if events are refused for want of room.', () =>
      Number(this.admission.isFull),
    );
  }

  async start(ownUrl: string): Promise<void> {
    const { heartbeat, pool, admission } = this;
    const { context, cluster, url, runId, replica } = this.parts;
    const { store, metrics, stopping, log: warn } = context;
    const { signal } = this.closing;
    const report = (error: unknown): void => warn(errorText(error));
    // The next heartbeat tries again. Failing here would store a new main token that the user never saw.
    await replica.shareFiles().catch(report);
    await throughElections(() => this.learnQuota()).catch(report);
    heartbeat.update({ url: ownUrl });
    stopping.addEventListener('abort', () => heartbeat.update({ state: 'leaving' }));
    const indexing = { cluster, store, pool, warn, onRepeat: () => metrics.duplicateBatches.inc() };
    const lease = new Lease(cluster.nats, 'upkeep', runId);
    this.loops.push(
      // Separate loops, so that one keeps running while the other fails.
      repeat(
        HEARTBEAT_MILLISECONDS,
        signal,
        () => replica.update().then(() => heartbeat.update({ deletion: replica.deletion })),
        report,
      ),
      repeat(HEARTBEAT_MILLISECONDS, signal, () => this.watchQueue(), report),
      keepIndexing(indexing, heartbeat, admission, signal),
      keepMaintaining(lease, heartbeat, { url, storePath: store.path, runId }, warn, stopping),
    );
  }

  async beforeSearch(purpose: Purpose): Promise<ClusterView> {
    const { url, cluster, replica } = this.parts;
    let lag: number | undefined;
    try {
      if (!cluster.nats.isUp) throw cluster.nats.failure(undefined);
      // A follower need not wait for indexing, since it gets each event whenever that is done.
      if (purpose === 'search') lag = await this.barrier.pass();
      await replica.update();
    } catch (error) {
      return { url, nodes: [], commit: 0, staleness: `${STALE} ${errorBodyOf(error).message}` };
    }
    const { membership, self } = this.heartbeat;
    const peers = membership.members.filter(({ state, version }) => !state && version === self.version);
    return {
      url,
      // A follower scans on this node alone: its rounds are small, and any list of nodes would go stale.
      nodes: purpose === 'follow' ? [] : peers,
      // Read after the update, which may itself have committed a lookup.
      commit: cluster.log.commit,
      staleness: lag === undefined ? undefined : `${STALE} Indexing is ${formatDuration(lag)} behind.`,
    };
  }

  async afterSearch({ incompleteness }: Summary, { staleness }: ClusterView): Promise<string[]> {
    const unshared = 'A changed lookup has not reached the other nodes yet.';
    const warnings = await this.parts.replica
      .shareFiles()
      .catch((error) => [`${unshared} ${errorBodyOf(error).message}`]);
    // A search that reads no bucket is complete, but its lookups and settings may be stale too.
    return staleness && !incompleteness ? [staleness, ...warnings] : warnings;
  }

  async close(): Promise<void> {
    const { connection } = this.parts.cluster.nats;
    this.closing.abort();
    await Promise.all(this.loops);
    this.heartbeat.leave();
    this.peers.close();
    await Promise.all([this.tasks.close(), this.pool.stop()]);
    await connection.close();
  }

  /** Waits until the queue's quota is known, since events are refused until then. Another node may be measuring it. */
  private async learnQuota(): Promise<void> {
    const { admission } = this;
    const { cluster, context } = this.parts;
    for (; !context.stopping.aborted; await pause(HEARTBEAT_MILLISECONDS / 10, context.stopping)) {
      await cluster.log.catchUp();
      await admission.check(false);
      if (admission.isMeasured || admission.isExhausted) return;
    }
  }

  private async watchQueue(): Promise<void> {
    const { admission, heartbeat } = this;
    const { cluster } = this.parts;
    const backlog = await backlogOf(cluster);
    this.lagMilliseconds = backlog.milliseconds;
    await admission.check(backlog.partitions.every(({ messages }) => messages === 0));
    heartbeat.update({ isFull: admission.isFull });
    if (!admission.isExhausted) await tidyQueue(cluster, heartbeat.self.partitions, backlog, admission.isTight);
  }
}
