/** Frees space in NATS without losing events: by spilling queued batches to S3, and by trimming idle partitions. */

import { DEFAULT_INDEX } from '../../store/store-folder.js';
import type { Cluster } from '../cluster.js';
import { REQUEST_MILLISECONDS } from '../limits.js';
import { type Backlog, positionsIn } from './backlog.js';
import { encodeBatches, type StoredMessage } from './queue.js';

/** How much of each partition, and how many blobs, are spilled at a time. Commits need only a little space. */
const SPILL_BYTES = 2 * 1024 * 1024;
const SPILL_MESSAGES = 2000;
const SPILL_BLOBS = 8;
/** Shrinking a stream that is this small is not worth a commit. */
const SMALL_STREAM_BYTES = 1024;

/** Moves the oldest batches to S3 when NATS is too full for commits. This node's consumer must not be running. */
export async function spillQueue(cluster: Cluster, partitions: readonly number[]): Promise<void> {
  await cluster.log.catchUp();
  for (const partition of partitions) await spillPartition(cluster, partition);
  await spillBlobs(cluster, Number.POSITIVE_INFINITY);
}

/** Tidies those of this node's partitions that are idle. `isTight` means that NATS is short of space. */
export async function tidyQueue(
  cluster: Cluster,
  partitions: readonly number[],
  backlog: Backlog,
  isTight: boolean,
): Promise<void> {
  for (const partition of partitions) {
    const { messages, indexed, last, bytes } = backlog.partitions[partition];
    if (messages > 0 || !(indexed < last || (isTight && bytes > SMALL_STREAM_BYTES))) continue;
    await publishEmpty(cluster, partition);
  }
  // These blobs are almost surely orphans. They are spilled, not removed, in case a stalled publisher names one.
  if (isTight && partitions.includes(0) && backlog.partitions.every(({ messages }) => messages === 0))
    await spillBlobs(cluster, Date.now() - REQUEST_MILLISECONDS);
}

/** An empty message takes the consumer past a gap at the stream's end, and lets the last real one be trimmed. */
export async function publishEmpty({ log, queue }: Cluster, partition: number): Promise<void> {
  const payload = await queue.pack(await encodeBatches([]), { sender: 'none', number: 0 });
  await queue.publish(partition, log.indexes[0] ?? DEFAULT_INDEX, payload);
}

async function spillPartition({ log, queue, spill }: Cluster, partition: number): Promise<void> {
  // Spill every committed message. One left at the start would tell searches that all before it are committed.
  const committed = Math.max(...positionsIn(log, partition).map(({ sequence }) => sequence), 0);
  const messages: StoredMessage[] = [];
  let [last, bytes] = [0, 0];
  while (last < committed || (bytes < SPILL_BYTES && messages.length < SPILL_MESSAGES)) {
    const message = await queue.after(partition, last);
    if (!message) break;
    messages.push(message);
    last = message.position.sequence;
    bytes += message.data.length;
  }
  if (messages.length === 0) return;
  await spill.putMessages(partition, messages);
  await queue.trimThrough(partition, last);
}

async function spillBlobs({ blobs, spill }: Cluster, madeBefore: number): Promise<void> {
  const batches = (await blobs.list()).filter(({ kind, madeAt }) => kind === 'batch' && madeAt < madeBefore);
  for (const { name } of batches.slice(0, SPILL_BLOBS))
    await blobs.remove(name, (chunk, data) => spill.putChunk(chunk, data));
}
