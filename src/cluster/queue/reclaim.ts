/** Frees room in NATS, and loses no event by it. */

import { DEFAULT_INDEX } from '../../store/store-folder.js';
import type { Cluster } from '../cluster.js';
import { REQUEST_MILLISECONDS } from '../limits.js';
import { type Backlog, positionsIn } from './backlog.js';
import { encodeBatches, type StoredMessage } from './queue.js';

/** How much of each partition, and how many blobs, are moved at a time. Commits need little room. */
const SPILL_BYTES = 2 * 1024 * 1024;
const SPILL_MESSAGES = 2000;
const SPILL_BLOBS = 8;
/** A stream with no more than this is not worth a commit to shrink. */
const SMALL_STREAM_BYTES = 1024;

/** Moves the oldest batches to S3, for a NATS that refuses commits. No shift of this node may be running. */
export async function spillQueue(cluster: Cluster, partitions: readonly number[]): Promise<void> {
  await cluster.log.catchUp();
  for (const partition of partitions) await spillPartition(cluster, partition);
  await spillBlobs(cluster, Number.POSITIVE_INFINITY);
}

/** Looks after those of this node's partitions in which nothing waits. `isTight` says that NATS is short of room. */
export async function tidyQueue(
  cluster: Cluster,
  partitions: readonly number[],
  backlog: Backlog,
  isTight: boolean,
): Promise<void> {
  const { log, queue } = cluster;
  for (const partition of partitions) {
    const { messages, indexed, last, bytes } = backlog.partitions[partition];
    // A message with no events leads the shift across a gap at the stream's end, and replaces the one that trimming left.
    if (messages > 0 || !(indexed < last || (isTight && bytes > SMALL_STREAM_BYTES))) continue;
    const parcel = await queue.pack(await encodeBatches([]), { sender: 'none', number: 0 });
    await queue.publish(partition, log.indexes[0] ?? DEFAULT_INDEX, parcel);
  }
  // These are nearly always what failed publishers left, but a stalled one could still name its blob.
  if (isTight && partitions.includes(0) && backlog.partitions.every(({ messages }) => messages === 0))
    await spillBlobs(cluster, Date.now() - REQUEST_MILLISECONDS);
}

async function spillPartition({ log, queue, spill }: Cluster, partition: number): Promise<void> {
  // A committed message at the stream's start would tell searches that all before it are committed, so none may stay.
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
    await blobs.remove(name, (piece, data) => spill.putPiece(piece, data));
}
