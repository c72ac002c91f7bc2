/** The batches that have been acknowledged and are not yet in buckets. Each partition is a stream of its own. */

import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { constants, gunzip, gzip } from 'node:zlib';
import type { ConsumerMessages, StoredMsg } from '@nats-io/jetstream';
import type { MsgHdrs } from '@nats-io/transport-node';
import { LogidxError, reasonOf } from '../../base/errors.js';
import type { Batch } from '../../server/intake/batch.js';
import type { IdempotencyKey } from '../../wire/hec.js';
import { mustKnowFormat } from '../catalog/commit-log.js';
import { type Blobs, blobNamedIn, type Payload } from '../nats/blobs.js';
import type { Connection } from '../nats/connection.js';

/** The version of the queued batches. It is separate from that of the commits. */
const BATCH_FORMAT = 1;

const SENDER_HEADER = 'Logidx-Sender';
const NUMBER_HEADER = 'Logidx-Number';
const MESSAGES_READ_AHEAD = 8;
/** A consumer that NATS has lost is noticed after twice this long. */
const HEARTBEAT_MILLISECONDS = 1000;

/** The last message of one partition that an index has committed. The index's catalog holds it. */
export interface Position {
  readonly sequence: number;
  /** When NATS stored the message. It is needed because a stream that is made again counts from 1 again. */
  readonly nanos: number;
}

export const POSITION = 'position:';

export function positionKey(partition: number): string {
  return POSITION + partition;
}

/** One or more batches for one index. */
export interface StoredMessage {
  readonly index: string;
  readonly position: Position;
  /** The idempotency key of the node that published the message, which may have done so twice. The key is stored. */
  readonly receipt: IdempotencyKey;
  /** The batches are in `data`, or in the blob if there is one. */
  readonly data: Uint8Array;
  readonly blob?: string;
}

export interface Message extends StoredMessage {
  readonly partition: number;
  /** Whether the previous message was gone when this one was read. It was usually trimmed, but may have been lost. */
  readonly followsGap: boolean;
  readonly isSpilled: boolean;
  /** The spilled objects in S3 that can be removed once this message has been committed. */
  readonly spentObjects: readonly string[];
  /** Undefined if the message's blob has been removed. */
  batches(): Promise<Batch[] | undefined>;
}

/** The part of the queue that has been moved to S3, as a reader needs it. `Spill` implements it. */
export interface SpillReader {
  /** Gives each object of the partition, oldest first. Two objects may overlap. */
  objects(partition: number): AsyncGenerator<{ name: string; messages: StoredMessage[] }>;
  getChunk(chunk: string): Promise<Buffer | undefined>;
}

export const streamOf = (partition: number): string => `LOGIDX_QUEUE_${partition}`;

const subjectOf = (partition: number, index: string): string => `logidx.queue.${partition}.${index}`;

export class Queue {
  constructor(
    private readonly nats: Connection,
    private readonly blobs: Blobs,
    private readonly spill: SpillReader,
    readonly partitions: number,
  ) {}

  async ensure(replicas: number): Promise<void> {
    for (let partition = 0; partition < this.partitions; partition++) {
      await this.nats.ensureStream({ name: streamOf(partition), subjects: [subjectOf(partition, '*')] }, replicas);
    }
  }

  async pack(encoded: Uint8Array, { sender, number }: IdempotencyKey): Promise<Payload> {
    const payload = await this.blobs.wrap('batch', encoded);
    payload.headers.set(SENDER_HEADER, sender);
    payload.headers.set(NUMBER_HEADER, String(number));
    return payload;
  }

  async publish(partition: number, index: string, { data, headers }: Payload): Promise<void> {
    await this.nats.ask(() => this.nats.js.publish(subjectOf(partition, index), data, { headers }));
  }

  /** Yields every message that the partition holds or gets. It ends at the signal, or rather than skip a message. */
  async *read(partition: number, signal: AbortSignal): AsyncGenerator<Message> {
    const { nats } = this;
    const consumer = await nats.newConsumer(streamOf(partition), signal);
    if (!consumer) return;
    const options = { max_messages: MESSAGES_READ_AHEAD, idle_heartbeat: HEARTBEAT_MILLISECONDS };
    const messages = await nats.ask(() => consumer.consume(options));
    const stop = (): void => messages.stop();
    signal.addEventListener('abort', stop);
    void stopWhenLost(messages);
    try {
      if (signal.aborted) return;
      let last = 0;
      const spent: string[] = [];
      const next = (stored: StoredMessage, isSpilled: boolean): Message => {
        const followsGap = stored.position.sequence !== last + 1;
        last = stored.position.sequence;
        const batches = (): Promise<Batch[] | undefined> => this.batchesIn(partition, stored);
        return { ...stored, partition, followsGap, isSpilled, spentObjects: spent.splice(0), batches };
      };
      for await (const { subject, seq, info, data, headers } of messages) {
        if (signal.aborted) return;
        if (seq !== last + 1) {
          if (!(await this.isNext(partition, last, seq))) return;
          for await (const object of this.spill.objects(partition)) {
            const earlier = object.messages.filter(({ position }) => position.sequence < seq);
            for (const stored of earlier) if (stored.position.sequence > last) yield next(stored, true);
            if (earlier.length === object.messages.length) spent.push(object.name);
            if (signal.aborted) return;
          }
        }
        yield next(storedMessage(subject, { sequence: seq, nanos: info.timestampNanos }, data, headers), false);
      }
    } catch (error) {
      throw nats.failure(error);
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
      // A failure does not matter, since NATS removes an idle consumer by itself.
      consumer.delete().catch(() => {});
    }
  }

  /** Removes the messages before this one, which stays so that NATS cannot forget the stream's count in a crash. */
  trim(partition: number, sequence: number): Promise<void> {
    return this.nats.deleteBefore(streamOf(partition), sequence, 'oldestFirst');
  }

  /** Removes this message and all before it. */
  trimThrough(partition: number, sequence: number): Promise<void> {
    // In the other order, a committed message could come first, which would say that all before it are committed too.
    return this.nats.deleteBefore(streamOf(partition), sequence + 1, 'newestFirst');
  }

  /** The first message that the partition holds after this one. Some may have been removed. */
  async after(partition: number, sequence: number): Promise<StoredMessage | undefined> {
    const query = { seq: sequence + 1, next_by_subj: subjectOf(partition, '*') };
    const found = await this.nats.ask(() => this.nats.streams.getMessage(streamOf(partition), query));
    if (!found) return undefined;
    return storedMessage(found.subject, { sequence: found.seq, nanos: nanosOf(found) }, found.data, found.header);
  }

  /** Whether the partition holds nothing between the two. */
  private async isNext(partition: number, last: number, sequence: number): Promise<boolean> {
    const next = await this.after(partition, last);
    return sequence > last && next !== undefined && next.position.sequence >= sequence;
  }

  private async batchesIn(partition: number, { position, data, blob }: StoredMessage): Promise<Batch[] | undefined> {
    const packed = blob ? await this.blobs.get(blob, (chunk) => this.spill.getChunk(chunk)) : data;
    if (!packed) return undefined;
    const { format, batches } = await promisify(gunzip)(packed)
      .then(deserialize)
      .catch((error: unknown) => {
        throw unreadable(streamOf(partition), position.sequence, error);
      });
    mustKnowFormat(format, BATCH_FORMAT);
    return batches;
  }
}

export function encodeBatches(batches: readonly Batch[]): Promise<Buffer> {
  return promisify(gzip)(serialize({ format: BATCH_FORMAT, batches }), { level: constants.Z_BEST_SPEED });
}

function storedMessage(subject: string, position: Position, data: Uint8Array, headers?: MsgHdrs): StoredMessage {
  return {
    index: subject.slice(subject.lastIndexOf('.') + 1),
    position,
    receipt: { sender: String(headers?.get(SENDER_HEADER)), number: Number(headers?.get(NUMBER_HEADER)) },
    data,
    blob: blobNamedIn(headers),
  };
}

/** Must round exactly as a consumer's `timestampNanos` does, since positions from the two are compared. */
function nanosOf({ time, timestamp }: StoredMsg): number {
  const fraction = /\.(\d+)/.exec(timestamp)?.[1] ?? '';
  return Number(`${Math.floor(time.getTime() / 1000)}${fraction.padEnd(9, '0')}`);
}

function unreadable(stream: string, sequence: number, cause: unknown): LogidxError {
  return new LogidxError('CLUSTER_FAILED', {
    message: `Message ${sequence} of NATS's stream ${stream} cannot be read: ${reasonOf(cause)}.`,
    remedy: `Give every node the same major version of Node. To give up its events, run "nats stream rmm ${stream} ${sequence}".`,
    cause,
  });
}

async function stopWhenLost(messages: ConsumerMessages): Promise<void> {
  for await (const { type } of messages.status()) if (type === 'heartbeats_missed') messages.stop();
}
