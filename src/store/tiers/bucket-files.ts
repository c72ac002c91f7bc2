/**
 * Reads a stored bucket's files, wherever they are. A bucket that moves keeps its id and its bytes, and leaves a note
 * of its new home. So a search that began before the move follows it there.
 */

import { join, resolve } from 'node:path';
import { systemCode } from '../../base/errors.js';
import { type FileSystem, readWholeFile } from '../../base/file-system.js';
import {
  BLOOM,
  type Bucket,
  type BucketFileName,
  FolderReader,
  MissingFile,
  type RangeReader,
  type RemoteTraffic,
} from '../../bucket/bucket.js';
import type { StoredBucket } from '../catalog/snapshot.js';

/** A home within the store is kept relative to it, so that the store can be moved. */
export function locate(storePath: string, home: string): string {
  return home.startsWith('s3://') ? home : resolve(storePath, home);
}

/** The bucket as the note in its folder describes it. Undefined if there is no intact note. */
export async function readNote(files: FileSystem, folder: string): Promise<Bucket | undefined> {
  const { decodeManifest, MANIFEST } = await import('../../bucket/manifest.js');
  try {
    return decodeManifest(readWholeFile(files, join(folder, MANIFEST)))?.bucket;
  } catch (error) {
    if (systemCode(error)) return undefined;
    throw error;
  }
}

export class BucketFiles implements RangeReader {
  private readonly local: FolderReader;
  private away: RangeReader | undefined;
  private opening: Promise<RangeReader> | undefined;
  private following: Promise<boolean> | undefined;

  constructor(
    private readonly files: FileSystem,
    private readonly stored: StoredBucket,
  ) {
    this.local = new FolderReader(files, stored.folder);
  }

  get bytesRead(): number {
    return this.local.bytesRead + (this.away?.bytesRead ?? 0);
  }

  get traffic(): RemoteTraffic | undefined {
    return this.away?.traffic;
  }

  read(name: BucketFileName, position: number, length: number): Promise<Buffer> {
    return this.isLocal(name) ? this.local.read(name, position, length) : this.readAtHome(name, position, length);
  }

  pathOf(name: BucketFileName): string {
    return (this.isLocal(name) ? this.local : (this.away ?? this.local)).pathOf(name);
  }

  reread(name: BucketFileName, position: number, length: number): Promise<Buffer> | undefined {
    return this.isLocal(name) ? undefined : this.away?.reread?.(name, position, length);
  }

  close(): void {
    this.local.close();
    this.away?.close();
  }

  private isLocal(name: BucketFileName): boolean {
    return name === BLOOM && !this.stored.bucket.inCluster;
  }

  private async readAtHome(name: BucketFileName, position: number, length: number): Promise<Buffer> {
    const { bucket, isDirect } = this.stored;
    if (bucket.home) this.opening ??= this.open(bucket);
    try {
      return await (this.opening ? await this.opening : this.local).read(name, position, length);
    } catch (error) {
      // Nothing moves during upkeep, which must see the home that the catalog names.
      if (!(error instanceof MissingFile) || isDirect) throw error;
      this.following ??= this.follow();
      if (!(await this.following)) throw error;
      return (await (this.opening as Promise<RangeReader>)).read(name, position, length);
    }
  }

  private async follow(): Promise<boolean> {
    const noted = await readNote(this.files, this.stored.folder);
    if (!noted || noted.home === this.stored.bucket.home) return false;
    this.away?.close();
    this.opening = this.open(noted);
    return true;
  }

  private async open(bucket: Bucket): Promise<RangeReader> {
    const { files, stored } = this;
    const home = locate(stored.storePath, bucket.home as string);
    if (bucket.state === 'remote') {
      const { RemoteReader } = await import('./s3/remote-reader.js');
      const { cacheOf } = await import('./s3/store-cache.js');
      this.away = new RemoteReader(home, stored.isDirect ? undefined : cacheOf(files, stored.storePath));
    } else if (bucket.state === 'frozen') {
      this.away = new (await import('./archive.js')).ArchiveReader(files, home, bucket.journalBytes);
    } else {
      this.away = new FolderReader(files, home);
    }
    return this.away;
  }
}
