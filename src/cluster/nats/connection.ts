/** A NATS connection that reconnects by itself, and turns NATS's failures into errors with a remedy. */

import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { EventEmitter, once } from 'node:events';
import type { Socket } from 'node:net';
import {
  type Consumer,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamClient,
  type JetStreamManager,
  jetstream,
  jetstreamManager,
  type StreamAPI,
  type StreamConfig,
  type StreamInfo,
} from '@nats-io/jetstream';
import { connect, type NatsConnection, type NodeConnectionOptions, TimeoutError } from '@nats-io/transport-node';
import { LogidxError, reasonOf } from '../../base/errors.js';
import { REQUEST_MILLISECONDS } from '../limits.js';
import { connectionOptions, publicAddress } from './settings.js';

const RECONNECT_MILLISECONDS = 250;
/** Two missed pings close a connection that has gone silent without breaking. */
const PING_MILLISECONDS = 5000;
/** NATS's default limit. A larger message would hold up the others on the connection. */
const MAX_MESSAGE_BYTES = 1024 * 1024;
const HEADER_BYTES = 1024;
/** The retries of the probe in `untilListening`. NATS's client spreads this many over four or five seconds. */
const PROBES = 7;
/** Each attempt to create a consumer waits this much longer than the one before. */
const CONSUMER_TRY_MILLISECONDS = 500;
const CONSUMER_TRIES = 8;
const DELETES_AT_ONCE = 64;
/** JetStream error codes that its client library has no names for. */
const WRONG_STREAM = 10060;
const SUBJECTS_OVERLAP = 10065;
const ACCOUNT_FULL = 10002;
const SERVER_FULL = 10023;
const NO_SUCH_SEQUENCE = 10043;
const NOT_DELETED = 10057;

export const RAISE_QUOTA =
  "If that lasts while S3 can be reached, raise NATS's max_file_store, or the account's max_file.";

/** A failure of a clustered NATS. It may be temporary, because requests fail while the servers elect a leader. */
export class MaybeElecting extends LogidxError {}

/** NATS has refused a write, because its server or the account is at its storage limit. */
export class NatsFull extends LogidxError {}

export class Connection extends EventEmitter<{ disconnect: []; reconnect: [] }> {
  isUp = true;
  readonly js: JetStreamClient;
  readonly streams: StreamAPI;

  private constructor(
    readonly connection: NatsConnection,
    readonly manager: JetStreamManager,
    readonly address: string,
  ) {
    super();
    this.setMaxListeners(0);
    this.streams = manager.streams;
    this.js = jetstream(connection, { timeout: REQUEST_MILLISECONDS });
    void this.watch();
  }

  static async open(cluster: string): Promise<Connection> {
    const address = publicAddress(cluster);
    const options = connectionOptions(cluster);
    try {
      const connection = await connectWithoutLeak({
        ...options,
        name: 'logidx',
        timeout: REQUEST_MILLISECONDS,
        maxReconnectAttempts: -1,
        reconnectTimeWait: RECONNECT_MILLISECONDS,
        reconnectJitterTLS: RECONNECT_MILLISECONDS,
        pingInterval: PING_MILLISECONDS,
        ignoreAuthErrorAbort: true,
        noAsyncTraces: true,
      });
      const manager = await jetstreamManager(connection, { timeout: REQUEST_MILLISECONDS, checkAPI: false });
      return new Connection(connection, manager, address);
    } catch (error) {
      throw new LogidxError('CLUSTER_FAILED', {
        message: `Cannot connect to NATS at ${address}: ${reasonOf(error)}.`,
        remedy:
          'Check that "nats-server -js" runs there, and whether its URL starts with nats:// or tls://. Credentials go in NATS_USER and NATS_PASSWORD, NATS_TOKEN, NATS_NKEY or NATS_CREDS, and certificates in NATS_CA, NATS_CERT and NATS_KEY.',
      });
    }
  }

  /** The most that one message may carry, besides its headers. */
  get maxBodyBytes(): number {
    return Math.min(this.connection.info?.max_payload ?? MAX_MESSAGE_BYTES, MAX_MESSAGE_BYTES) - HEADER_BYTES;
  }

  /** Runs a client call and converts its errors. If disconnected it waits first, since the call would be dropped. */
  async ask<T>(call: () => Promise<T>): Promise<T> {
    try {
      if (!this.isUp) await once(this, 'reconnect', { signal: AbortSignal.timeout(REQUEST_MILLISECONDS) });
      return await call();
    } catch (error) {
      throw this.failure(error);
    }
  }

  /** Runs a conditional write. Resolves to undefined if NATS rejects it because another write came first. */
  compareAndSet<T>(write: () => Promise<T>): Promise<T | undefined> {
    const { StreamWrongLastSequence, StreamWrongLastSequenceUnknown } = JetStreamApiCodes;
    return this.ask(() => unless([StreamWrongLastSequence, StreamWrongLastSequenceUnknown], write()));
  }

  /** Resolves to undefined if there is no such stream. If the stream is still being created, this waits for it. */
  streamInfo(name: string): Promise<StreamInfo | undefined> {
    return this.ask(async () => {
      const info = await unless([JetStreamApiCodes.StreamNotFound], this.streams.info(name));
      if (info?.state.last_seq === 0) await this.untilListening(info.config);
      return info;
    });
  }

  /**
   * Creates an ordered consumer, unless the signal aborts first. For minutes after a server has died, NATS 2.9 still
   * places consumers on it at random, and never answers. So each attempt has a short timeout, and is retried.
   */
  newConsumer(stream: string, signal: AbortSignal): Promise<Consumer | undefined> {
    return this.ask(async () => {
      for (let tries = 1; !signal.aborted; tries++) {
        try {
          return await jetstream(this.connection, { timeout: tries * CONSUMER_TRY_MILLISECONDS }).consumers.get(stream);
        } catch (error) {
          if (!(error instanceof TimeoutError) || tries === CONSUMER_TRIES) throw error;
        }
      }
      return undefined;
    });
  }

  /** Does nothing if the message has already been removed. */
  async deleteMessage(stream: string, sequence: number): Promise<void> {
    await this.ask(() => unless([NO_SUCH_SEQUENCE, NOT_DELETED], this.streams.deleteMessage(stream, sequence, false)));
  }

  /**
   * Deletes the messages before this one. A purge would be quicker, but NATS 2.9 purges by rewriting a file in place,
   * so a crash at that moment loses the later messages too. A crash can only bring back what was just deleted.
   */
  async deleteBefore(stream: string, sequence: number, order: 'oldestFirst' | 'newestFirst'): Promise<void> {
    const first = Math.max((await this.ask(() => this.streams.info(stream))).state.first_seq, 1);
    const sequences = Array.from({ length: Math.max(sequence - first, 0) }, (_, i) => first + i);
    // The oldest goes last of all, since a clustered NATS may answer the requests of one round in any order.
    const oldest = order === 'newestFirst' ? sequences.reverse().splice(-1) : [];
    for (let at = 0; at < sequences.length; at += DELETES_AT_ONCE)
      await Promise.all(sequences.slice(at, at + DELETES_AT_ONCE).map((one) => this.deleteMessage(stream, one)));
    for (const one of oldest) await this.deleteMessage(stream, one);
  }

  /** Creates the stream if it is missing, even if other nodes do so at once, and sets its number of replicas. */
  ensureStream(config: Partial<StreamConfig> & { name: string }, replicas: number): Promise<void> {
    return this.ask(async () => {
      // A standalone server would accept the count for an existing stream, and still keep only one copy.
      if (replicas > 1 && !this.isInCluster) throw new Error('it is not in a cluster');
      const known = (await this.streamInfo(config.name)) ?? (await this.addStream(config, replicas));
      if (replicas !== known.config.num_replicas) await this.streams.update(config.name, { num_replicas: replicas });
    });
  }

  failure(error: unknown): LogidxError {
    if (error instanceof LogidxError) return error;
    if (error instanceof JetStreamApiError && [ACCOUNT_FULL, SERVER_FULL].includes(error.code)) {
      return new NatsFull('CLUSTER_FAILED', {
        message: `NATS at ${this.address} is full: ${reasonOf(error)}.`,
        remedy: RAISE_QUOTA,
        cause: error,
      });
    }
    const Failure = this.isInCluster ? MaybeElecting : LogidxError;
    return new Failure('CLUSTER_FAILED', {
      message: `NATS at ${this.address} ${this.isUp ? `failed: ${reasonOf(error)}` : 'cannot be reached'}.`,
      remedy:
        'Check that it runs with JetStream (-js), has room on its disk, and has as many servers as --replicas (3 by default).',
      cause: error,
    });
  }

  get isInCluster(): boolean {
    return Boolean(this.connection.info?.cluster);
  }

  /** When two nodes add a stream at once, NATS's reply is unreliable. So the stream is looked up afterwards. */
  private async addStream(config: Partial<StreamConfig> & { name: string }, replicas: number): Promise<StreamInfo> {
    const addError = await this.streams.add({ ...config, num_replicas: replicas }).then(
      () => new Error(`it has no stream ${config.name}`),
      (error: unknown) => error,
    );
    const info = await this.streamInfo(config.name);
    if (info) return info;
    if (!(addError instanceof JetStreamApiError) || addError.code !== SUBJECTS_OVERLAP) throw addError;
    throw new LogidxError('CLUSTER_FAILED', {
      message: `NATS at ${this.address} cannot make the stream ${config.name}: ${reasonOf(addError)}.`,
      remedy: 'Give logidx a NATS account of its own, or one in which no other stream takes the subjects logidx.>.',
    });
  }

  /**
   * NATS lists a new stream before its files exist, and reading it then crashes NATS 2.9. Subscribing to its subjects
   * is the last step of creation, so this sends a message that the stream must reject, until it does.
   */
  private async untilListening({ name, subjects }: StreamConfig): Promise<void> {
    const subject = subjects[0].replace(/[*>]/, 'probe');
    const options = { expect: { streamName: `NOT_${name}` }, retries: PROBES };
    await unless([WRONG_STREAM, ACCOUNT_FULL, SERVER_FULL], this.js.publish(subject, undefined, options));
  }

  private async watch(): Promise<void> {
    for await (const { type } of this.connection.status()) {
      if (type !== 'disconnect' && type !== 'reconnect') continue;
      this.isUp = type === 'reconnect';
      this.emit(type);
    }
  }
}

/** After a timeout, NATS's client leaks its socket, which would keep the process alive. This closes that socket. */
async function connectWithoutLeak(options: NodeConnectionOptions): Promise<NatsConnection> {
  const sockets: Socket[] = [];
  const onSocket = (message: unknown): void => void sockets.push((message as { socket: Socket }).socket);
  subscribe('net.client.socket', onSocket);
  try {
    return await connect(options);
  } catch (error) {
    for (const socket of sockets) socket.destroy();
    throw error;
  } finally {
    unsubscribe('net.client.socket', onSocket);
  }
}

/** Resolves to undefined if JetStream fails with one of these codes. */
export async function unless<T>(codes: readonly number[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof JetStreamApiError && codes.includes(error.code)) return undefined;
    throw error;
  }
}
