/**
 * Lets the commands that free space run on a full disk. When a write to the store's disk runs out of space, files that
 * can be made again are removed until it succeeds: the cache, then lexicons, then filters, then the spare catalog. The
 * lexicons and filters wait in memory, where the command can still read them, and are put back at the end.
 *
 * Invariant: the journals and the catalog stay, so searches stay right meanwhile, and after a crash `fsck --repair`
 * rewrites the buckets that lack a file.
 */

import { basename, dirname, join } from 'node:path';
import { LogidxError, systemCode } from '../../base/errors.js';
import { type FileSystem, isDiskFull, type OpenFile, readWholeFile, replaceFile } from '../../base/file-system.js';
import { diskBytesOf } from '../../bucket/bucket.js';
import { fileNames } from '../../bucket/layouts.js';
import { CatalogReader, SPARE_CATALOG } from '../catalog/catalog-reader.js';
import { isBucket, MANIFEST_SUFFIX } from '../catalog/entry.js';
import { existingFolderAbove } from '../probe.js';
import { CACHE_FOLDER, type IndexFolder, StoreFolder } from '../store-folder.js';
import { MAINTENANCE_ROLE } from './compactor.js';
import { MAINTENANCE_LOCK } from './lock.js';

/** Several times the largest bucket. If this is not enough, something else is taking the space as it comes free. */
const MAX_BORROWED_BYTES = 128 * 1024 * 1024;
const UNFINISHED_ARCHIVE = '.tar.new';

/** `work` is given the same store, on a file system whose writes free the space that they need. */
export async function withBorrowedSpace<T>(
  store: StoreFolder,
  work: (store: StoreFolder) => Promise<T>,
  warn: (message: string) => void,
): Promise<T> {
  const lender = new Lender(store);
  try {
    return await work(new StoreFolder(lender.files, store.path));
  } finally {
    await lender.restore(warn);
  }
}

class Lender {
  readonly files: FileSystem;
  private readonly loans: { id: string; folder: string; name: string; bytes: Buffer }[] = [];

  constructor(private readonly store: StoreFolder) {
    const { files } = store;
    this.files = {
      open: (path, mode) => {
        const loan = mode === 'read' && this.loans.find(({ folder, name }) => join(folder, name) === join(path));
        if (loan) return lentFile(loan.bytes);
        const file = this.withSpace(path, () => files.open(path, mode));
        const write = file.write.bind(file);
        file.write = (position, bytes) => this.withSpace(path, () => write(position, bytes), bytes.length);
        return file;
      },
      makeFolder: (path) => this.withSpace(path, () => files.makeFolder(path)),
      rename: (from, to) => this.withSpace(to, () => files.rename(from, to)),
      tryLock: (path) => this.withSpace(path, () => files.tryLock(path)),
      list: (path) => files.list(path),
      stat: (path) => files.stat(path),
      realPath: (path) => files.realPath(path),
      link: (from, to) => files.link(from, to),
      remove: (path) => files.remove(path),
      syncFolder: (path) => files.syncFolder(path),
      otherOwnerOf: (folder) => files.otherOwnerOf(folder),
    };
  }

  async restore(warn: (message: string) => void): Promise<void> {
    if (this.loans.length === 0) return;
    let release: (() => void) | undefined;
    try {
      release = await this.store.lock(MAINTENANCE_LOCK);
      for (const index of this.store.indexes()) await this.restoreIndex(index);
    } catch (error) {
      if (!systemCode(error) && !(error instanceof LogidxError)) throw error;
      warn(
        'Some lexicons or filters were removed to make room, so searches read more. Free some space, and run "logidx fsck --repair".',
      );
    } finally {
      release?.();
    }
  }

  private async restoreIndex(index: IndexFolder): Promise<void> {
    const { files } = index;
    files.remove(join(index.path, 'staging', MAINTENANCE_ROLE));
    const catalog = new CatalogReader(index).refresh();
    for (const { id, folder, name, bytes } of this.loans) {
      const bucket = folder === index.bucketPath(id) ? await catalog.bucket(id) : undefined;
      if (!bucket || (bucket.home && fileNames('index').includes(name)) || files.stat(join(folder, name))) continue;
      await replaceFile(files, folder, name, bytes).catch((error) => {
        if (!isDiskFull(error) || !removeSpare(index)) throw error;
        return replaceFile(files, folder, name, bytes);
      });
    }
  }

  private withSpace<T>(path: string, write: () => T, bytes = 0): T {
    for (;;) {
      try {
        return write();
      } catch (error) {
        if (!isDiskFull(error) || !this.isOnSameDisk(path) || !this.freeSpace(path, bytes)) throw error;
      }
    }
  }

  /** Cold buckets and archives may be outside the store and on its disk, or inside it and on another. */
  private isOnSameDisk(path: string): boolean {
    const { files } = this.store;
    const deviceOf = (folder: string): string | undefined => files.stat(folder)?.device;
    return deviceOf(existingFolderAbove(files, path)) === deviceOf(join(this.store.path, 'indexes'));
  }

  /** An archive can take more space than freezing its bucket frees. A loan for it could never be returned. */
  private outgrowsItsBucket(path: string, bytes: number): boolean {
    if (!path.endsWith(UNFINISHED_ARCHIVE)) return false;
    const index = this.store.index(basename(dirname(path)));
    const id = basename(path, UNFINISHED_ARCHIVE);
    const bucket = new CatalogReader(index)
      .refresh()
      .entries.filter(isBucket)
      .find((each) => each.id === id);
    if (bucket) return bytes > diskBytesOf(bucket) - (bucket.lexicon?.filterBytes ?? 0);
    // A write cannot wait for a manifest to be read, so a sealed bucket is measured by its folder.
    const sizeOf = (name: string): number => index.files.stat(join(index.bucketPath(id), name))?.bytes ?? 0;
    const freed = fileNames('journal', 'index').reduce((sum, name) => sum + sizeOf(name), 0);
    return index.files.stat(index.bucketPath(id)) !== undefined && bytes > freed;
  }

  /** Returns false if there is nothing left to remove. */
  private freeSpace(forPath: string, forBytes: number): boolean {
    const { files, path } = this.store;
    const canGo = (file: string): boolean => !forPath.startsWith(file) && files.stat(file) !== undefined;
    const removed = (file: string): boolean => {
      if (!canGo(file)) return false;
      files.remove(file);
      return true;
    };
    if (removed(join(path, CACHE_FOLDER))) return true;
    if (forPath.includes(MANIFEST_SUFFIX) || this.outgrowsItsBucket(forPath, forBytes)) return false;
    if (this.loans.reduce((sum, { bytes }) => sum + bytes.length, 0) >= MAX_BORROWED_BYTES) return false;
    const indexes = this.store.indexes();
    for (const name of fileNames('index', 'filter')) {
      for (const index of indexes) {
        // The oldest buckets lend first, since they are searched least and frozen first.
        const ids = files.list(index.buckets).sort();
        const id = ids.find((id) => canGo(join(index.bucketPath(id), name)));
        if (!id) continue;
        const folder = index.bucketPath(id);
        this.loans.push({ id, folder, name, bytes: readWholeFile(files, join(folder, name)) });
        return removed(join(folder, name));
      }
    }
    return indexes.some(removeSpare);
  }
}

function lentFile(bytes: Buffer): OpenFile {
  const refuse = (): never => {
    throw new Error('A lent file is open only for reading.');
  };
  return {
    size: () => bytes.length,
    read: (position, length) => bytes.subarray(position, position + length),
    write: refuse,
    truncate: refuse,
    sync: refuse,
    close() {},
  };
}

/** The next commit that has enough space writes the spare again. */
function removeSpare({ files, path }: IndexFolder): boolean {
  const isThere = files.stat(join(path, SPARE_CATALOG)) !== undefined;
  if (isThere) files.remove(join(path, SPARE_CATALOG));
  return isThere;
}
