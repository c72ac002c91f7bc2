/** Searches a local store in worker threads: for a search with a time limit, and for the UI. */

import type { ThreadOptions } from '../../base/threads/rpc.js';
import { ThreadPool } from '../../base/threads/worker-pool.js';
import { WorkerSearcher } from './worker.js';

/** The first thread starts at once, so that it loads while the caller does. Call `close` when done. */
export function searcherInThreads(storePath: string, options?: ThreadOptions): WorkerSearcher<string> {
  return new WorkerSearcher(new ThreadPool('search-thread.cjs', options), { window: 1, target: () => storePath });
}
