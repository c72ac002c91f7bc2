/** `ingest`: runs an ingest, and shows its progress and then its summary. */

import { formatBytes, formatDuration, plural } from '../../../base/text.js';
import type { IngestOptions, IngestProgress, IngestSummary, Notice, Store } from '../../../index.js';
import type { ProgressView } from '../../../ui/index.js';
import { EXIT } from '../../failure.js';
import { noticeLines, shortPath } from '../../output/notices.js';
import { isInteractive, say } from '../../output/streams.js';
import { stopSignal } from '../../stop-signal.js';

/** An ingest that ends sooner than this never loads Ink. */
const PROGRESS_DELAY_MS = 300;

export async function runIngest(store: Store, paths: readonly string[], options: IngestOptions): Promise<void> {
  const signal = stopSignal();
  const display = new ProgressDisplay();
  try {
    const summary = await store.ingest(paths, {
      ...options,
      signal,
      onProgress: (progress) => display.update(progress),
      onNotice: (notice) => display.notify(notice),
    });
    await display.close();
    say(summaryText(summary, store));
    if (summary.notices.some(({ level }) => level === 'problem')) process.exitCode = EXIT.failure;
  } catch (error) {
    await display.close();
    if (error !== signal.reason) throw error;
    say('Stopped. What was read is kept: run the same command to go on from there.');
    process.exitCode = EXIT.interrupted;
  }
}

class ProgressDisplay {
  private readonly startedAt = performance.now();
  private readonly timer = isInteractive() ? setTimeout(() => this.open(), PROGRESS_DELAY_MS) : undefined;
  private opening: Promise<void> | undefined;
  private view: ProgressView | undefined;
  private progress: IngestProgress = { bytesDone: 0, bytesTotal: 0, events: 0, isWaiting: false };
  /** Notices are held until reading pauses, so that those with the same message can share a line. */
  private notices: Notice[] = [];

  update(progress: IngestProgress): void {
    this.progress = progress;
    if (progress.isWaiting) this.showNotices();
    this.view?.update(progress);
  }

  notify(notice: Notice): void {
    this.notices.push(notice);
    if (this.progress.isWaiting) this.showNotices();
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    await this.opening;
    this.view?.close();
    this.view = undefined;
    this.showNotices();
  }

  private open(): void {
    this.opening = import('../../../ui/index.js').then(({ showProgress }) => {
      this.view = showProgress(this.progress, this.startedAt);
    });
  }

  private showNotices(): void {
    for (const line of noticeLines(this.notices.splice(0))) (this.view?.say ?? say)(line);
  }
}

function summaryText(summary: IngestSummary, store: Store): string {
  const { events, bytes, buckets, sourcesRead, sourcesUnchanged, milliseconds } = summary;
  const unchanged = `${plural(sourcesUnchanged, 'file')} had been read already`;
  if (events <= 0 && bytes > 0) return 'No new events, but one that was unfinished has grown.';
  if (events === 0) return sourcesUnchanged > 0 ? `Nothing new: ${unchanged}.` : 'No events were found.';
  const rate = milliseconds >= 1000 ? ` (${formatBytes((bytes / milliseconds) * 1000)}/s)` : '';
  return (
    `Indexed ${plural(events, 'event')} (${formatBytes(bytes)}) from ${plural(sourcesRead, 'source')} ` +
    `into ${plural(buckets, 'bucket')} of ${shortPath(store.path)} in ${formatDuration(milliseconds)}${rate}` +
    `${sourcesUnchanged > 0 ? `; ${unchanged}` : ''}.`
  );
}
