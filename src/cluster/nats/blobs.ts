/**
 * Keeps what is too large for one message as numbered pieces in a stream. NATS's own object store would do, but a read
 * of it waits for ever if the object is removed meanwhile.
 *
 * A blob is named `KIND_TIME_RANDOM_PIECES`, is written before anything refers to it, and never changes.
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
  /** Milliseconds, by its writer's clock. */
  readonly madeAt: number;
}

/** What to publish: the bytes themselves, or a header that names their blob. */
export interface Parcel {
  readonly data: Uint8Array;
  readonly headers: MsgHdrs;
}

/** Gives a piece that is not in NATS, by its name. */
type Fallback = (piece: string) => Promise<Uint8Array | undefined>;

export class Blobs {
  constructor(private readonly link: Connection) {}

  ensure(replicas: number): Promise<void> {
    return this.link.ensureStream({ name: STREAM, subjects: [`${SUBJECT}.>`] }, replicas);
  }

  async put(kind: BlobKind, bytes: Uint8Array): Promise<string> {
    const { link } = this;
    const size = link.maxBodyBytes;
    const pieces = Math.ceil(bytes.length / size);
    const name = [kind, Date.now(), randomBytes(6).toString('hex'), pieces].join('_');
    try {
      for (const [i, piece] of piecesOf(name).entries())
        await link.ask(() => link.js.publish(`${SUBJECT}.${piece}`, bytes.subarray(i * size, (i + 1) * size)));
    } catch (error) {
      if (error instanceof NatsFull) await this.remove(name);
      throw error;
    }
    return name;
  }

  /** Undefined if it has been removed. */
  async get(name: string, fallback?: Fallback): Promise<Buffer | undefined> {
    const pieces: Uint8Array[] = [];
    for (const piece of piecesOf(name)) {
      const data = (await this.stored(piece))?.data ?? (await fallback?.(piece));
      if (!data) return undefined;
      pieces.push(data);
    }
    return Buffer.concat(pieces);
  }

  /** Each piece is given to `save` before it goes. */
  async remove(name: string, save?: (piece: string, data: Uint8Array) => Promise<void>): Promise<void> {
    for (const piece of piecesOf(name)) {
      const stored = await this.stored(piece);
      if (!stored) continue;
      await save?.(piece, stored.data);
      // NATS 2.9 goes on counting what a purge by subject has removed against its storage limits.
      await this.link.deleteMessage(STREAM, stored.seq);
    }
  }

  async list(): Promise<BlobInfo[]> {
    const { state } = await this.link.ask(() => this.link.streams.info(STREAM, { subjects_filter: `${SUBJECT}.>` }));
    return [...new Set(Object.keys(state.subjects ?? {}).map((subject) => subject.split('.')[2]))].map(blobInfo);
  }

  async wrap(kind: BlobKind, bytes: Uint8Array): Promise<Parcel> {
    const headers = newHeaders();
    if (bytes.length <= this.link.maxBodyBytes) return { data: bytes, headers };
    headers.set(BLOB_HEADER, await this.put(kind, bytes));
    return { data: new Uint8Array(), headers };
  }

  /** Undefined if its blob has been removed. */
  async unwrap(data: Uint8Array, headers: MsgHdrs | undefined): Promise<Uint8Array | undefined> {
    const name = blobNamedIn(headers);
    return name ? this.get(name) : data;
  }

  private stored(piece: string): Promise<StoredMsg | null> {
    return this.link.ask(() => this.link.streams.getMessage(STREAM, { last_by_subj: `${SUBJECT}.${piece}` }));
  }
}

/** Of a blob, or of one of its pieces. */
export function blobInfo(name: string): BlobInfo {
  const [kind, madeAt] = name.split('_');
  return { name, kind: kind as BlobKind, madeAt: Number(madeAt) };
}

function piecesOf(name: string): string[] {
  return Array.from({ length: Number(name.split('_')[3]) }, (_, i) => `${name}.${i}`);
}

export function blobNamedIn(headers: MsgHdrs | undefined): string | undefined {
  return headers?.get(BLOB_HEADER) || undefined;
}
