/** A `Backend` that gives each question a thread. */

import { ThreadPool } from '../../base/threads/worker-pool.js';
import type { AnswerOf, AskOptions, Backend, Questions, RequestOf } from './backend.js';
import type { BrowseService } from './browse-worker.js';

export class ThreadBackend implements Backend {
  /** They give way, so that keys go before any scan. The first starts while the caller is still loading its screen. */
  private readonly threads = new ThreadPool<BrowseService>('browse-worker.cjs', { niceness: 10 });

  constructor(
    private readonly storePath: string,
    private readonly tz: string | undefined,
  ) {}

  ask<Name extends keyof Questions>(
    name: Name,
    request: RequestOf<Name>,
    { signal, onPart }: AskOptions<AnswerOf<Name>> = {},
  ): Promise<AnswerOf<Name>> {
    const question = { storePath: this.storePath, tz: this.tz, name, request };
    const tell = (part: unknown): void => void (signal?.aborted || onPart?.(part as AnswerOf<Name>));
    return this.threads.use(
      (thread) => thread.call('ask', question, undefined, tell) as Promise<AnswerOf<Name>>,
      signal,
    );
  }

  close(): Promise<void> {
    return this.threads.close();
  }
}
