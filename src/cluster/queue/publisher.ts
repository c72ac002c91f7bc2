/**
 * Puts a node's batches into the queue, by group commit.
 *
 * Invariant: for one index, a partition gets this node's messages in the order of their numbers, since only one is on
 * its way at a time. So a message whose fate is unknown can be published again, and the indexer drops the repeat.
 */

import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ByteWriter, LINE_FEED } from '../../base/bytes.js';
import { HttpError } from '../../server/http-error.js';
import { ARRIVAL, ARRIVAL_WIDTH, type Batch, eventCount } from '../../server/intake/batch.js';
import type { Sink } from '../../server/intake/intake.js';
import type { Cluster } from '../cluster.js';
import { PUBLISH_MILLISECONDS } from '../limits.js';
import { blobNamedIn, type Parcel } from '../nats/blobs.js';
import { NatsFull } from '../nats/connection.js';
import type { Admission } from './admission.js';
import { encodeBatches } from './queue.js';

/** Of memory. This much of most logs deflates to fit one message. */
const GROUP_BYTES = 4 * 1024 * 1024;
const RETRY_MILLISECONDS = 250;

interface Waiter {
  readonly batch: Batch;
  resolve(isNew: true): void;
  reject(error: unknown): void;
}

export class Publisher implements Sink {
  /** The batches that wait for each partition and index, for as long as any do. */
  private readonly lanes = new Map<string, Waiter[]>();
  private readonly working = new Set<Promise<void>>();
  private nextNumber = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly admission: Admission,
    private readonly runId: string,
  ) {}

  get failure(): unknown {
    const { link } = this.cluster;
    if (!link.isUp) return link.failure(undefined);
    return this.admission.isFull ? this.admission.refusal : undefined;
  }

  /** Only the indexer can tell a forwarder's repeat, so each batch is new here. */
  push(batch: Batch): Promise<boolean> {
    if (this.admission.isFull) return Promise.reject(this.admission.refusal);
    const partition = this.partitionOf(batch);
    const key = `${partition}.${batch.index}`;
    return new Promise((resolve, reject) => {
      const lane = this.lanes.get(key) ?? [];
      lane.push({ batch, resolve, reject });
      if (this.lanes.has(key)) return;
      this.lanes.set(key, lane);
      const work = this.empty(key, partition, lane).then(() => void this.working.delete(work));
      this.working.add(work);
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.working);
  }

  /** A forwarder's batches must meet in one partition for a repeat to be known, and a source's for its lines to be. */
  private partitionOf({ receipt, index, streams: [{ host, source }] }: Batch): number {
    const key = receipt?.sender ?? `${index}\n${host}\n${source}`;
    return hash('sha1', key, 'buffer').readUInt32BE() % this.cluster.queue.partitions;
  }

  private async empty(key: string, partition: number, lane: Waiter[]): Promise<void> {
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
    const receipt = { sender: `${this.runId}.${partition}`, number: this.nextNumber++ };
    const deadline = performance.now() + PUBLISH_MILLISECONDS;
    const bytes = await encodeBatches(batches);
    let parcel: Parcel | undefined;
    for (let isFirst = true; ; isFirst = false) {
      try {
        return await this.admission.admit(bytes.length, async () => {
          parcel ??= await queue.pack(bytes, receipt);
          await queue.publish(partition, batches[0].index, parcel);
        });
      } catch (error) {
        const blob = blobNamedIn(parcel?.headers);
        // After an earlier try, whose fate is unknown, a message may name the blob.
        if (blob && isFirst && error instanceof NatsFull) await blobs.remove(blob);
        if (error instanceof NatsFull || error instanceof HttpError || performance.now() >= deadline) throw error;
        await sleep(RETRY_MILLISECONDS);
      }
    }
  }
}

/** The batches of one request share a text, which would otherwise be sent once for each index. */
function withOwnText(batch: Batch): Batch {
  const ownBytes = batch.textBytes + eventCount(batch);
  if (batch.text.length <= ownBytes) return batch;
  const text = new ByteWriter(ownBytes);
  const events = batch.events.slice();
  for (let at = 0; at < events.length; at += ARRIVAL_WIDTH) {
    const start = text.length;
    text.append(batch.text.subarray(events[at + ARRIVAL.start], events[at + ARRIVAL.end]));
    events[at + ARRIVAL.start] = start;
    events[at + ARRIVAL.end] = text.length;
    text.u8(LINE_FEED);
  }
  return { ...batch, text: text.view(), events };
}
