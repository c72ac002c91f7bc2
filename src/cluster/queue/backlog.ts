/** How far indexing is behind the queue. */

import type { StreamState } from '@nats-io/jetstream';
import type { Cluster } from '../cluster.js';
import { BACKLOG_BYTES_PER_PARTITION, LAG_WARNING_MILLISECONDS } from '../limits.js';
import { type Position, positionKey, streamOf } from './queue.js';

export interface Lag {
  readonly messages: number;
  /** How long the oldest has waited, at most. */
  readonly milliseconds: number;
}

export interface Backlog {
  readonly partitions: readonly Lag[];
  readonly milliseconds: number;
  readonly isFull: boolean;
}

export async function backlogOf(cluster: Cluster): Promise<Backlog> {
  const { link, queue } = cluster;
  const states = new Map<string, StreamState>();
  await link.ask(async () => {
    for await (const { config, state } of link.streams.list('logidx.>')) states.set(config.name, state);
  });
  const partitions = await Promise.all(
    Array.from({ length: queue.partitions }, (_, partition) =>
      lagOf(cluster, partition, states.get(streamOf(partition))),
    ),
  );
  // A limit on each stream would miss the blobs, and NATS would refuse one that its disk could not hold at once.
  const bytes = [...states.values()].reduce((sum, state) => sum + state.bytes, 0);
  return {
    partitions,
    milliseconds: Math.max(...partitions.map(({ milliseconds }) => milliseconds)),
    isFull: bytes >= queue.partitions * BACKLOG_BYTES_PER_PARTITION,
  };
}

async function lagOf({ link, log, queue }: Cluster, partition: number, state: StreamState | undefined): Promise<Lag> {
  if (!state) throw link.failure(new Error(`it has no stream ${streamOf(partition)}`));
  // Trimming leaves the last message that was committed.
  const isFirstDone = log.indexes.some((index) => {
    const position = log.catalog(index).checkpoints.get(positionKey(partition)) as Position | undefined;
    return position !== undefined && position.sequence >= state.first_seq;
  });
  const messages = state.messages - Number(isFirstDone);
  if (messages <= 0) return { messages: 0, milliseconds: 0 };
  let since = Date.parse(state.first_ts);
  if (isFirstDone && since < Date.now() - LAG_WARNING_MILLISECONDS) {
    const next = await queue.after(partition, state.first_seq);
    since = next?.time.getTime() ?? Date.now();
  }
  return { messages, milliseconds: Math.max(Date.now() - since, 0) };
}
