/** The batches that have been acknowledged and are not yet in buckets. Each partition is a stream of its own. */

import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { constants, gunzip, gzip } from 'node:zlib';
import type { ConsumerMessages, JsMsg } from '@nats-io/jetstream';
import type { Batch, Receipt } from '../../server/intake/batch.js';
import { STORE_FORMAT } from '../../store/store-folder.js';
import { mustBeOwnFormat } from '../catalog/commit-log.js';
import { type Blobs, blobNamedIn, type Parcel } from '../nats/blobs.js';
import type { Link } from '../nats/link.js';

const SUBJECT = 'logidx.queue';
const SENDER_HEADER = 'Logidx-Sender';
const NUMBER_HEADER = 'Logidx-Number';
const MESSAGES_READ_AHEAD = 8;
/** A consumer that NATS has lost is noticed after twice this long. */
const HEARTBEAT_MILLISECONDS = 1000;

/** The last message of one partition that an index has committed. The index's catalog holds it. */
export interface Position {
  readonly sequence: number;
  /** When NATS stored it. A stream that is made afresh counts from 1 again. */
  readonly nanos: number;
}

export const POSITION = 'position:';

export function positionKey(partition: number): string {
  return POSITION + partition;
}

/** One or more batches for one index. */
export interface Message {
  readonly partition: number;
  readonly index: string;
  readonly position: Position;
  /** Of the node that published it, which may have done so twice. */
  readonly receipt: Receipt;
  readonly blob?: string;
  /** Undefined if its blob has been removed. */
  batches(): Promise<Batch[] | undefined>;
}

export const streamOf = (partition: number): string => `LOGIDX_QUEUE_${partition}`;

export class Queue {
  constructor(
    private readonly link: Link,
    private readonly blobs: Blobs,
    readonly partitions: number,
  ) {}

  async ensure(replicas: number | undefined): Promise<void> {
    for (let partition = 0; partition < this.partitions; partition++) {
      await this.link.ensureStream({ name: streamOf(partition), subjects: [`${SUBJECT}.${partition}.*`] }, replicas);
    }
  }

  async pack(batches: readonly Batch[], { sender, number }: Receipt): Promise<Parcel> {
    const plain = serialize({ format: STORE_FORMAT, batches });
    const parcel = await this.blobs.wrap('batch', await promisify(gzip)(plain, { level: constants.Z_BEST_SPEED }));
    parcel.headers.set(SENDER_HEADER, sender);
    parcel.headers.set(NUMBER_HEADER, String(number));
    return parcel;
  }

  async publish(partition: number, index: string, { data, headers }: Parcel): Promise<void> {
    await this.link.ask(() => this.link.js.publish(`${SUBJECT}.${partition}.${index}`, data, { headers }));
  }

  /** Gives every message that the partition holds or gets. It ends at the signal, or where it might skip one. */
  async *read(partition: number, signal: AbortSignal): AsyncGenerator<Message> {
    const { link } = this;
    const consumer = await link.ask(() => link.js.consumers.get(streamOf(partition)));
    const options = { max_messages: MESSAGES_READ_AHEAD, idle_heartbeat: HEARTBEAT_MILLISECONDS };
    const messages = await link.ask(() => consumer.consume(options));
    const stop = (): void => messages.stop();
    signal.addEventListener('abort', stop);
    void stopWhenLost(messages);
    try {
      if (signal.aborted) return;
      let last: number | undefined;
      for await (const message of messages) {
        if (signal.aborted || (last !== undefined && message.seq !== last + 1)) return;
        last = message.seq;
        yield this.open(partition, message);
      }
    } catch (error) {
      throw link.failure(error);
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
      // NATS also removes one that is left idle.
      consumer.delete().catch(() => {});
    }
  }

  /** Removes the messages before this one. It stays, so that NATS cannot forget the stream's count in a crash. */
  async trim(partition: number, sequence: number): Promise<void> {
    // NATS 2.9 takes "before 1" to mean all of them.
    if (sequence > 1) await this.link.ask(() => this.link.streams.purge(streamOf(partition), { seq: sequence }));
  }

  private open(partition: number, { subject, seq, info, data, headers }: JsMsg): Message {
    return {
      partition,
      index: subject.slice(subject.lastIndexOf('.') + 1),
      position: { sequence: seq, nanos: info.timestampNanos },
      receipt: { sender: String(headers?.get(SENDER_HEADER)), number: Number(headers?.get(NUMBER_HEADER)) },
      blob: blobNamedIn(headers),
      batches: async () => {
        const packed = await this.blobs.unwrap(data, headers);
        if (!packed) return undefined;
        const { format, batches } = deserialize(await promisify(gunzip)(packed));
        mustBeOwnFormat(format);
        return batches;
      },
    };
  }
}

async function stopWhenLost(messages: ConsumerMessages): Promise<void> {
  for await (const { type } of messages.status()) if (type === 'heartbeats_missed') messages.stop();
}
