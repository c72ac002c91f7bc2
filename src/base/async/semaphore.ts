/** Lets so many pieces of work run at once, and so many more wait their turn. */

import { Refusal } from '../../server/http-error.js';

export class Turns {
  running = 0;
  private readonly queue = new Set<() => void>();

  constructor(
    private readonly maxRunning: number,
    private readonly maxWaiting: number,
    private readonly what: string,
  ) {}

  get waiting(): number {
    return this.queue.size;
  }

  async take<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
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
    if (this.queue.size >= this.maxWaiting)
      throw new Refusal(
        503,
        `The server has ${this.maxRunning + this.maxWaiting} ${this.what} already.`,
        'Try again later.',
      );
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
