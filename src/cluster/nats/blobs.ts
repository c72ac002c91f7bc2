/**
 * Keeps what is too large for one message as numbered pieces in a stream. NATS's own object store would do, but a read
 * of it waits for ever if the object is removed meanwhile.
 *
 * A blob is named `KIND_TIME_RANDOM_PIECES`, is written before anything refers to it, and never changes.
 */

import { randomBytes } from 'node:crypto';
import { type MsgHdrs, headers as newHeaders } from '@nats-io/transport-node';
import type { Link } from './link.js';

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

export class Blobs {
  constructor(private readonly link: Link) {}

  ensure(replicas: number | undefined): Promise<void> {
    return this.link.ensureStream({ name: STREAM, subjects: [`${SUBJECT}.>`] }, replicas);
  }

  async put(kind: BlobKind, bytes: Uint8Array): Promise<string> {
    const { link } = this;
    const size = link.maxBodyBytes;
    const pieces = Math.ceil(bytes.length / size);
    const name = [kind, Date.now(), randomBytes(6).toString('hex'), pieces].join('_');
    for (let i = 0; i < pieces; i++)
      await link.ask(() => link.js.publish(`${SUBJECT}.${name}.${i}`, bytes.subarray(i * size, (i + 1) * size)));
    return name;
  }

  /** Undefined if it has been removed. */
  async get(name: string): Promise<Buffer | undefined> {
    const { link } = this;
    const pieces: Uint8Array[] = [];
    for (let i = 0; i < Number(name.split('_')[3]); i++) {
      const piece = await link.ask(() => link.streams.getMessage(STREAM, { last_by_subj: `${SUBJECT}.${name}.${i}` }));
      if (!piece) return undefined;
      pieces.push(piece.data);
    }
    return Buffer.concat(pieces);
  }

  async remove(name: string): Promise<void> {
    await this.link.ask(() => this.link.streams.purge(STREAM, { filter: `${SUBJECT}.${name}.*` }));
  }

  async list(): Promise<BlobInfo[]> {
    const { state } = await this.link.ask(() => this.link.streams.info(STREAM, { subjects_filter: `${SUBJECT}.*.0` }));
    return Object.keys(state.subjects ?? {}).map((subject) => {
      const name = subject.split('.')[2];
      const [kind, madeAt] = name.split('_');
      return { name, kind: kind as BlobKind, madeAt: Number(madeAt) };
    });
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
}

export function blobNamedIn(headers: MsgHdrs | undefined): string | undefined {
  return headers?.get(BLOB_HEADER) || undefined;
}
