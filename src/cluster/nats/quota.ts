/** How much the cluster's streams may hold, by the limits of NATS's servers and of the account. */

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
/** Each try asks for this share of the one before. */
const STEP = 0.9;
const MIN_QUOTA_BYTES = 256 * 1024;
/** JetStream's codes for insufficient storage, and for an account's limits. */
const NO_ROOM_TO_RESERVE = [10047, 10002];

/** All are bytes on one replica. */
export interface Usage {
  readonly bytes: number;
  readonly quota: number;
  /** Past this, batches are refused. */
  readonly limit: number;
  /** What is left of the account's limit. */
  readonly accountRoom: number;
}

/** Undefined until a node has measured it. */
export function recordedQuota(log: CommitLog): number | undefined {
  return log.value<{ bytes: number }>(QUOTA)?.bytes;
}

export async function usageOf({ link, log, queue }: Cluster): Promise<Usage> {
  const [streams, account] = await Promise.all([ownStreams(link), link.ask(() => link.manager.getAccountInfo())]);
  const bytes = streams.reduce((sum, { state }) => sum + state.bytes, 0);
  const replicas = Math.max(...streams.map(({ config }) => config.num_replicas), 1);
  const { storage, limits } = account.tiers?.[`R${replicas}` as 'R1' | 'R3'] ?? account;
  // The account's other streams take from its limit too.
  const accountRoom = limits.max_storage > 0 ? (limits.max_storage - storage) / replicas : Infinity;
  const quota = Math.max(Math.min(recordedQuota(log) ?? mostNeeded(queue.partitions), bytes + accountRoom), 0);
  return { bytes, quota, limit: Math.floor(quota * QUEUE_SHARE), accountRoom };
}

/** For a shared file. It may take half of the room that is kept for commits. */
export async function mustHaveRoomFor(cluster: Cluster, fileBytes: number): Promise<void> {
  const { bytes, limit, quota } = await usageOf(cluster);
  if (bytes + fileBytes <= (limit + quota) / 2) return;
  throw new LogidxError('CLUSTER_FAILED', {
    message: `NATS at ${cluster.link.address} has no room for ${formatBytes(fileBytes)} more.`,
    remedy: RAISE_QUOTA,
  });
}

export function ownStreams(link: Connection): Promise<StreamInfo[]> {
  return link.ask(async () => {
    const streams: StreamInfo[] = [];
    for await (const info of link.streams.list('logidx.>')) streams.push(info);
    return streams;
  });
}

/** The caller must hold the lease for it, since NATS can miscount reservations that change at the same moment. */
export async function measureQuota({ link, log, queue }: Cluster): Promise<void> {
  const most = mostNeeded(queue.partitions);
  // With no answer, as when other streams have reserved everything, NATS's refusal of a write is the only sign.
  const bytes = (await largestReservation(link, most)) ?? most;
  await log.write(() =>
    recordedQuota(log) === bytes ? undefined : { index: CLUSTER, checkpoints: [[QUOTA, { bytes }]] },
  );
}

/**
 * NATS tells a server's limit only to its system account. But it refuses a `max_bytes` that the server or the account
 * could not hold, so this tries ever smaller ones on a stream that is nearly empty, and then takes the last one back.
 */
function largestReservation(link: Connection, most: number): Promise<number | undefined> {
  const reserve = (max_bytes: number): Promise<unknown> => link.streams.update(LEASE_STREAM, { max_bytes });
  return link.ask(async () => {
    for (let bytes = most; bytes >= MIN_QUOTA_BYTES; bytes = Math.floor(bytes * STEP)) {
      try {
        if (!(await unless(NO_ROOM_TO_RESERVE, reserve(bytes)))) continue;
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

/** Other failures, such as those of an election, pass. */
function isForbidden(error: unknown): boolean {
  if (error instanceof JetStreamApiError) return error.status !== 503;
  return (error as Error).cause instanceof PermissionViolationError;
}

function mostNeeded(partitions: number): number {
  return Math.ceil((partitions * BACKLOG_BYTES_PER_PARTITION) / QUEUE_SHARE);
}
