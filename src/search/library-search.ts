/** Turns a search's frames into the results that `store.search` gives to programs. */

import { LogidxError, refuseOption } from '../base/errors.js';
import type { StoreFolder } from '../store/store-folder.js';
import type { SearchRequest, SearchStream, Summary } from './api.js';
import type { Result, Search, SearchOptions, SearchStats } from './options.js';
import { resultOf } from './results/result.js';
import { LocalSearcher } from './transports/local.js';

export class LibrarySearch implements Search {
  private readonly request: SearchRequest;
  private readonly signal: AbortSignal | undefined;
  /** Made even for a search that will run in a thread, so that a malformed query throws at once. */
  private readonly local: SearchStream;
  private running: SearchStream | undefined;
  /** Fixed when the iteration ends. A thread that was stopped sends no summary, and `local`'s clock would run on. */
  private final: Summary | undefined;

  constructor(
    private readonly store: StoreFolder,
    query: string,
    { signal, ...options }: SearchOptions,
  ) {
    const { limit, timeoutMilliseconds: timeout } = options;
    if (limit !== undefined && !(Number.isSafeInteger(limit) && limit > 0))
      refuseOption(`The limit cannot be ${limit}.`, 'Give a whole number above 0, or none.');
    if (timeout !== undefined && !(timeout > 0))
      refuseOption(`The time limit cannot be ${timeout}.`, 'Give a number above 0, or none.');
    const { earliest, latest, tz, oldestFirst, terms, scan, isDirect, tuning } = options;
    const timed = { limit, timeoutMilliseconds: timeout };
    this.request = { query, earliest, latest, tz, oldestFirst, terms, scan, isDirect, tuning, ...timed };
    this.signal = signal;
    this.local = new LocalSearcher({ store }).search(this.request, signal);
  }

  get summary(): Summary {
    return (this.final ?? this.running?.summary() ?? this.local.summary()) as Summary;
  }

  get stats(): SearchStats {
    return this.summary.stats;
  }

  get warnings(): readonly string[] {
    return this.summary.warnings;
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Result> {
    const { request, signal } = this;
    if (this.running) refuseOption('This search has already run.', 'Call search again.');
    this.running = this.local;
    const isolated = request.timeoutMilliseconds
      ? (await import('./transports/thread.js')).searcherInThreads(this.store.path)
      : undefined;
    try {
      if (isolated) this.running = isolated.search(request, signal);
      for await (const frame of this.running) {
        for (const row of frame.kind === 'rows' ? frame.rows : []) {
          signal?.throwIfAborted();
          yield resultOf(row);
        }
      }
    } finally {
      this.final = this.summary;
      await isolated?.close();
    }
    const incomplete = this.summary.incompleteness;
    if (incomplete) throw new LogidxError(incomplete.code, incomplete);
  }
}
