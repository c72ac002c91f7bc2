/** Searches a local store in worker threads: for a search with a time limit, and for the UI. */

import { inWorkerThread, type ThreadOptions } from '../../base/threads/rpc.js';
import { WorkerPool } from '../../base/threads/worker-pool.js';
import type { SearchService } from './service.js';
import { WorkerSearcher } from './worker.js';

/** The first thread starts at once, so that it loads while the caller does. Call `close` when done. */
export function searcherInThreads(storePath: string, options?: ThreadOptions): WorkerSearcher<string> {
  const pool = new WorkerPool<SearchService<string>>(() => inWorkerThread('search-thread.cjs', options));
  return new WorkerSearcher(pool, { window: 1, target: () => storePath });
}
