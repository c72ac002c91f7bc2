/** Stores the events that a search makes, where no server runs the search. */

import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LruMap } from '../base/lru-map.js';
import type { Stream } from '../event/events.js';
import type { EventSink, NewBatch } from '../event/new-events.js';
import { isBusy } from '../store/maintenance/abandoned.js';
import { maintainIfFree } from '../store/maintenance/background.js';
import type { StoreFolder } from '../store/store-folder.js';
import { BuildPool } from '../store/write/build-pool.js';
import { IndexWriter } from '../store/write/index-writer.js';

/** With a role of its own, it can write to an index that an ingest or a server is writing to. */
const ROLE = 'collect';
const RETRY_MILLISECONDS = 20;
const PATIENCE_MILLISECONDS = 60_000;
const MAX_SOURCES = 10_000;

interface Source {
  readonly id: string;
  lines: number;
}

export class LocalSink implements EventSink {
  private readonly pool: BuildPool;
  /** The events of one host and source are numbered like the lines of a file, so that each has neighbours. */
  private readonly sources = new LruMap<Source>(MAX_SOURCES);

  constructor(
    private readonly store: StoreFolder,
    private readonly warn: (message: string) => void,
  ) {
    this.pool = new BuildPool(store.files, 0);
  }

  async add({ index, events }: NewBatch): Promise<void> {
    const texts = events.map(({ text }) => Buffer.from(text));
    const writer = await this.open(
      index,
      texts.reduce((sum, { length }) => sum + length + 1, 0),
    );
    try {
      // Equal streams must be one object, or each slice would store them all.
      const streams = new Map<string, Stream>();
      writer.begin();
      for (const [i, { time, zone, labels }] of events.entries()) {
        const source = this.sourceOf(`${labels.host}\n${labels.source}`);
        const key = JSON.stringify(labels);
        if (!streams.has(key)) streams.set(key, { sourceId: source.id, ...labels });
        writer.add(texts[i], 0, texts[i].length, time, zone, ++source.lines, streams.get(key) as Stream);
      }
      writer.end();
      await writer.finish();
    } finally {
      await writer.release();
    }
  }

  /** Merges the small buckets that a search which runs every minute would leave. */
  finish(index: string): Promise<void> {
    return maintainIfFree(this.store, { indexes: [index], onNotice: this.warn });
  }

  /** Another search holds the lock for only one batch, so this waits for it. */
  private async open(index: string, reservedBytes: number): Promise<IndexWriter> {
    for (const deadline = performance.now() + PATIENCE_MILLISECONDS; ; await sleep(RETRY_MILLISECONDS)) {
      try {
        return await IndexWriter.open(this.store, index, { role: ROLE, pool: this.pool, reservedBytes });
      } catch (error) {
        if (!isBusy(error) || performance.now() > deadline) throw error;
      }
    }
  }

  private sourceOf(key: string): Source {
    const source = this.sources.get(key) ?? { id: randomBytes(8).toString('hex'), lines: 0 };
    this.sources.set(key, source);
    return source;
  }
}
