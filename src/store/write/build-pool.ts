/** The worker pool that builds buckets. It also recycles the event buffers that pass between it and the writers. */

import { availableParallelism } from 'node:os';
import { disk, type FileSystem } from '../../base/file-system.js';
import { type Executor, inThisThread, inWorkerThread, type ThreadOptions } from '../../base/threads/rpc.js';
import type { Bucket } from '../../bucket/bucket.js';
import { BucketBuilder, type BuildJob } from '../../bucket/builder.js';
import type { JoinJob } from '../../bucket/joiner.js';
import { EventBatch, type Events } from '../../event/events.js';

/** Each worker takes up to about 170 MB. The one thread that reads the logs cannot keep more than this many busy. */
const MAX_DEFAULT_WORKERS = 4;

/** Less input than this is built in less time than a thread takes to start. */
const MIN_BYTES_FOR_WORKERS = 4 * 1024 * 1024;

export class BuildPool {
  private readonly all: Executor<BucketBuilder>[] = [];
  private readonly idle: Executor<BucketBuilder>[] = [];
  private readonly waiting: ((executor: Executor<BucketBuilder>) => void)[] = [];
  /** Used buffers, by owner, so that a quiet index does not come to hold the large buffers of a busy one. */
  private readonly spent = new WeakMap<object, Events[]>();
  private readonly inline: Executor<BucketBuilder>;
  private readonly maxWorkers: number;
  private bytesSeen = 0;

  constructor(
    files: FileSystem,
    workers = Math.min(availableParallelism(), MAX_DEFAULT_WORKERS),
    private readonly threadOptions?: ThreadOptions,
  ) {
    // Any file system but the disk exists only in this thread.
    this.maxWorkers = files === disk ? workers : 0;
    this.inline = inThisThread(new BucketBuilder(files));
    this.idle.push(this.inline);
  }

  /** Starts the threads, if this many more bytes make it worth while. */
  expect(bytes: number): void {
    if (this.bytesSeen + bytes < MIN_BYTES_FOR_WORKERS || this.all.length === this.maxWorkers) return;
    while (this.all.length < this.maxWorkers)
      this.all.push(inWorkerThread('build-worker.cjs', { youngMegabytes: 3, ...this.threadOptions }));
    this.idle.length = 0;
    for (const worker of this.all) this.release(worker);
  }

  /** The batch is in shared memory, since transferring it to a worker and back makes both threads collect garbage. */
  newBatch(owner: object = this): EventBatch {
    return new EventBatch(this.spent.get(owner)?.pop(), true);
  }

  /** Resolves once a thread has taken the job. The events' memory then belongs to the pool. */
  async start(job: BuildJob, owner: object = this): Promise<{ built: Promise<Bucket[]> }> {
    const executor = await this.take(job.events.offsets[job.events.count]);
    const built = executor
      .call('build', job)
      .then((buckets) => {
        this.spent.set(owner, [...(this.spent.get(owner) ?? []), job.events]);
        return buckets;
      })
      .finally(() => this.release(executor));
    return { built };
  }

  async join(job: JoinJob): Promise<Bucket> {
    const executor = await this.take(job.parts.reduce((sum, { bucket }) => sum + bucket.rawBytes, 0));
    return executor.call('join', job).finally(() => this.release(executor));
  }

  private async take(textBytes: number): Promise<Executor<BucketBuilder>> {
    this.bytesSeen += textBytes;
    this.expect(0);
    return this.idle.pop() ?? new Promise((resolve) => this.waiting.push(resolve));
  }

  private release(executor: Executor<BucketBuilder>): void {
    if (executor === this.inline && this.all.length > 0) return;
    const waiter = this.waiting.shift();
    if (waiter) waiter(executor);
    else this.idle.push(executor);
  }

  async stop(): Promise<void> {
    await Promise.all(this.all.map((worker) => worker.stop()));
  }
}
