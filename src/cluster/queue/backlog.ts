/** How far indexing is behind the queue. */

import type { StreamState } from '@nats-io/jetstream';
import type { CommitLog } from '../catalog/commit-log.js';
import type { Cluster } from '../cluster.js';
import { LAG_WARNING_MILLISECONDS } from '../limits.js';
import { ownStreams } from '../nats/quota.js';
import { type Position, positionKey, streamOf } from './queue.js';

export interface Lag {
  /** The sequence number of the partition's newest message. */
  readonly last: number;
  /** Every message up to this one has been committed. */
  readonly indexed: number;
  /** How many wait in NATS. Others may wait in S3. */
  readonly messages: number;
  /** How long the oldest has waited, at most. */
  readonly milliseconds: number;
  /** Of the whole stream. */
  readonly bytes: number;
}

export interface Backlog {
  readonly partitions: readonly Lag[];
  readonly milliseconds: number;
}

export async function backlogOf(cluster: Cluster): Promise<Backlog> {
  const { link, log, queue } = cluster;
  const states = new Map((await ownStreams(link)).map(({ config, state }) => [config.name, state]));
  // In this order, the catalogs have the commits that the streams were trimmed for.
  await log.catchUp();
  const partitions = await Promise.all(
    Array.from({ length: queue.partitions }, (_, partition) =>
      lagOf(cluster, partition, states.get(streamOf(partition))),
    ),
  );
  return { partitions, milliseconds: Math.max(...partitions.map(({ milliseconds }) => milliseconds)) };
}

/** The last message of the partition that each index has committed. */
export function positionsIn(log: CommitLog, partition: number): Position[] {
  return log.indexes.flatMap((index) => (log.catalog(index).checkpoints.get(positionKey(partition)) as Position) ?? []);
}

async function lagOf({ link, log, queue }: Cluster, partition: number, state: StreamState | undefined): Promise<Lag> {
  if (!state) throw link.failure(new Error(`it has no stream ${streamOf(partition)}`));
  const { first_seq: first, last_seq: last, bytes } = state;
  let since = Date.parse(state.first_ts);
  // The time rules out a position in an earlier stream of this name. It is allowed a millisecond for rounding.
  const reached = positionsIn(log, partition).filter(
    ({ sequence, nanos }) => state.messages > 0 && sequence >= first && nanos / 1e6 + 1 >= since,
  );
  // Trimming leaves the last message that was committed. Indexes commit apart, so only its own position proves that.
  const isFirstDone = reached.some(({ sequence }) => sequence === first);
  const indexed = reached.length === 0 ? 0 : first - Number(!isFirstDone);
  const messages = state.messages - Number(isFirstDone);
  if (messages <= 0) return { last, indexed, messages: 0, milliseconds: 0, bytes };
  if (reached.length > 0 && since < Date.now() - LAG_WARNING_MILLISECONDS) {
    const next = await queue.after(partition, first);
    since = next ? Math.floor(next.position.nanos / 1e6) : Date.now();
  }
  return { last, indexed, messages, milliseconds: Math.max(Date.now() - since, 0), bytes };
}
