/** A `Backend` that gives each question a thread, so that none waits for another and any can be ended mid-regex. */

import { type Executor, inWorkerThread } from '../../base/worker-pool.js';
import type { AnswerOf, AskOptions, Backend, Questions, RequestOf } from './backend.js';
import type { BrowseService } from './browse-worker.js';

const MAX_IDLE_THREADS = 4;
/** A cancelled question that ends within this long costs less than a new thread would. */
const GRACE_MILLISECONDS = 100;

export class ThreadBackend implements Backend {
  private readonly all = new Set<Executor<BrowseService>>();
  /** The first starts at once, while the caller is still loading its screen. */
  private readonly idle = [this.start()];

  constructor(
    private readonly storePath: string,
    private readonly tz: string | undefined,
  ) {}

  ask<Name extends keyof Questions>(
    name: Name,
    request: RequestOf<Name>,
    { signal, onPart }: AskOptions<AnswerOf<Name>> = {},
  ): Promise<AnswerOf<Name>> {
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
        if (isSound && this.all.has(thread) && this.idle.length < MAX_IDLE_THREADS) this.idle.push(thread);
        else this.end(thread);
      };
      signal?.addEventListener('abort', cancel);
      const question = { storePath: this.storePath, tz: this.tz, name, request };
      const tell = (part: unknown): void => void (signal?.aborted || onPart?.(part as AnswerOf<Name>));
      thread.call('ask', question, undefined, tell).then(
        (answer) => {
          release(true);
          resolve(answer as AnswerOf<Name>);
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

  private start(): Executor<BrowseService> {
    const thread = inWorkerThread<BrowseService>('browse-worker.cjs');
    this.all.add(thread);
    return thread;
  }

  private end(thread: Executor<BrowseService>): void {
    this.all.delete(thread);
    void thread.stop();
  }
}
