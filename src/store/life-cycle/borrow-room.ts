/**
 * Lets the commands that free space run on a full disk. When a write in the store finds no room, files that can be made
 * again are removed until it does: the cache, then warm buckets' lexicons and filters, then the spare catalog.
 *
 * Invariant: no journal or catalog is touched, so searches stay right meanwhile, and after a crash `fsck --repair`
 * rebuilds what is missing.
 */

import { join, sep } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import { type FileSystem, isDiskFull, replaceFile } from '../../base/file-system.js';
import { plural } from '../../base/text.js';
import { BLOOM, JOURNAL, TSIDX } from '../../bucket/bucket.js';
import { readContents } from '../../bucket/contents.js';
import { SPARE_CATALOG } from '../catalog.js';
import { type StoredBucket, withBucket } from '../snapshot.js';
import { CACHE_FOLDER, StoreFolder } from '../store-folder.js';
import type { Keeper } from './keeper.js';
import { withUpkeep } from './upkeep-lock.js';

/** Several times the largest bucket. If this is not enough, something else is taking the room as it comes free. */
const MAX_BORROWED_BYTES = 128 * 1024 * 1024;

/** `work` is given the same store, with writes that make their own room. */
export async function withBorrowedRoom<T>(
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
  /** The folders of the buckets that have given up a file, by index. */
  private readonly lent = new Map<string, Set<string>>();
  private lentBytes = 0;

  constructor(private readonly store: StoreFolder) {
    const { files } = store;
    this.files = {
      open: (path, mode) => {
        const file = this.withRoom(path, () => files.open(path, mode));
        const write = file.write.bind(file);
        file.write = (position, bytes) => this.withRoom(path, () => write(position, bytes));
        return file;
      },
      makeFolder: (path) => this.withRoom(path, () => files.makeFolder(path)),
      rename: (from, to) => this.withRoom(to, () => files.rename(from, to)),
      tryLock: (path) => this.withRoom(path, () => files.tryLock(path)),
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
    for (const [name, folders] of this.lent) {
      try {
        await withUpkeep(this.store, async (keeperOf) => {
          const keeper = await keeperOf(name);
          for (const stored of keeper.buckets()) if (folders.has(stored.folder)) await rebuild(keeper, stored);
        });
      } catch (error) {
        if (!(error instanceof LogidxError)) throw error;
        warn(
          `To make room, up to ${plural(folders.size, 'bucket')} of index ${name} gave up a lexicon or filter, so searches read more. Free some space, and run "logidx fsck --repair".`,
        );
      }
    }
  }

  private withRoom<T>(path: string, write: () => T): T {
    for (;;) {
      try {
        return write();
      } catch (error) {
        if (!isDiskFull(error) || !path.startsWith(this.store.path + sep) || !this.makeRoom(path)) throw error;
      }
    }
  }

  /** Returns false if there is nothing left to remove. */
  private makeRoom(forPath: string): boolean {
    const { files, path } = this.store;
    const removed = (folder: string, name: string): boolean => {
      if (forPath.startsWith(join(folder, name)) || !files.list(folder).includes(name)) return false;
      files.remove(join(folder, name));
      return true;
    };
    if (removed(path, CACHE_FOLDER)) return true;
    if (this.lentBytes >= MAX_BORROWED_BYTES) return false;
    const indexes = this.store.indexes();
    for (const name of [TSIDX, BLOOM]) {
      for (const index of indexes) {
        // The oldest are searched least, and are the first to be frozen.
        for (const folder of files
          .list(index.buckets)
          .sort()
          .map((id) => index.bucketPath(id))) {
          const bytes = files.stat(join(folder, name))?.bytes ?? 0;
          if (!files.stat(join(folder, JOURNAL)) || !removed(folder, name)) continue;
          this.lent.set(index.name, (this.lent.get(index.name) ?? new Set<string>()).add(folder));
          this.lentBytes += bytes;
          return true;
        }
      }
    }
    // The commit that this write leads to makes the spare again.
    return indexes.some((index) => forPath.startsWith(index.path + sep) && removed(index.path, SPARE_CATALOG));
  }
}

/** Writes only what is missing, since there may be no room for a second copy of the rest. */
async function rebuild(keeper: Keeper, stored: StoredBucket): Promise<void> {
  const { files } = keeper.index;
  const names = stored.bucket.home ? ([BLOOM] as const) : ([TSIDX, BLOOM] as const);
  const missing = names.filter((name) => !files.stat(join(stored.folder, name)));
  if (missing.length === 0) return;
  const { bucket, contents } = await withBucket(files, stored, (reader) => readContents(reader, stored.bucket));
  if (JSON.stringify(bucket.lexicon) !== JSON.stringify(stored.bucket.lexicon)) return keeper.move(stored);
  for (const name of missing) await replaceFile(files, stored.folder, name, contents[name]);
}
