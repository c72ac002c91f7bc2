/** Limits how many tasks run at once. The others wait in a queue, which can have a limit too. */

export interface QueueLimit {
  readonly maxWaiting: number;
  /** Makes the error for a task that finds the queue full. `tasks` counts those running and waiting. */
  error(tasks: number): Error;
}

export class Semaphore {
  running = 0;
  private readonly queue = new Set<() => void>();

  constructor(
    private readonly maxRunning: number,
    private readonly limit?: QueueLimit,
  ) {}

  get waiting(): number {
    return this.queue.size;
  }

  async run<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    if (this.running < this.maxRunning) this.running++;
    else await this.wait(signal);
    try {
      return await work();
    } finally {
      const [next] = this.queue;
      if (next) next();
      else this.running--;
    }
  }

  private wait(signal: AbortSignal | undefined): Promise<void> {
    if (this.limit && this.waiting >= this.limit.maxWaiting) throw this.limit.error(this.running + this.waiting);
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.queue.delete(leave);
        signal?.removeEventListener('abort', leave);
        if (signal?.aborted) reject(signal.reason);
        else resolve();
      };
      this.queue.add(leave);
      signal?.addEventListener('abort', leave);
    });
  }
}
