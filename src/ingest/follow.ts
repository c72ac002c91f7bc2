/**
 * Keeps reading the paths as they change.
 *
 * chokidar's events wake the reader at once, but they can be lost, and some file systems send none. So a poll of
 * the paths is what finds every change. It runs as often as it can while taking a small share of one core.
 */

import { closeSync, fstatSync } from 'node:fs';
import { signatureOf } from './checkpoints/checkpoint.js';
import type { GuardedFile } from './discover/link-guard.js';
import { tryOrUndefined } from './discover/try.js';
import { type FoundFile, statOrNothing } from './discover/walk.js';
import { Watcher } from './discover/watcher.js';
import type { Ingestion } from './ingestion.js';
import { type ChangedFile, ifChanged, readChanged, reconcile } from './pass.js';
import { readFile } from './read/read-file.js';
import { FLUSH_DELAY_MILLISECONDS, UNENDED_LINE_MILLISECONDS } from './read/read-pipe.js';

const MIN_POLL_MILLISECONDS = 500;
const MAX_POLL_MILLISECONDS = 8000;
/** The pause between polls is this many times as long as one takes. */
const POLL_PAUSE_FACTOR = 60;
/** A hot bucket that nothing has been added to for this long is rolled. */
const IDLE_ROLL_MILLISECONDS = 60_000;
/** Files that were written lately stay open, so that their last lines can be read even if they are deleted. */
const MAX_HELD_FILES = 32;
/** How long a rotated file outside the paths is watched, for a writer that still has it open. */
const ROTATED_MILLISECONDS = 60 * 60_000;
/** A file whose reading failed is tried again when it changes, or after this long. */
const RETRY_MILLISECONDS = 10_000;

export async function follow(ingestion: Ingestion): Promise<void> {
  const follower = new Follower(ingestion);
  try {
    await follower.run();
  } finally {
    await follower.close();
  }
}

interface Seen {
  readonly signature: string;
  readonly since: number;
}

class Follower {
  private readonly watcher: Watcher;
  private known = new Map<string, FoundFile>();
  private readonly rotated = new Map<string, { file: ChangedFile; since: number }>();
  private readonly held = new Map<string, GuardedFile>();
  /** Files whose last line has not ended: what they looked like, and since when. */
  private readonly unended = new Map<string, Seen>();
  /** Files whose reading failed: what they looked like, and since when. */
  private readonly failed = new Map<string, Seen>();
  private nextPoll = 0;
  private lastAdded = performance.now();

  constructor(private readonly ingestion: Ingestion) {
    this.watcher = new Watcher(ingestion.store.path, ingestion.options.signal);
  }

  async run(): Promise<void> {
    const { ingestion } = this;
    while (!ingestion.isStopped) {
      const hinted = [...new Set([...this.watcher.takeHints(), ...this.unended.keys(), ...this.held.keys()])];
      const isPollDue = performance.now() >= this.nextPoll;
      const files = (!isPollDue && this.restat(hinted)) || (await this.poll());
      await this.read(files);
      ingestion.reportProgress(0, true);
      const wait = this.unended.size > 0 ? FLUSH_DELAY_MILLISECONDS : this.nextPoll - performance.now();
      // Writes come in bursts, such as a line and its stack trace, which are best read together.
      await this.watcher.sleep(wait, FLUSH_DELAY_MILLISECONDS);
    }
  }

  /** The files' current stats, or undefined if any is new, rewritten or gone, which needs a full poll. */
  private restat(paths: readonly string[]): FoundFile[] | undefined {
    const files: FoundFile[] = [];
    for (const path of paths) {
      const before = this.known.get(path);
      if (!before && !this.ingestion.settings.wantsFile(path)) continue;
      const stats = before && statOrNothing(path);
      if (!before || stats?.ino !== before.stats.ino || stats.birthtimeMs !== before.stats.birthtimeMs)
        return undefined;
      if (stats.size <= before.stats.size && signatureOf(stats) !== signatureOf(before.stats)) return undefined;
      this.known.set(path, { path, stats });
      files.push({ path, stats });
    }
    return files;
  }

  private async poll(): Promise<ChangedFile[]> {
    const { ingestion } = this;
    const { roots } = ingestion;
    const startedAt = performance.now();
    const { files, notices } = ingestion.walk();
    const isFirst = this.nextPoll === 0;
    // A path that goes away may come back.
    for (const notice of notices)
      if (isFirst || notice.level === 'note' || !roots.includes(notice.name)) ingestion.notify(notice);
    this.known = new Map(files.map((file) => [file.path, file]));

    for (const file of await reconcile(ingestion, files)) this.rotated.set(file.path, { file, since: startedAt });
    const rotated: ChangedFile[] = [];
    for (const [path, { file, since }] of this.rotated) {
      const stats = startedAt - since < ROTATED_MILLISECONDS ? statOrNothing(path) : undefined;
      if (stats) rotated.push({ ...file, stats });
      else this.rotated.delete(path);
    }
    const pause = (performance.now() - startedAt) * POLL_PAUSE_FACTOR;
    this.nextPoll = performance.now() + Math.min(Math.max(pause, MIN_POLL_MILLISECONDS), MAX_POLL_MILLISECONDS);
    await this.watcher.watch(roots);
    return [...rotated, ...files];
  }

  private async read(files: readonly ChangedFile[]): Promise<void> {
    const { ingestion } = this;
    const eventsBefore = ingestion.counts.events;
    await this.finishReplaced();
    const changed: ChangedFile[] = [];
    for (const file of files) {
      const isWaiting =
        isAsSeen(file, this.unended, UNENDED_LINE_MILLISECONDS) || isAsSeen(file, this.failed, RETRY_MILLISECONDS);
      const toRead = isWaiting ? undefined : await ifChanged(ingestion, file);
      if (toRead) changed.push(toRead);
    }
    await readChanged(ingestion, changed, ({ path, stats }) => ({
      wholeLinesOnly: this.unended.get(path)?.signature !== signatureOf(stats),
    }));

    for (const { path, stats, knownOnly } of changed) {
      const after = (await ingestion.targetFor(path)).checkpoints.files.get(path);
      const seen = { signature: signatureOf(stats), since: performance.now() };
      if (after?.isUnfinished && !after.hasFailed) this.unended.set(path, seen);
      else this.unended.delete(path);
      if (after?.hasFailed) this.failed.set(path, seen);
      else this.failed.delete(path);
      if (knownOnly && !after) this.rotated.delete(path);
    }
    for (const { path } of changed.filter(({ knownOnly }) => !knownOnly).slice(-MAX_HELD_FILES)) this.hold(path);
    for (const waiting of [this.unended, this.failed])
      for (const path of waiting.keys()) if (!this.known.has(path) && !this.rotated.has(path)) waiting.delete(path);

    if (ingestion.counts.events !== eventsBefore) this.lastAdded = performance.now();
    const isIdle = performance.now() - this.lastAdded > IDLE_ROLL_MILLISECONDS;
    for (const { writer } of isIdle ? ingestion.openTargets : []) await writer.roll();
    await ingestion.flush();
  }

  private hold(path: string): void {
    try {
      const opened = this.held.get(path) ?? this.ingestion.links.open(path);
      this.held.delete(path);
      this.held.set(path, opened);
    } catch {
      // The file is gone or unreadable, which was reported when it was read.
    }
    for (const [oldest, { descriptor }] of this.held) {
      if (this.held.size <= MAX_HELD_FILES) break;
      closeSync(descriptor);
      this.held.delete(oldest);
    }
  }

  /** Reads to its end each held file whose path is gone or now leads elsewhere, and lets go of it. */
  private async finishReplaced(): Promise<void> {
    for (const [path, opened] of this.held) {
      // On NFS, even fstat fails for a file that another machine has deleted.
      const stats = tryOrUndefined(() => fstatSync(opened.descriptor));
      if (stats && statOrNothing(path)?.ino === stats.ino) continue;
      this.held.delete(path);
      const isFoundElsewhere =
        stats && stats.nlink > 0 && [...this.known.values()].some((file) => file.stats.ino === stats.ino);
      try {
        if (stats && !isFoundElsewhere) await readFile(this.ingestion, { path, opened });
      } finally {
        closeSync(opened.descriptor);
      }
    }
  }

  async close(): Promise<void> {
    for (const { descriptor } of this.held.values()) closeSync(descriptor);
    await this.watcher.close();
  }
}

/** Whether the file is as it was when it was put on the list, less than this long ago. */
function isAsSeen({ path, stats }: FoundFile, list: ReadonlyMap<string, Seen>, milliseconds: number): boolean {
  const seen = list.get(path);
  return seen?.signature === signatureOf(stats) && performance.now() - seen.since < milliseconds;
}
