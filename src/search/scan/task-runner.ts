/** Shares a search's tasks between its own thread and workers. A small search starts no worker. */

import { requirePackage } from '../../base/package.js';
import { type Executor, inWorkerThread } from '../../base/threads/rpc.js';
import type { ScanEnd, ScanRequest, ScanService } from './scan-service.js';
import type { Scanner, SliceTask, TaskResult } from './scanner.js';

/** About as many as this thread scans in the time that another takes to start. */
const SLICES_WORTH_WORKERS = 400;
const MAX_DEFAULT_WORKERS = 7;
/** This thread cannot hand out work while it scans, so each worker has some in hand. */
const TASKS_PER_WORKER = 3;
/** What workers add up before they hand it over. It must fit in this thread's heap beside the search's budget. */
const MAX_WORKER_BYTES = 32 * 1024 * 1024;
const MAX_BYTES_OF_ALL_WORKERS = 80 * 1024 * 1024;

/** How many remote buckets, and how many of their tasks, wait on the network at once. */
export const REMOTE_WIDTH = 8;

interface Helper {
  readonly executor: Executor<ScanService>;
  isReady: boolean;
  tasks: number;
}

/** Whatever does a search's tasks: this machine's threads, or a cluster's nodes. */
export type Runner = Pick<TaskRunner, 'width' | 'expect' | 'start' | 'end' | 'stop'>;

export class TaskRunner {
  private readonly helpers: Helper[] = [];
  private hasStarted = false;
  private failure: unknown;
  private readonly fetching = new Set<Promise<unknown>>();
  private remoteTasks = 0;

  /** `workers` fixes the number of threads, which are then used however small the search. */
  constructor(
    private readonly scanner: Scanner,
    private readonly order: ScanRequest,
    private readonly workers: number | undefined,
  ) {}

  /** How many tasks to have under way at once. */
  get width(): number {
    const forThreads = this.helpers.length === 0 ? 1 : (this.helpers.length + 1) * TASKS_PER_WORKER + 2;
    return Math.max(forThreads, Math.min(this.remoteTasks, REMOTE_WIDTH));
  }

  /** Tells how many slices the search is now thought to need in all. */
  async expect(slices: number): Promise<void> {
    if (this.hasStarted || (this.workers === undefined && slices < SLICES_WORTH_WORKERS)) return;
    this.hasStarted = true;
    const cores = requirePackage<typeof import('node:os')>('node:os').availableParallelism();
    const prepared = Array.from({ length: this.workers ?? Math.min(cores - 1, MAX_DEFAULT_WORKERS) }, async () => {
      const helper: Helper = { executor: inWorkerThread('search-worker.cjs'), isReady: false, tasks: 0 };
      this.helpers.push(helper);
      try {
        await helper.executor.call('prepare', this.order);
        helper.isReady = true;
      } catch (error) {
        this.failure ??= error;
      }
    });
    if (this.workers !== undefined) await Promise.all(prepared);
  }

  /** Resolves once the task has been handed to a worker, or done here. */
  async start(task: SliceTask): Promise<{ readonly result: Promise<TaskResult> }> {
    if (this.failure) throw this.failure;
    const helper = this.helpers
      .filter(({ isReady, tasks }) => isReady && tasks < TASKS_PER_WORKER)
      .sort((a, b) => a.tasks - b.tasks)[0];
    if (!helper && task.stored.bucket.state === 'remote') return this.startRemote(task);
    if (!helper) {
      const result = await this.scanner.scan(task);
      // Lets in the workers' replies, and whatever else this thread has to do.
      await new Promise(setImmediate);
      return { result: Promise.resolve(result) };
    }
    helper.tasks++;
    const maxBytes = Math.min(MAX_WORKER_BYTES, MAX_BYTES_OF_ALL_WORKERS / this.helpers.length);
    const result = helper.executor
      .call('scanWithin', { task, maxBytes })
      .then(({ state, ...scanned }) => {
        if (state !== undefined) this.scanner.aggregate?.merge(state);
        return scanned;
      })
      .finally(() => helper.tasks--);
    // A search that stops early never asks for it.
    result.catch((error) => {
      this.failure ??= error;
    });
    return { result };
  }

  private async startRemote(task: SliceTask): Promise<{ readonly result: Promise<TaskResult> }> {
    while (this.fetching.size >= REMOTE_WIDTH) await Promise.race(this.fetching);
    this.remoteTasks++;
    const result = this.scanner.scan(task);
    const ended: Promise<unknown> = result.catch(() => {}).then(() => this.fetching.delete(ended));
    this.fetching.add(ended);
    return { result };
  }

  /** What each worker has added up. Call when every task has ended. */
  end(): Promise<ScanEnd[]> {
    return Promise.all(
      this.helpers.filter(({ isReady }) => isReady).map(({ executor }) => executor.call('end', undefined as never)),
    );
  }

  stop(): void {
    for (const { executor } of this.helpers) void executor.stop();
  }
}
