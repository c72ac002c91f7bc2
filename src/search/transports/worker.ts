/** A `Searcher` that gives each request a thread or process of its own, which can be ended even inside a regex. */

import { type ErrorBody, LogidxError } from '../../base/errors.js';
import { formatDuration } from '../../base/text.js';
import type { Executor } from '../../base/threads/rpc.js';
import type { WorkerPool } from '../../base/threads/worker-pool.js';
import type { NewBatch } from '../../event/new-events.js';
import type { Frame, Searcher, SearchRequest, SearchStream, Summary } from '../api.js';
import { withParts } from '../browse/parts.js';
import type { AnswerOf, AskOptions, RequestOf, Requests } from '../browse/requests.js';
import { type PackedFrame, unpackFrame } from './packing.js';
import type { SearchService, StoreRequest } from './service.js';

/** Node's timers take no longer delay. */
export const MAX_TIMER_MILLISECONDS = 2 ** 31 - 1;
/** How long a worker has to send its summary after the reader stops early. Then it is ended. */
const STOP_MILLISECONDS = 2000;
const HINTS: readonly (keyof Requests)[] = ['outline', 'words'];

/** A `hint` helps with typing a query, so it should be quick and need not see the newest events. */
export type Purpose = 'search' | 'follow' | 'hint';

export interface WorkerOptions<Target> {
  /** How many frames a worker may send ahead of the reader. With 1, it reads only as far as the reader does. */
  readonly window: number;
  /** The time limit of every request except a followed search. */
  readonly maxMilliseconds?: number;
  /** Called once a request has its worker. */
  target(purpose: Purpose): Target | Promise<Target>;
  /** Queues a request. Its time limit starts when `work` does, and `controller` stops it. */
  admit?<T>(purpose: Purpose, work: () => Promise<T>, controller: AbortController): Promise<T>;
  /** Stores events that a search has made. It resolves once they are durable, or to the reason why they are not. */
  store?(batch: NewBatch): Promise<ErrorBody | undefined>;
  /** Can add to the summary of a search that ran to its end. */
  finish?(summary: Summary, target: Target): Promise<Summary>;
}

type Worker<Target> = Executor<SearchService<Target>>;

interface Job {
  readonly purpose: Purpose;
  readonly milliseconds?: number;
  readonly signal?: AbortSignal;
  /** Aborts with the caller's signal, or at the time limit. */
  readonly controller: AbortController;
}

export class WorkerSearcher<Target> implements Searcher {
  constructor(
    private readonly pool: WorkerPool<SearchService<Target>>,
    private readonly options: WorkerOptions<Target>,
  ) {}

  search(request: SearchRequest, signal?: AbortSignal): SearchStream {
    let summary: Summary | undefined;
    const frames = this.frames(request, signal, (final) => (summary = final));
    return { [Symbol.asyncIterator]: () => frames, summary: () => summary };
  }

  ask<Name extends keyof Requests>(
    name: Name,
    request: RequestOf<Name>,
    { signal, tz, onPart }: AskOptions<AnswerOf<Name>> = {},
  ): Promise<AnswerOf<Name>> {
    const controller = new AbortController();
    return withParts(onPart, (take) => {
      const emit = (part: unknown): void => void (controller.signal.aborted || take(part as AnswerOf<Name>));
      return this.run(
        { purpose: HINTS.includes(name) ? 'hint' : 'search', signal, controller },
        (worker, target) =>
          worker.call(
            'ask',
            { target, name, request, tz },
            undefined,
            this.storing(worker, controller, emit),
          ) as Promise<AnswerOf<Name>>,
      );
    });
  }

  /** Ends the pool's workers. */
  close(): Promise<void> {
    return this.pool.close();
  }

  private async *frames(
    request: SearchRequest,
    signal: AbortSignal | undefined,
    onSummary: (summary: Summary | undefined) => void,
  ): AsyncGenerator<Frame> {
    const { window, finish } = this.options;
    const controller = new AbortController();
    const queue: PackedFrame[] = [];
    let wake: (() => void) | undefined;
    let state: 'running' | 'stopping' | 'ended' = 'running';
    // Cleared as soon as the search returns, because the pool may then lend the worker to another.
    let busy: Worker<Target> | undefined;
    const notify = (name: 'acknowledge' | 'cancel'): void => void busy?.call(name, undefined as never).catch(() => {});
    controller.signal.addEventListener('abort', () => notify('cancel'));
    const receive = (frame: unknown): void => {
      queue.push(frame as PackedFrame);
      wake?.();
    };
    const purpose = request.follow ? 'follow' : 'search';
    const job: Job = { purpose, milliseconds: request.timeoutMilliseconds, signal, controller };
    const running = this.run(job, async (worker, target) => {
      busy = worker;
      const call = worker.call(
        'search',
        { target, request, window },
        undefined,
        this.storing(worker, controller, receive),
      );
      const summary = await call.finally(() => (busy = undefined));
      if (controller.signal.aborted) return;
      onSummary(summary && finish && state === 'running' ? await finish(summary, target) : summary);
    });
    const end = (): void => {
      state = 'ended';
      wake?.();
    };
    const ended = running.then(end, end);
    try {
      while (queue.length > 0 || state === 'running') {
        controller.signal.throwIfAborted();
        if (queue.length === 0) await new Promise<void>((resolve) => (wake = resolve));
        else {
          yield unpackFrame(queue.shift() as PackedFrame);
          notify('acknowledge');
        }
      }
      await running;
    } finally {
      state = 'stopping';
      notify('cancel');
      const timer = setTimeout(() => controller.abort(), STOP_MILLISECONDS);
      await ended;
      clearTimeout(timer);
    }
  }

  /** Answers the worker's requests to store events, and passes on its other parts. */
  private storing(
    worker: Worker<Target>,
    { signal }: AbortController,
    onPart: (part: unknown) => void,
  ): (part: unknown) => void {
    return (part) => {
      const { toStore } = part as Partial<StoreRequest>;
      if (!toStore) return onPart(part);
      // A request that has been stopped gets no reply. Its worker is about to be ended.
      if (signal.aborted) return;
      this.options
        .store?.(toStore)
        .then((failure) => worker.call('stored', { failure }))
        .catch(() => {});
    };
  }

  private async run<T>(job: Job, work: (worker: Worker<Target>, target: Target) => Promise<T>): Promise<T> {
    const { purpose, signal, controller } = job;
    const { admit, target, maxMilliseconds = Number.POSITIVE_INFINITY } = this.options;
    const limit = Math.min(job.milliseconds ?? maxMilliseconds, maxMilliseconds);
    let timer: NodeJS.Timeout | undefined;
    const start = (): Promise<T> => {
      if (purpose !== 'follow' && Number.isFinite(limit))
        timer = setTimeout(() => controller.abort(timedOut(limit)), Math.min(limit, MAX_TIMER_MILLISECONDS));
      return this.pool.use(async (worker) => {
        const found = await target(purpose);
        // Returning, and not throwing, lets the pool keep the worker. The pool has already rejected.
        return controller.signal.aborted ? (undefined as T) : work(worker, found);
      }, controller.signal);
    };
    const abort = (): void => controller.abort(signal?.reason);
    signal?.throwIfAborted();
    signal?.addEventListener('abort', abort);
    try {
      return await (admit ? admit(purpose, start, controller) : start());
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }
}

function timedOut(milliseconds: number): LogidxError {
  return new LogidxError('LIMIT_EXCEEDED', {
    message: `The search was stopped at its time limit of ${formatDuration(milliseconds)}.`,
    remedy: 'Narrow it, or raise the limit. A regex with nested repeats, such as (a+)+, can take for ever.',
  });
}
