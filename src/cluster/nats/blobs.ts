/**
 * Stores values that are too large for one message, as numbered chunks in a stream. NATS's own object store is not
 * used, because a read from it hangs if the object is removed meanwhile.
 *
 * A blob is named `KIND_TIME_RANDOM_CHUNKS`, is written before anything refers to it, and never changes.
 */

import { randomBytes } from 'node:crypto';
import type { StoredMsg } from '@nats-io/jetstream';
import { type MsgHdrs, headers as newHeaders } from '@nats-io/transport-node';
import { type Connection, NatsFull } from './connection.js';

const STREAM = 'LOGIDX_BLOBS';
const SUBJECT = 'logidx.blob';
const BLOB_HEADER = 'Logidx-Blob';

export type BlobKind = 'batch' | 'commit' | 'snapshot' | 'file';

export interface BlobInfo {
  readonly name: string;
  readonly kind: BlobKind;
  /** When the blob was written, in milliseconds by the writer's clock. */
  readonly madeAt: number;
}

/** A message's content: either the bytes themselves, or a header that names the blob that holds them. */
export interface Payload {
  readonly data: Uint8Array;
  readonly headers: MsgHdrs;
}

/** Fetches a chunk that has been moved out of NATS, by its name. */
type Fallback = (chunk: string) => Promise<Uint8Array | undefined>;

export class Blobs {
  constructor(private readonly nats: Connection) {}

  ensure(replicas: number): Promise<void> {
    return this.nats.ensureStream({ name: STREAM, subjects: [`${SUBJECT}.>`] }, replicas);
  }

  async put(kind: BlobKind, bytes: Uint8Array): Promise<string> {
    const { nats } = this;
    const size = nats.maxBodyBytes;
    const chunks = Math.ceil(bytes.length / size);
    const name = [kind, Date.now(), randomBytes(6).toString('hex'), chunks].join('_');
    try {
      for (const [i, chunk] of chunkNamesOf(name).entries())
        await nats.ask(() => nats.js.publish(`${SUBJECT}.${chunk}`, bytes.subarray(i * size, (i + 1) * size)));
    } catch (error) {
      if (error instanceof NatsFull) await this.remove(name);
      throw error;
    }
    return name;
  }

  /** Resolves to undefined if the blob has been removed. */
  async get(name: string, fallback?: Fallback): Promise<Buffer | undefined> {
    const chunks: Uint8Array[] = [];
    for (const chunk of chunkNamesOf(name)) {
      const data = (await this.stored(chunk))?.data ?? (await fallback?.(chunk));
      if (!data) return undefined;
      chunks.push(data);
    }
    return Buffer.concat(chunks);
  }

  /** Each chunk is passed to `save`, if that is given, before it is removed. */
  async remove(name: string, save?: (chunk: string, data: Uint8Array) => Promise<void>): Promise<void> {
    for (const chunk of chunkNamesOf(name)) {
      const stored = await this.stored(chunk);
      if (!stored) continue;
      await save?.(chunk, stored.data);
      // Not a purge by subject: NATS 2.9 keeps counting purged messages against its storage limits.
      await this.nats.deleteMessage(STREAM, stored.seq);
    }
  }

  async list(): Promise<BlobInfo[]> {
    const { state } = await this.nats.ask(() => this.nats.streams.info(STREAM, { subjects_filter: `${SUBJECT}.>` }));
    return [...new Set(Object.keys(state.subjects ?? {}).map((subject) => subject.split('.')[2]))].map(blobInfo);
  }

  async wrap(kind: BlobKind, bytes: Uint8Array): Promise<Payload> {
    const headers = newHeaders();
    if (bytes.length <= this.nats.maxBodyBytes) return { data: bytes, headers };
    headers.set(BLOB_HEADER, await this.put(kind, bytes));
    return { data: new Uint8Array(), headers };
  }

  /** Reverses `wrap`. Resolves to undefined if the message's blob has been removed. */
  async unwrap(data: Uint8Array, headers: MsgHdrs | undefined): Promise<Uint8Array | undefined> {
    const name = blobNamedIn(headers);
    return name ? this.get(name) : data;
  }

  private stored(chunk: string): Promise<StoredMsg | null> {
    return this.nats.ask(() => this.nats.streams.getMessage(STREAM, { last_by_subj: `${SUBJECT}.${chunk}` }));
  }
}

/** Parses the name of a blob, or of one of its chunks. */
export function blobInfo(name: string): BlobInfo {
  const [kind, madeAt] = name.split('_');
  return { name, kind: kind as BlobKind, madeAt: Number(madeAt) };
}

function chunkNamesOf(name: string): string[] {
  return Array.from({ length: Number(name.split('_')[3]) }, (_, i) => `${name}.${i}`);
}

export function blobNamedIn(headers: MsgHdrs | undefined): string | undefined {
  return headers?.get(BLOB_HEADER) || undefined;
}
