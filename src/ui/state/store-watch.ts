/** Keeps up with the store, and with the ingest that may be filling it. */

import type { IngestProgress } from '../../ingest/options.js';
import type { Overview } from '../../search/browse/backend.js';
import { type Fault, faultText, type IngestNews, type Surroundings } from './host.js';

const POLL_MILLISECONDS = 300;

export class StoreWatch {
  overview: Overview | undefined;
  /** Present until the ingest has read all that was there. */
  filling: IngestProgress | undefined;
  /** Whether that was still so when the results were last asked for. */
  wasFilling = false;
  private seen: Overview | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isStopped = false;
  private isCaughtUp = false;
  private lastFault = '';

  /** `onUnseen` is called again and again for as long as the store has changes that the results lack. */
  constructor(
    private readonly around: Surroundings & { note(text: string): void },
    private readonly onUnseen: () => void,
  ) {}

  get unseenEvents(): number {
    return Math.max((this.overview?.events ?? 0) - (this.seen?.events ?? 0), 0);
  }

  start(isIngesting: boolean): Promise<void> {
    if (isIngesting) this.filling = { bytesDone: 0, bytesTotal: 0, events: 0, isWaiting: false };
    return this.poll();
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  markSeen(): void {
    this.seen = this.overview;
    this.wasFilling = this.filling !== undefined;
  }

  hear({ progress, notes = [], isCaughtUp }: IngestNews): void {
    if (this.filling && progress) this.filling = progress;
    this.isCaughtUp ||= isCaughtUp === true;
    for (const { text, isProblem } of notes) this.around[isProblem ? 'warn' : 'note'](text);
    this.around.changed();
  }

  private async poll(): Promise<void> {
    const { around, isCaughtUp } = this;
    const before = this.overview?.version;
    try {
      this.overview = await around.backend.ask('overview', null);
    } catch (error) {
      const text = faultText(error as Fault);
      if (text !== this.lastFault && !this.isStopped) around.warn(text);
      this.lastFault = text;
    }
    if (this.isStopped) return;
    this.timer = setTimeout(() => void this.poll(), POLL_MILLISECONDS);
    // Only an overview asked for after the ingest's end is sure to have its last commit.
    const hasFilled = isCaughtUp && this.filling !== undefined;
    if (hasFilled) this.filling = undefined;
    if (this.overview?.version !== this.seen?.version) this.onUnseen();
    else if (!this.filling) this.wasFilling = false;
    if (hasFilled || this.overview?.version !== before) around.changed();
  }
}
