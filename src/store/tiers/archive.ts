/** A frozen bucket's archive: a plain tar of its journal and then its manifest, in a folder named by its id. */

import { buffer } from 'node:stream/consumers';
import type * as TarStream from 'tar-stream';
import { type FileSystem, withFile } from '../../base/file-system.js';
import { requirePackage } from '../../base/package.js';
import type { Bucket } from '../../bucket/bucket.js';
import { type BucketFile, type Contents, MissingFile, type RangeReader, unreadable } from '../../bucket/files.js';
import { decodeManifest, encodeManifest, MANIFEST } from '../../bucket/manifest.js';

/** The journal is the first entry, and its name is short, so it follows one header. */
export const JOURNAL_AT = 512;

export function packArchive(bucket: Bucket, [journal]: Contents): Promise<Buffer> {
  const pack = requirePackage<typeof TarStream>('tar-stream').pack();
  pack.entry({ name: `${bucket.id}/${journal.name}`, mode: 0o600 }, journal.bytes);
  pack.entry({ name: `${bucket.id}/${MANIFEST}`, mode: 0o600 }, encodeManifest({ bucket }));
  pack.finalize();
  return buffer(pack as AsyncIterable<Buffer>);
}

/** Whether the archive can be read to its end, and has an intact manifest there. */
export async function isArchiveWhole(archive: Buffer): Promise<boolean> {
  const extract = requirePackage<typeof TarStream>('tar-stream').extract();
  extract.end(archive);
  try {
    let last: Buffer | undefined;
    for await (const entry of extract) last = await buffer(entry as AsyncIterable<Buffer>);
    return last !== undefined && decodeManifest(last) !== undefined;
  } catch {
    return false;
  }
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
