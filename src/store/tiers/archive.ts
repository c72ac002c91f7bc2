/** A frozen bucket's archive: a plain tar of `ID/journal.gz`, then `ID/bucket.json`. */

import { buffer } from 'node:stream/consumers';
import type * as TarStream from 'tar-stream';
import type { FileSystem } from '../../base/file-system.js';
import { withFile } from '../../base/file-system.js';
import { requirePackage } from '../../base/package.js';
import {
  type Bucket,
  type BucketFileName,
  JOURNAL,
  MissingFile,
  type RangeReader,
  unreadable,
} from '../../bucket/bucket.js';
import { decodeManifest, encodeManifest, MANIFEST } from '../../bucket/manifest.js';

/** The journal is the first entry, and its name is short, so it follows one header. */
const JOURNAL_AT = 512;

export function packArchive(bucket: Bucket, journal: Buffer): Promise<Buffer> {
  const pack = requirePackage<typeof TarStream>('tar-stream').pack();
  pack.entry({ name: `${bucket.id}/${JOURNAL}`, mode: 0o600 }, journal);
  pack.entry({ name: `${bucket.id}/${MANIFEST}`, mode: 0o600 }, encodeManifest({ bucket }));
  pack.finalize();
  return buffer(pack as AsyncIterable<Buffer>);
}

/** Whether tar can read it to its end, where an intact manifest stands. */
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

  async read(name: BucketFileName, position: number, length: number): Promise<Buffer> {
    if (name !== JOURNAL) throw new MissingFile(this, name, `has no ${name}, since the bucket is frozen`);
    try {
      const wanted = Math.max(Math.min(length, this.journalBytes - position), 0);
      const bytes = await withFile(this.files, this.path, 'read', (file) => file.read(JOURNAL_AT + position, wanted));
      this.bytesRead += bytes.length;
      return bytes;
    } catch (error) {
      throw unreadable(this, name, error);
    }
  }

  pathOf(): string {
    return this.path;
  }

  close(): void {}
}
