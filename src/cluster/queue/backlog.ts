/** Measures how far indexing is behind the queue, in each partition. */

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
  /** How many messages are waiting in NATS. More may have been spilled to S3. */
  readonly messages: number;
  /** An upper bound on how long the oldest message has waited. */
  readonly milliseconds: number;
  /** The size of the partition's stream, including messages that have been committed. */
  readonly bytes: number;
}

export interface Backlog {
  readonly partitions: readonly Lag[];
  readonly milliseconds: number;
}

export async function backlogOf(cluster: Cluster): Promise<Backlog> {
  const { nats, log, queue } = cluster;
  const states = new Map((await ownStreams(nats)).map(({ config, state }) => [config.name, state]));
  // Catch up after reading the streams, so that the catalogs include every commit that a stream was trimmed for.
  await log.catchUp();
  const lagIn = (partition: number): Promise<Lag> => lagOf(cluster, partition, states.get(streamOf(partition)));
  const partitions = await Promise.all(Array.from({ length: queue.partitions }, (_, partition) => lagIn(partition)));
  return { partitions, milliseconds: Math.max(...partitions.map(({ milliseconds }) => milliseconds)) };
}

/** The last message of the partition that each index has committed. */
export function positionsIn(log: CommitLog, partition: number): Position[] {
  return log.indexes.flatMap((index) => (log.catalog(index).checkpoints.get(positionKey(partition)) as Position) ?? []);
}

async function lagOf({ nats, log, queue }: Cluster, partition: number, state: StreamState | undefined): Promise<Lag> {
  if (!state) throw nats.failure(new Error(`it has no stream ${streamOf(partition)}`));
  const { first_seq: first, last_seq: last, bytes } = state;
  let since = Date.parse(state.first_ts);
  // The time rules out a position in an earlier stream of the same name. A millisecond is allowed for rounding.
  const reached = positionsIn(log, partition).filter(
    ({ sequence, nanos }) => state.messages > 0 && sequence >= first && nanos / 1e6 + 1 >= since,
  );
  // Trimming keeps the last committed message, so the first may be done. It is if some index's position equals it.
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
