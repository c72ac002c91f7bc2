/** The pool of processes in which a server runs searches, and a cluster's node runs tasks. */

import { LogidxError } from '../../base/errors.js';
import { inChildProcess } from '../../base/threads/process-rpc.js';
import { WorkerPool } from '../../base/threads/worker-pool.js';
import { SEARCH_HEAP_MEGABYTES } from '../limits.js';

export function searchProcesses<Service>(script: string, maxIdle?: number): WorkerPool<Service> {
  return new WorkerPool(() => inChildProcess(script, { heapMegabytes: SEARCH_HEAP_MEGABYTES, outOfMemory }), maxIdle);
}

export function outOfMemory(): LogidxError {
  return new LogidxError('LIMIT_EXCEEDED', {
    message: `The search needs more than the ${SEARCH_HEAP_MEGABYTES} MiB of memory that the server gives one.`,
    remedy: 'Narrow it, or keep fewer fields and groups.',
  });
}
