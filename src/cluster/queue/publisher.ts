/**
 * Publishes a node's batches to the queue, by group commit.
 *
 * Invariant: for one index, a partition gets this node's messages in the order of their numbers, because only one is in
 * flight at a time. So a message that may have been lost can be published again, and the consumer drops a duplicate.
 */

import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ByteWriter, LINE_FEED } from '../../base/bytes.js';
import { HttpError } from '../../server/http-error.js';
import { type Batch, EVENT_ROW, EVENT_ROW_WIDTH, eventCount } from '../../server/intake/batch.js';
import type { Sink } from '../../server/intake/intake.js';
import type { Cluster } from '../cluster.js';
import { PUBLISH_MILLISECONDS } from '../limits.js';
import { blobNamedIn, type Payload } from '../nats/blobs.js';
import { NatsFull } from '../nats/connection.js';
import type { Admission } from './admission.js';
import { encodeBatches } from './queue.js';

/** The size of a group in memory. For most logs, this much compresses to fit in one message. */
const GROUP_BYTES = 4 * 1024 * 1024;
const RETRY_MILLISECONDS = 250;

interface Waiter {
  readonly batch: Batch;
  resolve(isNew: true): void;
  reject(error: unknown): void;
}

export class Publisher implements Sink {
  /** The waiting batches for each pair of partition and index. A lane is removed once it is empty. */
  private readonly lanes = new Map<string, Waiter[]>();
  private readonly working = new Set<Promise<void>>();
  private nextNumber = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly admission: Admission,
    private readonly runId: string,
  ) {}

  get failure(): unknown {
    const { nats } = this.cluster;
    if (!nats.isUp) return nats.failure(undefined);
    return this.admission.isFull ? this.admission.fullError : undefined;
  }

  /** Always resolves to true, because only the consumer can detect a forwarder's duplicate batch. */
  push(batch: Batch): Promise<boolean> {
    if (this.admission.isFull) return Promise.reject(this.admission.fullError);
    const partition = this.partitionOf(batch);
    const key = `${partition}.${batch.index}`;
    return new Promise((resolve, reject) => {
      const lane = this.lanes.get(key) ?? [];
      lane.push({ batch, resolve, reject });
      if (this.lanes.has(key)) return;
      this.lanes.set(key, lane);
      const work = this.drain(key, partition, lane).then(() => void this.working.delete(work));
      this.working.add(work);
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.working);
  }

  /** One forwarder's batches share a partition to detect duplicates, and one source's do to number its lines. */
  private partitionOf({ receipt, index, streams: [{ host, source }] }: Batch): number {
    const key = receipt?.sender ?? `${index}\n${host}\n${source}`;
    return hash('sha1', key, 'buffer').readUInt32BE() % this.cluster.queue.partitions;
  }

  private async drain(key: string, partition: number, lane: Waiter[]): Promise<void> {
    // Requests that were read in the same turn of the event loop join the group.
    await new Promise(setImmediate);
    while (lane.length > 0) {
      let [count, bytes] = [1, lane[0].batch.bytes];
      while (count < lane.length && bytes + lane[count].batch.bytes <= GROUP_BYTES) bytes += lane[count++].batch.bytes;
      const batches = lane.slice(0, count).map(({ batch }) => withOwnText(batch));
      try {
        await this.publish(partition, batches);
        for (const { resolve } of lane.splice(0, count)) resolve(true);
      } catch (error) {
        for (const { reject } of lane.splice(0)) reject(error);
      }
    }
    this.lanes.delete(key);
  }

  private async publish(partition: number, batches: readonly Batch[]): Promise<void> {
    const { queue, blobs } = this.cluster;
    const key = { sender: `${this.runId}.${partition}`, number: this.nextNumber++ };
    const deadline = performance.now() + PUBLISH_MILLISECONDS;
    const bytes = await encodeBatches(batches);
    let payload: Payload | undefined;
    for (let isFirst = true; ; isFirst = false) {
      try {
        return await this.admission.admit(bytes.length, async () => {
          payload ??= await queue.pack(bytes, key);
          await queue.publish(partition, batches[0].index, payload);
        });
      } catch (error) {
        const blob = blobNamedIn(payload?.headers);
        // Keep the blob after a retry, because an earlier attempt may have stored a message that names it.
        if (blob && isFirst && error instanceof NatsFull) await blobs.remove(blob);
        if (error instanceof NatsFull || error instanceof HttpError || performance.now() >= deadline) throw error;
        await sleep(RETRY_MILLISECONDS);
      }
    }
  }
}

/** Copies out the batch's own text. One request's batches share a buffer, which would be sent once per index. */
function withOwnText(batch: Batch): Batch {
  const ownBytes = batch.textBytes + eventCount(batch);
  if (batch.text.length <= ownBytes) return batch;
  const text = new ByteWriter(ownBytes);
  const events = batch.events.slice();
  for (let at = 0; at < events.length; at += EVENT_ROW_WIDTH) {
    const start = text.length;
    text.append(batch.text.subarray(events[at + EVENT_ROW.start], events[at + EVENT_ROW.end]));
    events[at + EVENT_ROW.start] = start;
    events[at + EVENT_ROW.end] = text.length;
    text.u8(LINE_FEED);
  }
  return { ...batch, text: text.view(), events };
}
