/** The state of a running ingest: a writer and a checkpoint store for each index, and the counts for its summary. */

import { readConfig } from '../config/config.js';
import type { StoreFolder } from '../store/store-folder.js';
import { BuildPool } from '../store/write/build-pool.js';
import { IndexWriter } from '../store/write/index-writer.js';
import { CheckpointStore } from './checkpoints/checkpoint-store.js';
import { Identifier } from './checkpoints/identity.js';
import { LinkGuard } from './discover/link-guard.js';
import { type Found, walk } from './discover/walk.js';
import type { EventWriter } from './event-writer.js';
import type { IngestOptions, IngestSummary, Notice } from './options.js';
import { rethrowAsFatal } from './read/file-errors.js';
import { SettingsByPath } from './settings.js';

export interface Target {
  readonly writer: EventWriter;
  readonly checkpoints: CheckpointStore;
  readonly identifier: Identifier;
}

/** The index is undefined if neither an option nor a rule names one. */
export type OpenWriter = (index: string | undefined) => Promise<EventWriter>;

/** A follower can run for months, so its summary keeps only this many notices. `onNotice` gets them all. */
const MAX_KEPT_NOTICES = 100_000;

export class Ingestion {
  readonly settings: SettingsByPath;
  readonly links: LinkGuard;
  readonly counts = { events: 0, bytes: 0, sourcesRead: 0, sourcesUnchanged: 0, bytesDone: 0, bytesTotal: 0 };
  private readonly targets = new Map<string, Target>();
  private readonly notices = new Map<string, Notice>();
  private readonly pool: BuildPool;
  private readonly startedAt = performance.now();

  /** With `openWriter`, events go to those writers, and the store only supplies its `logidx.toml`. */
  constructor(
    readonly store: StoreFolder,
    readonly roots: readonly string[],
    readonly options: IngestOptions,
    private readonly openWriter?: OpenWriter,
  ) {
    this.settings = new SettingsByPath(options, readConfig(store).sources);
    this.links = new LinkGuard(roots);
    if (options.index !== undefined) store.index(options.index);
    this.pool = new BuildPool(store.files, options.tuning?.workers);
  }

  get isStopped(): boolean {
    return this.options.signal?.aborted ?? false;
  }

  get openIndexes(): string[] {
    return [...this.targets.keys()];
  }

  get openTargets(): Target[] {
    return [...this.targets.values()];
  }

  walk(): Found {
    return walk(this.roots, this.settings, this.store.path, this.links);
  }

  /** Where the events of this path go. */
  async targetFor(path: string): Promise<Target> {
    const index = this.settings.indexFor(path);
    let target = this.targets.get(index);
    if (!target) {
      const writer = await (this.openWriter?.(this.settings.for(path).index) ??
        IndexWriter.open(this.store, index, { role: 'ingest', pool: this.pool, ...this.options.tuning }));
      const checkpoints = CheckpointStore.keptBy(writer);
      target = { writer, checkpoints, identifier: new Identifier(checkpoints, this.links) };
      this.targets.set(index, target);
    }
    return target;
  }

  /** Reports a notice, unless the same one has been reported before. */
  notify(notice: Notice): void {
    const key = `${notice.name}\n${notice.message}`;
    if (this.notices.has(key)) return;
    if (this.notices.size < MAX_KEPT_NOTICES) this.notices.set(key, notice);
    try {
      this.options.onNotice?.(notice);
    } catch (error) {
      rethrowAsFatal(error);
    }
  }

  reportProgress(bytesUnderWay = 0, isWaiting = false): void {
    const { bytesDone, bytesTotal, events } = this.counts;
    try {
      this.options.onProgress?.({ bytesDone: bytesDone + bytesUnderWay, bytesTotal, events, isWaiting });
    } catch (error) {
      rethrowAsFatal(error);
    }
  }

  async flush(): Promise<void> {
    for (const { writer } of this.targets.values()) await writer.flush();
  }

  /** Runs the work, and then rolls and commits what it has added. If the work fails, nothing more is committed. */
  async run(work: () => Promise<void>, afterCommit: () => Promise<void>): Promise<IngestSummary> {
    try {
      await work();
      for (const { writer } of this.targets.values()) await writer.finish();
      await afterCommit();
    } finally {
      for (const { writer } of this.targets.values()) await writer.release();
      await this.pool.stop();
    }
    const { events, bytes, sourcesRead, sourcesUnchanged } = this.counts;
    const buckets = this.openTargets.reduce((sum, { writer }) => sum + (writer.bucketsWritten ?? 0), 0);
    const milliseconds = Math.round(performance.now() - this.startedAt);
    return { events, bytes, buckets, sourcesRead, sourcesUnchanged, notices: [...this.notices.values()], milliseconds };
  }
}
