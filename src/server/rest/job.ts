/** One search whose results are kept, and its state as Splunk describes a job's. */

import { formatBytes, formatCount } from '../../base/text.js';
import { type Caller, scopeOf } from '../auth/gate.js';
import { MAX_JOB_BYTES } from '../limits.js';
import { faultText, Refusal } from '../refusal.js';
import type { Ending, Frame, Searcher, SearchOrder } from '../searching/searcher.js';
import type { Message } from './formats.js';
import { HeldRows } from './held-rows.js';

export const DEFAULT_TTL_SECONDS = 600;

export function messagesOf({ warnings, incompleteness }: Ending): Message[] {
  const messages = warnings.map((text): Message => ({ type: 'WARN', text }));
  return incompleteness
    ? [...messages, { type: 'ERROR', text: `${incompleteness.message} ${incompleteness.remedy}` }]
    : messages;
}

export class Job {
  readonly rows = new HeldRows();
  readonly messages: Message[] = [];
  /** Once the query has been parsed, or the search has failed before that. */
  readonly begun: Promise<void>;
  /** Never rejects. */
  readonly ended: Promise<void>;
  isDone = false;
  failure: unknown;
  ending: Ending | undefined;
  givesEvents = false;
  ttlSeconds = DEFAULT_TTL_SECONDS;
  touchedAt = Date.now();
  private isFinalized = false;
  private readonly createdAt = Date.now();
  private endedAt: number | undefined;
  private readonly controller = new AbortController();
  private onBegun!: () => void;

  /** `limitName` is the parameter that set the order's limit. */
  constructor(
    readonly order: SearchOrder,
    readonly owner: Caller,
    searcher: Searcher,
    private readonly limitName: string,
  ) {
    this.begun = new Promise((resolve) => {
      this.onBegun = resolve;
    });
    this.ended = searcher
      .search({ ...order, looksFurther: true }, scopeOf(owner), (frame) => this.take(frame), this.controller.signal)
      .catch((error: unknown) => {
        if (this.isFinalized) return;
        this.failure = error;
        this.messages.push({ type: 'FATAL', text: faultText(error) });
      })
      .finally(() => {
        this.isDone = true;
        this.touchedAt = this.endedAt = Date.now();
        this.onBegun();
      });
  }

  /** Whether a reader must not take the results for all that it asked for. */
  get isIncomplete(): boolean {
    return this.messages.some(({ type }) => type === 'ERROR');
  }

  get isExpired(): boolean {
    return this.isDone && Date.now() >= this.touchedAt + this.ttlSeconds * 1000;
  }

  /** Stops the search, and keeps what it has found. */
  finalize(message: Message): void {
    if (this.isDone || this.ending || this.controller.signal.aborted) return;
    this.isFinalized = true;
    this.messages.push(message);
    this.controller.abort();
  }

  discard(): void {
    this.controller.abort(new Refusal(404, 'The job was cancelled.'));
    this.rows.release();
  }

  content(): object {
    const { isDone, ending, order, rows } = this;
    const isFailed = this.failure !== undefined;
    return {
      dispatchState: isFailed ? 'FAILED' : isDone ? 'DONE' : 'RUNNING',
      isDone,
      isFailed,
      isFinalized: this.isFinalized,
      isPaused: false,
      doneProgress: Number(isDone),
      scanCount: ending?.stats.events.examined ?? 0,
      eventCount: this.givesEvents ? rows.count : (ending?.stats.events.matched ?? 0),
      eventAvailableCount: this.givesEvents ? rows.count : 0,
      resultCount: rows.count,
      resultPreviewCount: rows.count,
      runDuration: ((this.endedAt ?? Date.now()) - this.createdAt) / 1000,
      ttl: this.ttlSeconds,
      search: order.query,
      request: { search: order.query, earliest_time: order.earliest, latest_time: order.latest },
      messages: this.messages,
      searchTotalBucketsCount: ending?.stats.buckets.total ?? 0,
      searchTotalEliminatedBucketsCount: ending ? skippedIn(ending) : 0,
      funnel: ending?.stats,
    };
  }

  private take(frame: Frame): void {
    if (frame.kind === 'start') {
      this.givesEvents = frame.view === 'events';
      this.onBegun();
    } else if (frame.kind === 'rows') {
      this.rows.columns = frame.columns;
      this.rows.add(frame.rows);
      if (this.rows.bytes < MAX_JOB_BYTES) return;
      const text = `The results were cut at ${formatBytes(MAX_JOB_BYTES)}. Export them as JSON, or name their fields with table.`;
      this.finalize({ type: 'ERROR', text });
    } else if (frame.kind === 'end') {
      this.ending = frame;
      this.rows.columns = frame.columns;
      this.messages.push(...messagesOf(frame));
      if (frame.hasMore)
        this.messages.push({
          type: 'WARN',
          text: `There are more results than the ${formatCount(frame.count)} that ${this.limitName} allows.`,
        });
    }
  }
}

function skippedIn({ stats: { buckets } }: Ending): number {
  return buckets.skippedByTime + buckets.skippedByFilter + buckets.skippedByLexicon;
}
