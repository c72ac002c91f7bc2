/** Shares a search's tasks between its own thread and workers. A small search starts no worker. */

import { requirePackage } from '../../base/package.js';
import { type Executor, inWorkerThread } from '../../base/threads/rpc.js';
import type { Scanner } from './scanner.js';
import {
  type Runner,
  type ScanRequest,
  type ScanWorker,
  type SliceTask,
  sliceBytesOf,
  type TaskResult,
  type WorkerResult,
} from './task.js';

/** A worker takes about a third of this to start, and as long again to warm up. */
const MILLISECONDS_WORTH_WORKERS = 250;
/** The first tasks load and compile code, so they say little of the rest. */
const WARM_UP_TASKS = 2;
const MAX_DEFAULT_WORKERS = 7;
/** This thread cannot hand out work while it scans, so each worker gets a few tasks ahead. */
const TASKS_PER_WORKER = 3;
/** A worker hands over its aggregate at this size. All of them must fit in this thread's heap, beside the search's. */
const MAX_WORKER_BYTES = 32 * 1024 * 1024;
const MAX_BYTES_OF_ALL_WORKERS = 80 * 1024 * 1024;

/** How many remote buckets, and how many of their tasks, wait on the network at once. */
export const REMOTE_WIDTH = 8;

interface Worker {
  readonly executor: Executor<ScanWorker>;
  isReady: boolean;
  tasks: number;
}

export class TaskRunner implements Runner {
  private readonly workers: Worker[] = [];
  private hasStarted = false;
  private failure: unknown;
  private readonly fetching = new Set<Promise<unknown>>();
  private remoteTasks = 0;
  /** This thread's own tasks, and the text and time of the latest. Earlier ones count for less and less. */
  private readonly own = { tasks: 0, bytes: 0, milliseconds: 0 };

  /** `workerCount` fixes the number of threads, which are then used however small the search is. */
  constructor(
    private readonly scanner: Scanner,
    private readonly request: ScanRequest,
    private readonly workerCount: number | undefined,
  ) {}

  get width(): number {
    const forThreads = this.workers.length === 0 ? 1 : (this.workers.length + 1) * TASKS_PER_WORKER + 2;
    return Math.max(forThreads, Math.min(this.remoteTasks, REMOTE_WIDTH));
  }

  async expect(bytes: number): Promise<void> {
    const { own } = this;
    const isWorthIt = own.tasks > WARM_UP_TASKS && (bytes * own.milliseconds) / own.bytes >= MILLISECONDS_WORTH_WORKERS;
    if (this.hasStarted || (this.workerCount === undefined && !isWorthIt)) return;
    this.hasStarted = true;
    const cores = requirePackage<typeof import('node:os')>('node:os').availableParallelism();
    const prepared = Array.from({ length: this.workerCount ?? Math.min(cores - 1, MAX_DEFAULT_WORKERS) }, async () => {
      const worker: Worker = { executor: inWorkerThread('search-worker.cjs'), isReady: false, tasks: 0 };
      this.workers.push(worker);
      try {
        await worker.executor.call('prepare', this.request);
        worker.isReady = true;
      } catch (error) {
        this.failure ??= error;
      }
    });
    if (this.workerCount !== undefined) await Promise.all(prepared);
  }

  async start(task: SliceTask): Promise<{ readonly result: Promise<TaskResult> }> {
    if (this.failure) throw this.failure;
    const worker = this.workers
      .filter(({ isReady, tasks }) => isReady && tasks < TASKS_PER_WORKER)
      .sort((a, b) => a.tasks - b.tasks)[0];
    if (!worker && task.stored.bucket.state === 'remote') return this.startRemote(task);
    if (!worker) {
      const result = await this.scanHere(task);
      // Yields to the event loop, so that the workers' replies and any timers are handled.
      await new Promise(setImmediate);
      return { result: Promise.resolve(result) };
    }
    worker.tasks++;
    const maxBytes = Math.min(MAX_WORKER_BYTES, MAX_BYTES_OF_ALL_WORKERS / this.workers.length);
    const result = worker.executor
      .call('scanWithin', { task, maxBytes })
      .then(({ state, ...scanned }) => {
        if (state !== undefined) this.scanner.aggregate?.merge(state);
        return scanned;
      })
      .finally(() => worker.tasks--);
    // Avoids an unhandled rejection if the search stops before it awaits this task.
    result.catch((error) => {
      this.failure ??= error;
    });
    return { result };
  }

  private async scanHere(task: SliceTask): Promise<TaskResult> {
    const { own } = this;
    const started = process.uptime();
    const result = await this.scanner.scan(task);
    const kept = own.tasks++ > WARM_UP_TASKS ? 0.75 : 0;
    own.bytes = own.bytes * kept + task.slices.length * sliceBytesOf(task.stored.bucket);
    own.milliseconds = own.milliseconds * kept + (process.uptime() - started) * 1000;
    return result;
  }

  private async startRemote(task: SliceTask): Promise<{ readonly result: Promise<TaskResult> }> {
    while (this.fetching.size >= REMOTE_WIDTH) await Promise.race(this.fetching);
    this.remoteTasks++;
    const result = this.scanHere(task);
    const ended: Promise<unknown> = result.catch(() => {}).then(() => this.fetching.delete(ended));
    this.fetching.add(ended);
    return { result };
  }

  end(): Promise<WorkerResult[]> {
    return Promise.all(
      this.workers.filter(({ isReady }) => isReady).map(({ executor }) => executor.call('end', undefined as never)),
    );
  }

  stop(): void {
    for (const { executor } of this.workers) void executor.stop();
  }
}
