/** The batches that have been acknowledged and are not yet in buckets. Each partition is a stream of its own. */

import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { constants, gunzip, gzip } from 'node:zlib';
import type { ConsumerMessages, JsMsg, StoredMsg } from '@nats-io/jetstream';
import { LogidxError, reasonOf } from '../../base/errors.js';
import type { Batch, Receipt } from '../../server/intake/batch.js';
import { STORE_FORMAT } from '../../store/store-folder.js';
import { mustBeOwnFormat } from '../catalog/commit-log.js';
import { type Blobs, blobNamedIn, type Parcel } from '../nats/blobs.js';
import type { Link } from '../nats/link.js';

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
  /** Whether the message before it had gone when it was read: trimmed as a rule, but perhaps lost. */
  readonly followsGap: boolean;
  readonly blob?: string;
  /** Undefined if its blob has been removed. */
  batches(): Promise<Batch[] | undefined>;
}

export const streamOf = (partition: number): string => `LOGIDX_QUEUE_${partition}`;

const subjectOf = (partition: number, index: string): string => `logidx.queue.${partition}.${index}`;

export class Queue {
  constructor(
    private readonly link: Link,
    private readonly blobs: Blobs,
    readonly partitions: number,
  ) {}

  async ensure(replicas: number | undefined): Promise<void> {
    for (let partition = 0; partition < this.partitions; partition++) {
      await this.link.ensureStream({ name: streamOf(partition), subjects: [subjectOf(partition, '*')] }, replicas);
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
    await this.link.ask(() => this.link.js.publish(subjectOf(partition, index), data, { headers }));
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
      let last = 0;
      for await (const message of messages) {
        const followsGap = message.seq !== last + 1;
        if (signal.aborted || (followsGap && !(await this.isNext(partition, last, message.seq)))) return;
        last = message.seq;
        yield this.open(partition, message, followsGap);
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

  /** The first message that the partition holds after this one, or null. Some may have been removed. */
  after(partition: number, sequence: number): Promise<StoredMsg | null> {
    const query = { seq: sequence + 1, next_by_subj: subjectOf(partition, '*') };
    return this.link.ask(() => this.link.streams.getMessage(streamOf(partition), query));
  }

  /** Whether the partition holds nothing between the two. */
  private async isNext(partition: number, last: number, sequence: number): Promise<boolean> {
    const next = await this.after(partition, last);
    return sequence > last && next !== null && next.seq >= sequence;
  }

  private open(partition: number, { subject, seq, info, data, headers }: JsMsg, followsGap: boolean): Message {
    return {
      partition,
      index: subject.slice(subject.lastIndexOf('.') + 1),
      position: { sequence: seq, nanos: info.timestampNanos },
      receipt: { sender: String(headers?.get(SENDER_HEADER)), number: Number(headers?.get(NUMBER_HEADER)) },
      followsGap,
      blob: blobNamedIn(headers),
      batches: async () => {
        const packed = await this.blobs.unwrap(data, headers);
        if (!packed) return undefined;
        const { format, batches } = await promisify(gunzip)(packed)
          .then(deserialize)
          .catch((error: unknown) => {
            throw unreadable(streamOf(partition), seq, error);
          });
        mustBeOwnFormat(format);
        return batches;
      },
    };
  }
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
