/** A search job: one search whose results are kept, with its state in the form that Splunk reports. */

import { formatCount } from '../../../base/text.js';
import type { Frame, SearchRequest, SearchStream, StartFrame, Summary } from '../../../search/api.js';
import { joinParts, partsOf } from '../../../search/browse/query-parts.js';
import type { SearchStats } from '../../../search/options.js';
import { MAX_TIMER_MILLISECONDS } from '../../../search/transports/worker.js';
import { type Caller, scopeOf } from '../../auth/authenticator.js';
import { errorText, HttpError } from '../../http-error.js';
import { sizeOf } from '../../searching/result-size.js';
import type { Services } from '../../services.js';
import { splunkTime } from './output-modes.js';
import type { Params } from './params.js';
import { ResultBuffer } from './result-buffer.js';
import type { Message } from './xml.js';

const DEFAULT_TTL_SECONDS = 600;
/** Splunk's default. Every job has the same priority here. */
const PRIORITY = 5;
/** Progress stops here until the job is done, because commands may still have work after the last bucket. */
const MAX_RUNNING_PROGRESS = 0.99;

interface Limit {
  readonly parameter: string;
  readonly rows: number;
}

export function messagesOf({ warnings, incompleteness }: Summary): Message[] {
  const messages = warnings.map((text): Message => ({ type: 'WARN', text }));
  if (incompleteness) messages.push({ type: 'ERROR', text: `${incompleteness.message} ${incompleteness.remedy}` });
  return messages;
}

export class Job {
  rows = new ResultBuffer();
  messages: Message[] = [];
  /** Resolves once the query has been parsed, or the search has failed before that. */
  readonly begun: Promise<void>;
  /** Resolves when the search has ended. It never rejects: see `failure`. */
  readonly ended: Promise<void>;
  /** The `search` parameter, as the client sent it. */
  readonly search: string;
  isDone = false;
  failure: unknown;
  ttlSeconds: number;
  readonly createdAt = Date.now();
  touchedAt = Date.now();
  private readonly request: SearchRequest;
  private start: StartFrame | undefined;
  private stats: SearchStats | undefined;
  private progress = 0;
  private hasSummary = false;
  private isFinalized = false;
  private endedAt: number | undefined;
  private readonly controller = new AbortController();
  private readonly deleted: AbortSignal;
  private readonly onDeleted = (): void => this.fail(this.deleted.reason);
  private onBegun!: () => void;

  constructor(
    params: Params,
    readonly owner: Caller,
    { searches, deletions }: Services,
    private readonly limit: Limit,
  ) {
    const rows = Number.isFinite(limit.rows) ? limit.rows : undefined;
    this.request = { ...params.searchRequest(), limit: rows, looksFurther: true, wantsProgress: true };
    this.search = params.text('search') as string;
    this.ttlSeconds = params.count('timeout') || DEFAULT_TTL_SECONDS;
    const maxSeconds = params.count('max_time');
    this.deleted = deletions.next();
    this.deleted.addEventListener('abort', this.onDeleted);
    const text = `The search was finalized at its max_time of ${maxSeconds} s, so it may lack results.`;
    const timer = maxSeconds
      ? setTimeout(() => this.finalize({ type: 'WARN', text }), Math.min(maxSeconds * 1000, MAX_TIMER_MILLISECONDS))
      : undefined;
    this.begun = new Promise((resolve) => (this.onBegun = resolve));
    this.ended = this.read(searches.within(scopeOf(owner)).search(this.request, this.controller.signal))
      .catch((error: unknown) => {
        if (!this.isFinalized && this.failure === undefined) this.fail(error);
      })
      .finally(() => {
        clearTimeout(timer);
        this.isDone = true;
        this.touchedAt = this.endedAt = Date.now();
        this.onBegun();
      });
  }

  get bytesInMemory(): number {
    return this.rows.bytesInMemory + this.search.length + sizeOf([this.request.query, this.messages]);
  }

  get givesEvents(): boolean {
    return (this.start?.view ?? 'events') === 'events';
  }

  /** Whether results are missing for some reason other than a limit that the caller set. */
  get isIncomplete(): boolean {
    return this.messages.some(({ type }) => type === 'ERROR');
  }

  get isExpired(): boolean {
    return this.isDone && Date.now() >= this.touchedAt + this.ttlSeconds * 1000;
  }

  /** Stops the search, and keeps what it has found. */
  finalize(message: Message): void {
    if (this.isDone || this.hasSummary || this.controller.signal.aborted) return;
    this.isFinalized = true;
    this.messages.push(message);
    this.controller.abort();
  }

  discard(): void {
    this.deleted.removeEventListener('abort', this.onDeleted);
    this.stop(new HttpError(404, 'The job was cancelled.'));
  }

  content(): object {
    const { isDone, start, stats, request, rows, search } = this;
    const isFailed = this.failure !== undefined;
    return {
      dispatchState: isFailed ? 'FAILED' : isDone ? 'DONE' : start ? 'RUNNING' : 'QUEUED',
      isDone,
      isFailed,
      isFinalized: this.isFinalized,
      isPaused: false,
      isSaved: false,
      isZombie: false,
      isRealTimeSearch: false,
      isPreviewEnabled: true,
      priority: PRIORITY,
      diskUsage: rows.bytes,
      // Events are found newest first, so a job that is done has gone back to the start of its range.
      cursorTime: splunkTime(isDone ? (start?.earliest ?? 0) : (start?.latest ?? this.createdAt * 1000)),
      eventIsStreaming: this.givesEvents,
      eventIsTruncated: !this.givesEvents,
      ...this.searchParts(),
      doneProgress: isDone ? 1 : this.progress,
      scanCount: stats?.events.examined ?? 0,
      eventCount: this.givesEvents ? rows.count : (stats?.events.matched ?? 0),
      eventAvailableCount: this.givesEvents ? rows.count : 0,
      resultCount: rows.count,
      resultPreviewCount: rows.count,
      runDuration: ((this.endedAt ?? Date.now()) - this.createdAt) / 1000,
      ttl: this.ttlSeconds,
      earliestTime: splunkTime(start?.earliest ?? 0),
      latestTime: start?.latest === undefined ? undefined : splunkTime(start.latest),
      search,
      request: { search, earliest_time: request.earliest, latest_time: request.latest },
      messages: this.messages,
      searchTotalBucketsCount: stats?.buckets.total ?? 0,
      searchTotalEliminatedBucketsCount: stats ? skippedIn(stats) : 0,
      funnel: stats,
    };
  }

  /** Splits the query where it stops giving events, as far as its text shows: for a table, after its clause. */
  private searchParts(): object {
    if (this.givesEvents) return { eventSearch: this.search, reportSearch: '' };
    const [clause, ...steps] = partsOf(this.search);
    return { eventSearch: clause, reportSearch: joinParts(steps) };
  }

  /** Discards the rows and also the earlier messages, because a warning may quote an event that has been deleted. */
  private fail(error: unknown): void {
    this.failure = error;
    this.messages = [{ type: 'FATAL', text: errorText(error) }];
    this.stop(error);
  }

  private stop(reason: unknown): void {
    this.controller.abort(reason);
    this.rows.release();
    this.rows = new ResultBuffer();
  }

  private async read(stream: SearchStream): Promise<void> {
    for await (const frame of stream) this.take(frame);
    this.controller.signal.throwIfAborted();
    const summary = stream.summary() as Summary;
    this.hasSummary = true;
    this.stats = summary.stats;
    this.rows.setColumns(summary.columns);
    this.messages = [...this.messages, ...messagesOf(summary)];
    const text = `There are more results than the ${formatCount(summary.count)} that ${this.limit.parameter} allows.`;
    if (summary.hasMore) this.messages.push({ type: 'WARN', text });
  }

  private take(frame: Frame): void {
    if (frame.kind === 'start') {
      this.start = frame;
      this.onBegun();
    } else if (frame.kind === 'progress') {
      this.stats = frame.stats;
      const { total, notNeeded } = frame.stats.buckets;
      // A subsearch adds buckets as it begins, which must not set the progress back.
      this.progress = Math.max(this.progress, Math.min((total - notNeeded) / (total || 1), MAX_RUNNING_PROGRESS));
    } else if (frame.kind === 'rows') {
      this.rows.add(frame);
    }
  }
}

function skippedIn({ buckets }: SearchStats): number {
  return buckets.skippedByTime + buckets.skippedByFilter + buckets.skippedByLexicon;
}
