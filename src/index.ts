/** The public library. Everything that is not exported here is private, and may change in any release. */

import { disk } from './base/file-system.js';
import type { IngestOptions, IngestSummary } from './ingest/options.js';
import { LibrarySearch } from './search/library-search.js';
import type { Search, SearchOptions } from './search/options.js';
import type { BucketInfo } from './store/bucket-info.js';
import { locateStore, StoreFolder } from './store/store-folder.js';

export { LogidxError } from './base/errors.js';
export type { IngestOptions, IngestProgress, IngestSummary, Notice } from './ingest/options.js';
export type { Result, SearchStats } from './search/options.js';
export type { BucketInfo, Search, SearchOptions };

/** A store holds no file or thread between calls, so there is nothing to close. */
export interface Store {
  readonly path: string;
  /** Adds what is new in files and folders, or `-` for standard input. It makes the store if there is none. */
  ingest(paths: string | readonly string[], options?: IngestOptions): Promise<IngestSummary>;
  /** Throws at once if the query is malformed. The results come newest first, as they are read. */
  search(query: string, options?: SearchOptions): Search;
  buckets(): Promise<BucketInfo[]>;
  /** @internal */
  readonly folder: StoreFolder;
}

/**
 * Opens the store in a folder, which need not exist yet. By default that is `LOGIDX_DATA`, else the nearest `.logidx`
 * in or above the working directory, else one in it.
 */
export async function open(path?: string): Promise<Store> {
  const folder = new StoreFolder(disk, locateStore(path));
  return {
    path: folder.path,
    folder,
    ingest: async (paths, options = {}) => (await import('./ingest/ingest.js')).ingest(folder, [paths].flat(), options),
    search: (query, options = {}) => new LibrarySearch(folder, query, options),
    buckets: async () => (await import('./store/bucket-list.js')).listBuckets(folder),
  };
}
