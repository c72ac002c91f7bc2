/**
 * A cluster's frozen bucket: its filter stays in `PREFIX/INDEX/ID/`, and its archive is
 * `PREFIX/frozen.archives/INDEX/ID.tar`. Archives have their own folder, so that an S3 rule can send only them to Glacier.
 */

import type { Bucket } from '../../../bucket/bucket.js';
import { type BucketFile, MissingFile, type RangeReader, type RemoteTraffic } from '../../../bucket/files.js';
import { JOURNAL_AT } from '../archive.js';
import { clientFor } from './s3-client.js';

/** `home` is the URL of the bucket's folder. No index can have the name of the archives' folder. */
export function archiveUrlOf(home: string): string {
  return home.replace(/\/([^/]+\/[^/]+)$/, '/frozen.archives/$1.tar');
}

export class RemoteArchiveReader implements RangeReader {
  private readonly url: string;
  private archiveBytes = 0;

  constructor(
    private readonly folder: RangeReader,
    private readonly bucket: Bucket,
  ) {
    this.url = archiveUrlOf(bucket.home as string);
  }

  get bytesRead(): number {
    return this.folder.bytesRead + this.archiveBytes;
  }

  get traffic(): RemoteTraffic | undefined {
    return this.folder.traffic;
  }

  async read(file: BucketFile, position: number, length: number): Promise<Buffer> {
    if (file.role === 'filter') return this.folder.read(file, position, length);
    if (file.role !== 'journal') throw new MissingFile(this, file, `has no ${file.name}, since the bucket is frozen`);
    const [start, end] = [position, Math.min(position + length, this.bucket.journalBytes)].map((at) => JOURNAL_AT + at);
    if (start >= end) return Buffer.alloc(0);
    const bytes = await clientFor(this.url).get(this.url, { start, end }, this.traffic);
    if (!bytes) throw new MissingFile(this, file);
    this.archiveBytes += bytes.length;
    return bytes;
  }

  reread(file: BucketFile, position: number, length: number): Promise<Buffer> | undefined {
    return file.role === 'filter' ? this.folder.reread?.(file, position, length) : this.read(file, position, length);
  }

  pathOf(file: BucketFile): string {
    return file.role === 'filter' ? this.folder.pathOf(file) : this.url;
  }

  close(): void {}
}
