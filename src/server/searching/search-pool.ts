/** Queues a server's searches, and gives each a process, so that one which runs out of time or memory fails alone. */

import { Semaphore } from '../../base/async/semaphore.js';
import type { WorkerPool } from '../../base/threads/worker-pool.js';
import type { Searcher, Summary } from '../../search/api.js';
import type { Scope } from '../../search/settings.js';
import type { SearchService } from '../../search/transports/service.js';
import { type Purpose, WorkerSearcher } from '../../search/transports/worker.js';
import { busyAfter, shuttingDown } from '../http-error.js';
import type { Intake } from '../intake/intake.js';
import { MAX_FOLLOWERS, MAX_RUNNING_SEARCHES, MAX_WAITING_SEARCHES } from '../limits.js';
import type { Metrics } from '../metrics.js';
import { storeCollected } from './collected.js';
import { outOfMemory, searchProcesses } from './processes.js';

/** Enough that a small search never waits for its reader. */
const FRAMES_AHEAD = 4;

/** What a search process is told with each request. */
export interface ProcessTarget<ClusterView = undefined> {
  readonly storePath: string;
  readonly scope: Scope;
  readonly cluster: ClusterView;
}

/** What a backend does around each search. A server that stands alone does nothing. */
export interface SearchHooks<ClusterView = unknown> {
  /** The entry of the processes. It must serve a `SearchService` of `ProcessTarget<ClusterView>`. */
  readonly script: string;
  beforeSearch?(purpose: Purpose): Promise<ClusterView>;
  /** Returns warnings to add to the summary. */
  afterSearch?(summary: Summary, cluster: ClusterView): Promise<readonly string[]>;
}

export class SearchPool {
  private readonly processes: WorkerPool<SearchService<ProcessTarget<unknown>>>;
  private readonly searches = new Semaphore(MAX_RUNNING_SEARCHES, busyAfter(MAX_WAITING_SEARCHES, 'searches'));
  /** A follower keeps its process for as long as its client stays, so it must not take an ordinary search's slot. */
  private readonly followers = new Semaphore(MAX_FOLLOWERS, busyAfter(0, 'followed searches'));
  private readonly controllers = new Set<AbortController>();

  constructor(
    private readonly storePath: string,
    private readonly hooks: SearchHooks,
    private readonly maxMilliseconds: number,
    private readonly metrics: Metrics,
    private readonly intake: Intake,
  ) {
    this.processes = searchProcesses(hooks.script);
  }

  get running(): number {
    return this.searches.running + this.followers.running;
  }

  get waiting(): number {
    return this.searches.waiting;
  }

  /** A searcher that sees only what the scope allows. */
  within(scope: Scope): Searcher {
    const { storePath, hooks, maxMilliseconds, metrics } = this;
    return new WorkerSearcher(this.processes, {
      window: FRAMES_AHEAD,
      maxMilliseconds,
      admit: (...request) => this.admit(...request),
      target: async (purpose) => ({ storePath, scope, cluster: await hooks.beforeSearch?.(purpose) }),
      store: (batch) => storeCollected(batch, scope, this.intake),
      async finish(summary, { cluster }) {
        const { total: _total, ...outcomes } = summary.stats.buckets;
        for (const [outcome, count] of Object.entries(outcomes)) metrics.buckets.inc({ outcome }, count);
        const added = (await hooks.afterSearch?.(summary, cluster)) ?? [];
        return { ...summary, warnings: [...summary.warnings, ...added] };
      },
    });
  }

  async close(): Promise<void> {
    for (const controller of this.controllers) controller.abort(shuttingDown());
    await this.processes.close();
  }

  private async admit<T>(purpose: Purpose, work: () => Promise<T>, controller: AbortController): Promise<T> {
    this.controllers.add(controller);
    try {
      return await (purpose === 'follow' ? this.followers : this.searches).run(work, controller.signal);
    } catch (error) {
      // One of the search's scan threads can run out of memory without the process dying.
      throw (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY' ? outOfMemory() : error;
    } finally {
      this.controllers.delete(controller);
    }
  }
}
