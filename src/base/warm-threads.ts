/** Lends each piece of work a thread of its own, so that none waits for another and any can be ended mid-regex. */

import { type Executor, inWorkerThread, type ThreadOptions } from './worker-pool.js';

const MAX_IDLE_THREADS = 4;
/** Cancelled work that ends within this long costs less than a new thread would. */
const GRACE_MILLISECONDS = 100;

export class WarmThreads<Service> {
  private readonly all = new Set<Executor<Service>>();
  private readonly idle: Executor<Service>[];

  /** The first thread starts at once. */
  constructor(
    private readonly script: string,
    private readonly options?: ThreadOptions,
    private readonly maxIdle = MAX_IDLE_THREADS,
  ) {
    this.idle = [this.start()];
  }

  /** Rejects as soon as the signal aborts. */
  use<T>(work: (thread: Executor<Service>) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const thread = this.idle.pop() ?? this.start();
      let timer: NodeJS.Timeout | undefined;
      const cancel = (): void => {
        reject(signal?.reason);
        timer = setTimeout(() => this.end(thread), GRACE_MILLISECONDS);
      };
      const release = (isSound: boolean): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', cancel);
        if (isSound && this.all.has(thread) && this.idle.length < this.maxIdle) this.idle.push(thread);
        else this.end(thread);
      };
      signal?.addEventListener('abort', cancel);
      work(thread).then(
        (result) => {
          release(true);
          resolve(result);
        },
        (error: unknown) => {
          release(error instanceof Error && 'remedy' in error);
          reject(error);
        },
      );
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.all].map((thread) => thread.stop()));
  }

  private start(): Executor<Service> {
    const thread = inWorkerThread<Service>(this.script, this.options);
    this.all.add(thread);
    return thread;
  }

  private end(thread: Executor<Service>): void {
    this.all.delete(thread);
    void thread.stop();
  }
}
