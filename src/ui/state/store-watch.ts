/** Polls the store for changes, and tracks the ingest that may be filling it. */

import type { IngestProgress } from '../../ingest/options.js';
import type { Overview } from '../../search/browse/requests.js';
import { type ErrorInfo, errorText, type IngestUpdate, type UiContext } from './host.js';

const POLL_MILLISECONDS = 300;

export class StoreWatch {
  overview: Overview | undefined;
  /** The ingest's progress, until it has read everything that existed at its start. */
  ingesting: IngestProgress | undefined;
  /** Whether that ingest was still running when the results were last requested. */
  wasIngesting = false;
  private seen: Overview | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isStopped = false;
  private isCaughtUp = false;
  private lastError = '';

  /** `onUnseen` is called at each poll for as long as the store has changes that the results lack. */
  constructor(
    private readonly context: UiContext & { note(text: string): void },
    private readonly onUnseen: () => void,
  ) {}

  get unseenEvents(): number {
    return Math.max((this.overview?.events ?? 0) - (this.seen?.events ?? 0), 0);
  }

  /** The time of the newest event when the results were last requested. */
  get seenLatest(): number | undefined {
    return this.seen?.latest;
  }

  start(isIngesting: boolean): Promise<void> {
    if (isIngesting) this.ingesting = { bytesDone: 0, bytesTotal: 0, events: 0, isWaiting: false };
    return this.poll();
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  markSeen(): void {
    this.seen = this.overview;
    this.wasIngesting = this.ingesting !== undefined;
  }

  onIngestUpdate({ progress, notices: notes = [], isCaughtUp }: IngestUpdate): void {
    if (this.ingesting && progress) this.ingesting = progress;
    this.isCaughtUp ||= isCaughtUp === true;
    for (const { text, isProblem } of notes) this.context[isProblem ? 'warn' : 'note'](text);
    this.context.changed();
  }

  private async poll(): Promise<void> {
    const { context, isCaughtUp } = this;
    const before = this.overview?.version;
    try {
      this.overview = await context.searcher.ask('overview', null);
    } catch (error) {
      const text = errorText(error as ErrorInfo);
      if (text !== this.lastError && !this.isStopped) context.warn(text);
      this.lastError = text;
    }
    if (this.isStopped) return;
    this.timer = setTimeout(() => void this.poll(), POLL_MILLISECONDS);
    // Only an overview that was requested after the ingest ended is sure to include its last commit.
    const hasIngested = isCaughtUp && this.ingesting !== undefined;
    if (hasIngested) this.ingesting = undefined;
    if (this.overview?.version !== this.seen?.version) this.onUnseen();
    else if (!this.ingesting) this.wasIngesting = false;
    if (hasIngested || this.overview?.version !== before) context.changed();
  }
}
