/** Gives each search a process, so that one which runs out of time or memory ends alone. */

import { Semaphore } from '../../base/async/semaphore.js';
import type { Executor } from '../../base/threads/rpc.js';
import type { WorkerPool } from '../../base/threads/worker-pool.js';
import { MAX_TIMER_MILLISECONDS, timedOut } from '../../search/isolated.js';
import type { Scope } from '../../search/scoped-store.js';
import { busyAfter, shuttingDown } from '../http-error.js';
import { MAX_FOLLOWERS, MAX_RUNNING_SEARCHES, MAX_WAITING_SEARCHES } from '../limits.js';
import type { Metrics } from '../metrics.js';
import { outOfMemory, searchProcesses } from './processes.js';
import type { Frame, Question, Searcher, SearchOrder } from './searcher.js';
import type { SearchWorker, Where } from './service.js';

type Work<T> = (worker: Executor<SearchWorker>, controller: AbortController) => Promise<T>;

/** A hint helps with typing a query, so it is wanted quickly and need not know of the newest events. */
export type Purpose = 'search' | 'follow' | 'hint';

const HINTS: readonly Question['name'][] = ['outline', 'words'];

/** Where searches run. Only a cluster has anything to do around one. */
export interface SearchSite {
  /** It must serve a `SearchWorker`. */
  readonly script: string;
  /** Called before each search. The process makes its peers from the plain data that this gives. */
  brief?(purpose: Purpose): Promise<unknown>;
  /** Called before a search's ending is given, which gains these warnings. */
  debrief?(): Promise<readonly string[]>;
}

export class ProcessSearcher implements Searcher {
  private readonly processes: WorkerPool<SearchWorker>;
  private readonly searches = new Semaphore(MAX_RUNNING_SEARCHES, busyAfter(MAX_WAITING_SEARCHES, 'searches'));
  /** A follower keeps its process for as long as it is watched, so it must not take a search's turn. */
  private readonly followers = new Semaphore(MAX_FOLLOWERS, busyAfter(0, 'followed searches'));
  private readonly controllers = new Set<AbortController>();

  constructor(
    private readonly storePath: string,
    private readonly site: SearchSite,
    private readonly maxMilliseconds: number,
    private readonly metrics: Metrics,
  ) {
    this.processes = searchProcesses(site.script);
  }

  get running(): number {
    return this.searches.running + this.followers.running;
  }

  get waiting(): number {
    return this.searches.waiting;
  }

  search(
    order: SearchOrder,
    scope: Scope,
    use: (frame: Frame) => Promise<void> | void,
    signal: AbortSignal,
  ): Promise<void> {
    const work: Work<void> = async (worker, controller) => {
      const tell = (name: 'taken' | 'cancel'): void => void worker.call(name, undefined as never).catch(() => {});
      const cancel = (): void => tell('cancel');
      let using = Promise.resolve();
      const pass = (frame: unknown): void => {
        using = using
          .then(() => (controller.signal.aborted ? undefined : use(frame as Frame)))
          .then(
            () => tell('taken'),
            (error: unknown) => controller.abort(error),
          );
      };
      controller.signal.addEventListener('abort', cancel);
      try {
        const where = await this.where(scope, order.follow ? 'follow' : 'search');
        controller.signal.throwIfAborted();
        const ending = await worker.call('search', { ...where, order }, undefined, pass);
        const { total: _total, ...outcomes } = ending.stats.buckets;
        for (const [outcome, count] of Object.entries(outcomes)) this.metrics.buckets.inc({ outcome }, count);
        pass({ ...ending, warnings: [...ending.warnings, ...((await this.site.debrief?.()) ?? [])] });
      } catch (error) {
        // A process that heeded the cancellation is fit for the next search.
        if (!controller.signal.aborted) throw error;
      } finally {
        await using;
        controller.signal.removeEventListener('abort', cancel);
      }
    };
    return order.follow
      ? this.run(this.followers, work, signal, undefined)
      : this.run(
          this.searches,
          work,
          signal,
          Math.min(order.timeoutMilliseconds ?? this.maxMilliseconds, this.maxMilliseconds),
        );
  }

  ask(question: Question, scope: Scope, onPart: (part: unknown) => void, signal: AbortSignal): Promise<unknown> {
    const work: Work<unknown> = async (worker, controller) =>
      worker.call(
        'ask',
        { ...(await this.where(scope, HINTS.includes(question.name) ? 'hint' : 'search')), question },
        undefined,
        (part) => controller.signal.aborted || onPart(part),
      );
    return this.run(this.searches, work, signal, this.maxMilliseconds);
  }

  async close(): Promise<void> {
    for (const controller of this.controllers) controller.abort(shuttingDown());
    await this.processes.close();
  }

  private async where(scope: Scope, purpose: Purpose): Promise<Where> {
    return { storePath: this.storePath, scope, briefing: await this.site.brief?.(purpose) };
  }

  private async run<T>(
    turns: Semaphore,
    work: Work<T>,
    signal: AbortSignal,
    milliseconds: number | undefined,
  ): Promise<T> {
    signal.throwIfAborted();
    const controller = new AbortController();
    const abort = (): void => controller.abort(signal.reason);
    let timer: NodeJS.Timeout | undefined;
    signal.addEventListener('abort', abort);
    this.controllers.add(controller);
    try {
      return await turns.run(() => {
        if (milliseconds !== undefined)
          timer = setTimeout(
            () => controller.abort(timedOut(milliseconds)),
            Math.min(milliseconds, MAX_TIMER_MILLISECONDS),
          );
        return this.processes.use((worker) => work(worker, controller), controller.signal);
      }, controller.signal);
    } catch (error) {
      // A thread that scans for the search can run out of memory without its process dying.
      throw (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY' ? outOfMemory() : error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      this.controllers.delete(controller);
    }
  }
}
