/** Follows logs for a search that has no store: an ingest whose writer hands its events on, and stores nothing. */

import { PassThrough } from 'node:stream';
import { EventBatch, type EventId, type Stream } from '../../event/events.js';
import type { FileEvents } from '../../event/log-files.js';
import { DEFAULT_INDEX, type IndexFolder, type StoreFolder } from '../../store/store-folder.js';
import { CHUNK_BYTES } from '../decode/source-bytes.js';
import type { EventWriter } from '../event-writer.js';
import { ingest } from '../ingest.js';
import type { IngestOptions } from '../options.js';

type Arrival = FileEvents | 'caughtUp';

/** A pipe has no past, so it has caught up from the start. The arrivals end with it. */
export async function* arrivals(
  store: StoreFolder,
  paths: readonly string[],
  options: IngestOptions,
  isPipe: boolean,
): AsyncGenerator<Arrival> {
  const channel = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(options.signal ? [options.signal] : [])]);
  const send = (arrival: Arrival): Promise<void> => new Promise((resolve) => channel.write(arrival, () => resolve()));
  let hasCaughtUp = false;
  let writers = 0;
  const catchUp = (): void => {
    if (!hasCaughtUp) void send('caughtUp');
    hasCaughtUp = true;
  };
  if (isPipe) catchUp();
  const openWriter = async (index = DEFAULT_INDEX): Promise<EventWriter> =>
    new HandingWriter(store.index(index), writers++, send);
  ingest(
    store,
    paths,
    { ...options, follow: true, signal, onProgress: ({ isWaiting }) => isWaiting && catchUp() },
    openWriter,
  ).then(
    () => channel.end(),
    (error) => channel.destroy(error),
  );
  try {
    yield* channel;
  } finally {
    stop.abort();
  }
}

class HandingWriter implements EventWriter {
  readonly catalog: EventWriter['catalog'];
  nextSequence = 0;
  private batch = new EventBatch();
  /** Events of the batch that have been read again. One that has been handed on cannot be taken back. */
  private readonly replaced = new Set<number>();

  constructor(
    index: IndexFolder,
    readonly writerId: number,
    private readonly send: (arrival: Arrival) => Promise<void>,
  ) {
    this.catalog = { index, checkpoints: new Map() };
  }

  get capacity(): number {
    return CHUNK_BYTES - this.batch.textBytes;
  }

  add(bytes: Uint8Array, start: number, end: number, time: number, zone: number, line: number, stream: Stream): void {
    this.batch.addRead(bytes, start, end, time, zone, line, stream, this.writerId, this.nextSequence++);
  }

  begin(): void {
    this.batch.indexTime = Math.floor(Date.now() / 1000);
  }

  end(): void {
    this.batch.copyPendingText();
  }

  tombstone([, sequence]: EventId): void {
    this.replaced.add(sequence);
  }

  setCheckpoint(): void {}

  async flush(): Promise<void> {
    const all = this.batch.seal();
    const kept = this.replaced.size > 0 ? new EventBatch() : this.batch;
    if (kept !== this.batch)
      for (let i = 0; i < all.count; i++) if (!this.replaced.has(all.sequences[i])) kept.addCopy(all, i);
    this.replaced.clear();
    this.batch = new EventBatch();
    if (kept.count > 0) await this.send({ events: kept.seal(), index: this.catalog.index.name });
  }

  readonly roll = this.flush;
  readonly finish = this.flush;

  async release(): Promise<void> {}
}
