/** A frozen bucket's archive: a plain tar of its journal and then its descriptor, in a folder named by its id. */

import { Readable } from 'node:stream';
import type * as TarStream from 'tar-stream';
import { type FileSystem, type OpenFile, withFile } from '../../base/file-system.js';
import { requirePackage } from '../../base/package.js';
import type { Bucket } from '../../bucket/bucket.js';
import { DESCRIPTOR, decodeDescriptor, encodeDescriptor } from '../../bucket/descriptor.js';
import { type BucketFile, type Contents, MissingFile, type RangeReader, unreadable } from '../../bucket/files.js';

/** The journal is the first entry, and its name is short, so it follows one header. */
export const JOURNAL_AT = 512;
const CHUNK_BYTES = 1024 * 1024;

/** The archive's bytes in several chunks, so that the journal is not copied. */
export async function packArchive(bucket: Bucket, [journal]: Contents): Promise<Buffer[]> {
  const pack = requirePackage<typeof TarStream>('tar-stream').pack();
  pack.entry({ name: `${bucket.id}/${journal.name}`, mode: 0o600 }, journal.bytes);
  pack.entry({ name: `${bucket.id}/${DESCRIPTOR}`, mode: 0o600 }, encodeDescriptor({ bucket }));
  pack.finalize();
  const chunks: Buffer[] = [];
  for await (const chunk of pack as AsyncIterable<Buffer>) chunks.push(chunk);
  return chunks;
}

/** Whether the archive can be read to its end, and has an intact descriptor there. */
export function isArchiveWhole(files: FileSystem, path: string): Promise<boolean> {
  return withFile(files, path, 'read', async (file) => {
    const extract = requirePackage<typeof TarStream>('tar-stream').extract();
    const source = Readable.from(chunksOf(file), { highWaterMark: 1 });
    source.on('error', (error) => extract.destroy(error)).pipe(extract);
    try {
      let last: Buffer | undefined;
      for await (const entry of extract) {
        const chunks: Buffer[] = [];
        const mayBeDescriptor = (entry.header.size ?? 0) <= CHUNK_BYTES;
        for await (const chunk of entry as AsyncIterable<Buffer>) if (mayBeDescriptor) chunks.push(chunk);
        last = Buffer.concat(chunks);
      }
      return last !== undefined && decodeDescriptor(last) !== undefined;
    } catch {
      return false;
    } finally {
      source.destroy();
    }
  });
}

function* chunksOf(file: OpenFile): Generator<Buffer> {
  for (let at = 0, size = file.size(); at < size; at += CHUNK_BYTES) yield file.read(at, CHUNK_BYTES);
}

export class ArchiveReader implements RangeReader {
  bytesRead = 0;

  constructor(
    private readonly files: FileSystem,
    private readonly path: string,
    private readonly journalBytes: number,
  ) {}

  async read(file: BucketFile, position: number, length: number): Promise<Buffer> {
    if (file.role !== 'journal') throw new MissingFile(this, file, `has no ${file.name}, since the bucket is frozen`);
    try {
      const wanted = Math.max(Math.min(length, this.journalBytes - position), 0);
      const bytes = await withFile(this.files, this.path, 'read', (tar) => tar.read(JOURNAL_AT + position, wanted));
      this.bytesRead += bytes.length;
      return bytes;
    } catch (error) {
      throw unreadable(this, file, error);
    }
  }

  pathOf(): string {
    return this.path;
  }

  close(): void {}
}
