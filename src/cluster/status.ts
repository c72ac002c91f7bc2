/** Gathers a cluster's status: its nodes, partitions, size and problems. */

import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../base/text.js';
import { bucketCountOf, sumOf } from '../store/catalog/entry.js';
import { existingCluster } from './cluster.js';
import { LAG_WARNING_MILLISECONDS } from './limits.js';
import { type Member, Membership, ROLL_CALL_MILLISECONDS } from './membership/membership.js';
import { type Usage, usageOf } from './nats/quota.js';
import { type Backlog, backlogOf } from './queue/backlog.js';

export interface ClusterStatus {
  readonly nats: string;
  readonly remote: string;
  readonly buckets: number;
  readonly events: number;
  readonly rawBytes: number;
  /** What the cluster holds in NATS, and how much it may hold before events are refused. */
  readonly queueBytes: number;
  readonly queueLimitBytes: number;
  readonly nodes: readonly NodeStatus[];
  readonly partitions: readonly PartitionStatus[];
  /** A sentence for each thing that is wrong. */
  readonly problems: readonly string[];
}

export interface NodeStatus {
  readonly name: string;
  readonly host: string;
  readonly url?: string;
  readonly version: string;
  readonly partitions: readonly number[];
  readonly hasUpkeep: boolean;
}

export interface PartitionStatus {
  readonly partition: number;
  /** Absent while no node indexes it. */
  readonly node?: string;
  readonly waitingMessages: number;
  readonly lagSeconds: number;
}

export async function clusterStatus(url: string): Promise<ClusterStatus> {
  const cluster = await existingCluster(url);
  const { nats, log, bootstrap } = cluster;
  try {
    const membership = new Membership(nats);
    membership.rollCall();
    await sleep(ROLL_CALL_MILLISECONDS);
    const backlog = await backlogOf(cluster);
    const usage = await usageOf(cluster);
    const { members } = membership;
    const entries = log.indexes.flatMap((index) => log.catalog(index).entries);
    return {
      nats: nats.address,
      remote: bootstrap.remote,
      buckets: sumOf(entries, bucketCountOf),
      events: sumOf(entries, ({ events }) => events),
      rawBytes: sumOf(entries, ({ rawBytes }) => rawBytes),
      queueBytes: usage.bytes,
      queueLimitBytes: usage.limit,
      nodes: members.map(({ name, host, url, version, partitions, hasUpkeep = false }) => ({
        name,
        host,
        url,
        version,
        partitions,
        hasUpkeep,
      })),
      partitions: backlog.partitions.map(({ messages, milliseconds, indexed, last }, partition) => ({
        partition,
        node: members.find((member) => member.partitions.includes(partition))?.name,
        // If NATS holds no message, some may still wait in S3.
        waitingMessages: messages || Number(indexed < last),
        lagSeconds: milliseconds / 1000,
      })),
      problems: problemsIn(members, backlog, usage),
    };
  } finally {
    await nats.connection.close();
  }
}

function problemsIn(members: readonly Member[], { milliseconds }: Backlog, { bytes, limit }: Usage): string[] {
  const isFull = bytes >= limit || members.some(({ isFull }) => isFull);
  return [
    members.length === 0 && 'No node is running.',
    ...members.map(({ name, trouble }) => trouble && `Node ${name} cannot index: ${trouble}`),
    milliseconds > LAG_WARNING_MILLISECONDS && `Indexing is ${formatDuration(milliseconds)} behind.`,
    isFull && 'The queue is full, so events are refused.',
  ].filter((problem) => typeof problem === 'string');
}
