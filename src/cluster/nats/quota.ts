/** Finds how much the cluster's streams may hold, from the storage limits of NATS's servers and of the account. */

import { JetStreamApiError, type StreamInfo } from '@nats-io/jetstream';
import { PermissionViolationError } from '@nats-io/transport-node';
import { LogidxError } from '../../base/errors.js';
import { formatBytes } from '../../base/text.js';
import { CLUSTER, type CommitLog } from '../catalog/commit-log.js';
import type { Cluster } from '../cluster.js';
import { BACKLOG_BYTES_PER_PARTITION } from '../limits.js';
import { LEASE_STREAM } from '../membership/lease.js';
import { type Connection, RAISE_QUOTA, unless } from './connection.js';

const QUOTA = 'quota';
/** Batches may fill this share of the quota. The rest is for the commits that empty the queue, and for shared files. */
const QUEUE_SHARE = 0.75;
const SHRINK_FACTOR = 0.9;
const MIN_QUOTA_BYTES = 256 * 1024;
/** JetStream's codes for insufficient storage, and for an account's limits. */
const RESERVATION_REFUSED = [10047, 10002];

/** Every figure is in bytes, for one replica. */
export interface Usage {
  readonly bytes: number;
  readonly quota: number;
  /** The usage at which batches are refused. */
  readonly limit: number;
  readonly accountFreeBytes: number;
}

/** The quota in the commit log. Undefined until a node has measured it. */
export function recordedQuota(log: CommitLog): number | undefined {
  return log.value<{ bytes: number }>(QUOTA)?.bytes;
}

export async function usageOf({ nats, log, queue }: Cluster): Promise<Usage> {
  const [streams, account] = await Promise.all([ownStreams(nats), nats.ask(() => nats.manager.getAccountInfo())]);
  const bytes = streams.reduce((sum, { state }) => sum + state.bytes, 0);
  const replicas = Math.max(...streams.map(({ config }) => config.num_replicas), 1);
  const { storage, limits } = account.tiers?.[`R${replicas}` as 'R1' | 'R3'] ?? account;
  // The account's other streams count against its limit too.
  const accountFreeBytes = limits.max_storage > 0 ? (limits.max_storage - storage) / replicas : Infinity;
  const quota = Math.max(Math.min(recordedQuota(log) ?? maxBytesNeeded(queue.partitions), bytes + accountFreeBytes), 0);
  return { bytes, quota, limit: Math.floor(quota * QUEUE_SHARE), accountFreeBytes };
}

/** Throws unless a shared file of this size fits. Such files may use half of the space that is kept for commits. */
export async function mustHaveSpaceFor(cluster: Cluster, fileBytes: number): Promise<void> {
  const { bytes, limit, quota } = await usageOf(cluster);
  if (bytes + fileBytes <= (limit + quota) / 2) return;
  throw new LogidxError('CLUSTER_FAILED', {
    message: `NATS at ${cluster.nats.address} has no room for ${formatBytes(fileBytes)} more.`,
    remedy: RAISE_QUOTA,
  });
}

export function ownStreams(nats: Connection): Promise<StreamInfo[]> {
  return nats.ask(async () => {
    const streams: StreamInfo[] = [];
    for await (const info of nats.streams.list('logidx.>')) streams.push(info);
    return streams;
  });
}

/** Measures the quota and commits it. Hold the `quota` lease, because NATS can miscount concurrent reservations. */
export async function measureQuota({ nats, log, queue }: Cluster): Promise<void> {
  const maxBytes = maxBytesNeeded(queue.partitions);
  // If nothing can be reserved, assume the maximum. A refused write is then the only sign that NATS is full.
  const bytes = (await largestReservation(nats, maxBytes)) ?? maxBytes;
  await log.write(() =>
    recordedQuota(log) === bytes ? undefined : { index: CLUSTER, checkpoints: [[QUOTA, { bytes }]] },
  );
}

/**
 * NATS reveals a server's limit only to its system account. But it rejects a `max_bytes` that the server or account
 * cannot hold, so this tries ever smaller values on a nearly empty stream, and then undoes the one that worked.
 */
function largestReservation(nats: Connection, maxBytes: number): Promise<number | undefined> {
  const reserve = (max_bytes: number): Promise<unknown> => nats.streams.update(LEASE_STREAM, { max_bytes });
  return nats.ask(async () => {
    for (let bytes = maxBytes; bytes >= MIN_QUOTA_BYTES; bytes = Math.floor(bytes * SHRINK_FACTOR)) {
      try {
        if (!(await unless(RESERVATION_REFUSED, reserve(bytes)))) continue;
      } catch (error) {
        if (isForbidden(error)) break;
        throw error;
      }
      await reserve(-1);
      return bytes;
    }
    return undefined;
  });
}

/** Whether the error is a permanent refusal, and not a temporary failure such as one during an election. */
function isForbidden(error: unknown): boolean {
  if (error instanceof JetStreamApiError) return error.status !== 503;
  return (error as Error).cause instanceof PermissionViolationError;
}

function maxBytesNeeded(partitions: number): number {
  return Math.ceil((partitions * BACKLOG_BYTES_PER_PARTITION) / QUEUE_SHARE);
}
