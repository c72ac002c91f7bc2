/**
 * A source's text as UTF-8, less any byte-order mark and the NULs before it. Offsets and fingerprints are of this text,
 * so a file, its gzip and its copy in an archive are all the same source.
 */

import { readSync } from 'node:fs';
import { decodingOf } from './decoding.js';

export interface SourceBytes {
  /** The offset of the next read. */
  readonly position: number;
  /** Whether a seek is possible without reading. */
  readonly isRandomAccess: boolean;
  /** Returns at most this many bytes, which are valid until the next call, or none at the end. */
  read(most: number): Promise<Buffer>;
  seek(position: number): Promise<void>;
  /** Short samples from all through the source. A stream is read again to get them only if `atAnyCost`. */
  probes(atAnyCost: boolean): Promise<Buffer[]>;
  /** Promises that no seek will follow, so that no chunks need be kept for one. */
  goForward(): void;
  close(): Promise<void>;
}

/** Large enough that the checkpoint after each chunk costs little, and small enough to stay in the CPU's cache. */
export const CHUNK_BYTES = 1024 * 1024;
const PROBE_BYTES = 4096;
const PROBE_COUNT = 48;
/** A longer run of NULs is taken for a hole in a sparse file, and its end is found by a binary search. */
const MAX_NUL_SCAN_BYTES = 256 * 1024 * 1024;

const NULS = Buffer.alloc(CHUNK_BYTES);
const isAllNul = (bytes: Buffer): boolean => bytes.equals(NULS.subarray(0, bytes.length));

export interface OpenFile {
  readonly descriptor: number;
  readonly size: number;
}

export function readAt({ descriptor, size }: OpenFile, position: number, into: Buffer): Buffer {
  return into.subarray(0, readSync(descriptor, into, 0, Math.max(Math.min(into.length, size - position), 0), position));
}

export async function* chunksOf(file: OpenFile): AsyncGenerator<Buffer> {
  for (let position = 0; ; ) {
    const chunk = readAt(file, position, Buffer.allocUnsafe(Math.min(CHUNK_BYTES, file.size - position)));
    if (chunk.length === 0) return;
    position += chunk.length;
    yield chunk;
  }
}

/** The buffer of the file that was last closed. A new one for each file would make V8 collect garbage very often. */
let spareBuffer: Buffer | undefined;

export class FileBytes implements SourceBytes {
  readonly isRandomAccess = true;
  position = 0;
  private borrowed: Buffer | undefined = undefined;
  /** The offset in the file at which the text starts. */
  readonly start: number;
  private end: number | undefined;

  constructor(
    private readonly file: OpenFile,
    markBytes: number,
  ) {
    this.start = this.pastNuls(markBytes);
  }

  private get buffer(): Buffer {
    if (!this.borrowed) [this.borrowed, spareBuffer] = [spareBuffer ?? Buffer.allocUnsafe(CHUNK_BYTES), undefined];
    return this.borrowed.subarray(0, this.file.size);
  }

  async read(most: number): Promise<Buffer> {
    this.end ??= this.beforeNuls();
    const length = Math.max(Math.min(most, this.end - this.start - this.position), 0);
    const chunk = readAt(this.file, this.start + this.position, this.buffer.subarray(0, length));
    this.position += chunk.length;
    return chunk;
  }

  async seek(position: number): Promise<void> {
    this.position = position;
  }

  async probes(): Promise<Buffer[]> {
    const end = this.end ?? this.file.size;
    const count = Math.min(Math.ceil((end - this.start) / PROBE_BYTES), PROBE_COUNT);
    const all = Buffer.allocUnsafe(count * PROBE_BYTES);
    return Array.from({ length: count }, (_, i) => {
      const probeEnd = this.start + Math.round(((end - this.start) * (i + 1)) / count);
      const probe = all.subarray(i * PROBE_BYTES, (i + 1) * PROBE_BYTES);
      return readAt(this.file, Math.max(probeEnd - PROBE_BYTES, this.start), probe);
    });
  }

  goForward(): void {}

  async close(): Promise<void> {
    spareBuffer ??= this.borrowed;
    this.borrowed = undefined;
  }

  /** A writer that does not append leaves NULs where a copytruncate cut the file. */
  private pastNuls(from: number): number {
    const { file, buffer } = this;
    if (readAt(file, from, buffer.subarray(0, 1))[0] !== 0) return from;
    let at = from;
    for (let stride = buffer.length; at < file.size; ) {
      const probe = Math.min(at + stride, file.size) - Math.min(buffer.length, file.size - at);
      const chunk = readAt(file, probe, buffer);
      if (isAllNul(chunk)) at = probe + buffer.length;
      else if (probe === at) return at + chunk.findIndex((byte) => byte !== 0);
      if (at < MAX_NUL_SCAN_BYTES) continue;
      stride = Math.max(isAllNul(chunk) ? stride * 2 : Math.floor(stride / 4), buffer.length);
    }
    return file.size;
  }

  /** A writer that sets its file's size in advance has NULs where its next lines will go. */
  private beforeNuls(): number {
    const { file, buffer } = this;
    if (readAt(file, Math.max(file.size - 1, 0), buffer.subarray(0, 1))[0] !== 0) return file.size;
    for (let end = file.size; end > this.start && file.size - end < MAX_NUL_SCAN_BYTES; end -= buffer.length) {
      const from = Math.max(end - buffer.length, 0);
      const chunk = readAt(file, from, buffer.subarray(0, end - from));
      if (!isAllNul(chunk)) return from + chunk.findLastIndex((byte) => byte !== 0) + 1;
    }
    return file.size;
  }
}

export async function* decoded(chunks: AsyncIterable<Buffer>, encoding: string | undefined): AsyncGenerator<Buffer> {
  let convert: ((chunk: Buffer) => Buffer) | undefined;
  let head: Buffer | undefined = Buffer.alloc(0);
  let hasBegun = false;
  for await (let chunk of chunks) {
    if (head) {
      head = Buffer.concat([head, chunk]);
      const decoding = decodingOf(head, encoding);
      if (head.length < decoding.markBytes) continue;
      [convert, chunk, head] = [decoding.convert, head.subarray(decoding.markBytes), undefined];
    }
    if (convert) chunk = convert(chunk);
    if (!hasBegun && isAllNul(chunk)) continue;
    const first: number = hasBegun ? 0 : chunk.findIndex((byte) => byte !== 0);
    hasBegun ||= first >= 0;
    if (hasBegun && chunk.length > 0) yield chunk.subarray(first);
  }
}

/** This much is enough to seek back over the longest event, or a small member, without unpacking it again. */
const KEPT_BYTES = 12 * 1024 * 1024;

/** The bytes of a source that must be unpacked or decoded. A seek to before the kept chunks restarts the stream. */
export class StreamBytes implements SourceBytes {
  readonly isRandomAccess = false;
  position = 0;
  private chunks: AsyncIterator<Buffer>;
  private kept: Buffer[] = [];
  private keptFrom = 0;
  private keptTo = 0;
  private keeps = true;

  constructor(
    first: AsyncIterable<Buffer>,
    /** A pipe cannot be read again. */
    private readonly again: () => AsyncIterable<Buffer> = async function* () {},
  ) {
    this.chunks = first[Symbol.asyncIterator]();
  }

  async read(most: number): Promise<Buffer> {
    while (this.position >= this.keptTo) {
      const { done, value } = await this.chunks.next();
      if (done) return Buffer.alloc(0);
      while (this.kept.length > 0 && (!this.keeps || this.keptTo - this.keptFrom > KEPT_BYTES)) {
        this.keptFrom += (this.kept.shift() as Buffer).length;
      }
      this.kept.push(value);
      this.keptTo += value.length;
    }
    let i = this.kept.length - 1;
    let start = this.keptTo - this.kept[i].length;
    while (start > this.position) start -= this.kept[--i].length;
    const chunk = this.kept[i].subarray(this.position - start, this.position - start + most);
    this.position += chunk.length;
    return chunk;
  }

  async seek(position: number): Promise<void> {
    if (position < this.keptFrom) {
      await this.close();
      this.chunks = this.again()[Symbol.asyncIterator]();
      this.kept = [];
      this.keptFrom = this.keptTo = 0;
    }
    this.position = position;
  }

  async probes(atAnyCost: boolean): Promise<Buffer[]> {
    let probes: Buffer[] = [];
    let stride = 1;
    let count = 0;
    let last: Buffer | undefined;
    for await (const chunk of atAnyCost ? this.again() : this.kept) {
      last = Buffer.from(chunk.subarray(-PROBE_BYTES));
      if (count++ % stride === 0) probes.push(last);
      if (probes.length < 2 * PROBE_COUNT) continue;
      probes = probes.filter((_, i) => i % 2 === 0);
      stride *= 2;
    }
    return last && probes.at(-1) !== last ? [...probes, last] : probes;
  }

  goForward(): void {
    this.keeps = false;
  }

  async close(): Promise<void> {
    await this.chunks.return?.();
  }
}

/** Up to `length` bytes from `position`, which are the caller's to keep. */
export async function readRange(bytes: SourceBytes, position: number, length: number): Promise<Buffer> {
  await bytes.seek(position);
  const chunks: Buffer[] = [];
  for (let left = length; left > 0; ) {
    const chunk = await bytes.read(left);
    if (chunk.length === 0) break;
    chunks.push(Buffer.from(chunk));
    left -= chunk.length;
  }
  return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}
