/** Lends each task a worker of its own, so that no task waits for another and any can be ended, even inside a regex. */

import type { Executor } from './rpc.js';

const MAX_IDLE_WORKERS = 4;
/** A cancelled task gets this long to stop before its worker is ended. Waiting costs less than a new worker. */
const GRACE_MILLISECONDS = 100;
/** Idle workers beyond `maxIdle` are kept this long, so that a steady load starts no new ones. */
const SURPLUS_MILLISECONDS = 10_000;

export class WorkerPool<Service> {
  private readonly all = new Set<Executor<Service>>();
  private readonly idle: Executor<Service>[];
  private trimming: NodeJS.Timeout | undefined;
  private isClosed = false;

  /** The first worker starts at once. */
  constructor(
    private readonly newWorker: () => Executor<Service>,
    private readonly maxIdle = MAX_IDLE_WORKERS,
  ) {
    this.idle = [this.start()];
  }

  /** Rejects as soon as the signal aborts. */
  use<T>(work: (worker: Executor<Service>) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const worker = this.take();
      let timer: NodeJS.Timeout | undefined;
      const cancel = (): void => {
        reject(signal?.reason);
        timer = setTimeout(() => this.end(worker), GRACE_MILLISECONDS);
      };
      const release = (isSound: boolean): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', cancel);
        if (isSound && !worker.isDead && this.all.has(worker)) this.keep(worker);
        else this.end(worker);
      };
      signal?.addEventListener('abort', cancel);
      work(worker).then(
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
    this.isClosed = true;
    clearTimeout(this.trimming);
    await Promise.all([...this.all].map((worker) => worker.stop()));
  }

  private take(): Executor<Service> {
    for (let worker = this.idle.pop(); worker; worker = this.idle.pop()) {
      if (!worker.isDead) return worker;
      this.all.delete(worker);
    }
    if (this.isClosed) throw new Error('The workers have been stopped.');
    return this.start();
  }

  private keep(worker: Executor<Service>): void {
    if (this.idle.push(worker) <= this.maxIdle) return;
    this.trimming ??= setTimeout(() => {
      this.trimming = undefined;
      for (const surplus of this.idle.splice(0, this.idle.length - this.maxIdle)) this.end(surplus);
    }, SURPLUS_MILLISECONDS).unref();
  }

  private start(): Executor<Service> {
    const worker = this.newWorker();
    this.all.add(worker);
    return worker;
  }

  private end(worker: Executor<Service>): void {
    if (this.all.delete(worker)) void worker.stop();
  }
}
