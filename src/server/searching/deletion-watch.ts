/**
 * Tells the server when another process has deleted events, so that it can drop the results that may have their text.
 *
 * Results are copies of events, like the blocks in the store's cache. Every deletion ends by removing that folder,
 * even on a full disk, and routine maintenance never does. So results stay valid for as long as that folder exists.
 */

import { setMaxListeners } from 'node:events';
import { closeSync, fstatSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { statOrNothing } from '../../ingest/discover/walk.js';
import { CATALOG } from '../../store/catalog/catalog-reader.js';
import { CACHE_FOLDER, type StoreFolder } from '../../store/store-folder.js';
import { HttpError } from '../http-error.js';

const CHECK_MILLISECONDS = 100;

/** Something on disk that a deletion changes. */
interface Sentinel {
  hasChanged(): boolean;
  close(): void;
}

export class DeletionWatch {
  private current: { readonly sentinel: Sentinel; readonly controller: AbortController } | undefined;
  /** Polls, so that the disk space of dropped results is freed even if nobody asks for them again. */
  private readonly timer = setInterval(() => this.check(), CHECK_MILLISECONDS).unref();

  constructor(private readonly store: StoreFolder) {}

  /** Gives a signal that aborts at the next deletion. Get it before the search starts. */
  next(): AbortSignal {
    this.check();
    this.current ??= {
      sentinel: cacheFolderOf(this.store) ?? catalogsOf(this.store),
      controller: new AbortController(),
    };
    const { signal } = this.current.controller;
    setMaxListeners(0, signal);
    return signal;
  }

  async failingIfAnyDuring(work: () => Promise<void>): Promise<void> {
    const deleted = this.next();
    await work();
    this.check();
    deleted.throwIfAborted();
  }

  /** Call before giving out results, since a deletion may have ended a moment ago. */
  check(): void {
    const { current } = this;
    if (!current?.sentinel.hasChanged()) return;
    this.current = undefined;
    current.sentinel.close();
    const message = 'The results were dropped, because events may have been deleted since the search began.';
    current.controller.abort(new HttpError(410, message, 'Run the search again.'));
  }

  close(): void {
    clearInterval(this.timer);
    this.current?.sentinel.close();
    this.current = undefined;
  }
}

/** Undefined if the folder cannot be made. It is held open, so that a new folder cannot reuse its inode. */
function cacheFolderOf({ files, path: storePath }: StoreFolder): Sentinel | undefined {
  const path = join(storePath, CACHE_FOLDER);
  try {
    files.makeFolder(path);
    const descriptor = openSync(path, 'r');
    const { ino } = fstatSync(descriptor);
    return { hasChanged: () => statOrNothing(path)?.ino !== ino, close: () => closeSync(descriptor) };
  } catch {
    return undefined;
  }
}

/** The fallback for a full disk. A deletion rewrites each catalog, and little else does while the disk is full. */
function catalogsOf(store: StoreFolder): Sentinel {
  const paths = store.indexes().map(({ path }) => join(path, CATALOG));
  const identify = (): string =>
    paths
      .map(statOrNothing)
      .map((stats) => `${stats?.ino} ${stats?.ctimeMs}`)
      .join();
  const before = identify();
  return { hasChanged: () => identify() !== before, close() {} };
}
