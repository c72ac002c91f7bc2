/**
 * Reads a stored bucket's files, wherever they are. A bucket that moves keeps its id, and leaves a descriptor with its new
 * location. So a search that began before the move follows it there, unless freezing has changed its layout.
 */

import { join, resolve } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import { type FileSystem, readWholeFile } from '../../base/file-system.js';
import { type Bucket, isFrozen } from '../../bucket/bucket.js';
import { DESCRIPTOR, decodeDescriptor } from '../../bucket/descriptor.js';
import {
  type BucketFile,
  FolderReader,
  MissingFile,
  type RangeReader,
  type RemoteTraffic,
} from '../../bucket/files.js';
import { unlessFailing } from '../probe.js';

/** A location within the store is recorded relative to it, so that the store can be moved. */
export function resolveLocation(storePath: string, home: string): string {
  return home.startsWith('s3://') ? home : resolve(storePath, home);
}

/** The bucket as the descriptor in its folder describes it. Undefined if there is no intact descriptor. */
export function readDescriptor(files: FileSystem, folder: string): Bucket | undefined {
  return unlessFailing(() => decodeDescriptor(readWholeFile(files, join(folder, DESCRIPTOR))))?.bucket;
}

export interface BucketAddress {
  readonly storePath: string;
  /** The bucket's folder in the store. Its Bloom filter stays here wherever the rest moves. */
  readonly folder: string;
  readonly bucket: Bucket;
  /** Set for maintenance, which reads frozen buckets too, and remote ones without the cache. */
  readonly isDirect?: boolean;
}

export class BucketFiles implements RangeReader {
  private readonly local: FolderReader;
  private away: RangeReader | undefined;
  private opening: Promise<RangeReader> | undefined;
  private hasFollowed: boolean | undefined;

  constructor(
    private readonly files: FileSystem,
    private readonly stored: BucketAddress,
  ) {
    this.local = new FolderReader(files, stored.folder);
  }

  get bytesRead(): number {
    return this.local.bytesRead + (this.away?.bytesRead ?? 0);
  }

  get traffic(): RemoteTraffic | undefined {
    return this.away?.traffic;
  }

  read(file: BucketFile, position: number, length: number): Promise<Buffer> {
    return this.isLocal(file) ? this.local.read(file, position, length) : this.readMoved(file, position, length);
  }

  pathOf(file: BucketFile): string {
    return (this.isLocal(file) ? this.local : (this.away ?? this.local)).pathOf(file);
  }

  reread(file: BucketFile, position: number, length: number): Promise<Buffer> | undefined {
    return this.isLocal(file) ? undefined : this.away?.reread?.(file, position, length);
  }

  close(): void {
    this.local.close();
    this.away?.close();
  }

  private isLocal(file: BucketFile): boolean {
    return file.role === 'filter' && !this.stored.bucket.inCluster;
  }

  private async readMoved(file: BucketFile, position: number, length: number): Promise<Buffer> {
    const { bucket, isDirect } = this.stored;
    if (bucket.home) this.opening ??= this.open(bucket);
    try {
      return await (this.opening ? await this.opening : this.local).read(file, position, length);
    } catch (error) {
      // Maintenance does not follow: nothing moves while it has the lock, and it must check the catalog's location.
      if (!(error instanceof MissingFile) || isDirect) throw error;
      this.hasFollowed ??= this.follow(file);
      if (!this.hasFollowed) throw error;
      return (await (this.opening as Promise<RangeReader>)).read(file, position, length);
    }
  }

  private follow(file: BucketFile): boolean {
    const described = readDescriptor(this.files, this.stored.folder);
    if (!described || described.home === this.stored.bucket.home) return false;
    if (described.layout !== this.stored.bucket.layout) {
      throw new LogidxError('BUCKET_DAMAGED', {
        message: `${this.pathOf(file)} is gone, because its bucket was frozen during the search.`,
        remedy: 'Search again.',
      });
    }
    this.away?.close();
    this.opening = this.open(described);
    return true;
  }

  private async open(bucket: Bucket): Promise<RangeReader> {
    const { files, stored } = this;
    const home = resolveLocation(stored.storePath, bucket.home as string);
    if (bucket.state === 'remote' || bucket.inCluster) {
      const { RemoteReader } = await import('./s3/remote-reader.js');
      const { cacheOf } = await import('./s3/store-cache.js');
      const remote = new RemoteReader(home, stored.isDirect ? undefined : cacheOf(files, stored.storePath));
      this.away = isFrozen(bucket)
        ? new (await import('./s3/remote-archive.js')).RemoteArchiveReader(remote, bucket)
        : remote;
    } else if (bucket.state === 'frozen') {
      this.away = new (await import('./archive.js')).ArchiveReader(files, home, bucket.journalBytes);
    } else {
      this.away = new FolderReader(files, home);
    }
    return this.away;
  }
}
