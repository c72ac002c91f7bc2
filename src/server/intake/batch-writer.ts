/**
 * Puts batches into one index's writer.
 *
 * Invariant: a sender's last batch number is committed with that batch's events. So after any crash, the server knows
 * exactly whether it has a batch that is sent again.
 */

import { randomBytes } from 'node:crypto';
import { LruMap } from '../../base/lru-map.js';
import type { Stream } from '../../event/events.js';
import type { IndexWriter } from '../../store/write/index-writer.js';
import type { IdempotencyKey } from '../../wire/hec.js';
import { type Batch, EVENT_ROW, EVENT_ROW_WIDTH } from './batch.js';
import { STREAM_BYTES } from './batch-maker.js';
import { mapKey } from './map-key.js';

const SENDER = 'sender:';
const MAX_SENDERS = 10_000;
/** Past this many sources, all get new ids. That only separates new events from their earlier neighbours. */
const MAX_SOURCES = 10_000;
/** The bucket rolls at this size too: short events with their own hosts or fields fill memory faster than text. */
const MAX_STREAM_BYTES = 8 * 1024 * 1024;

/** The events of one host and source are numbered like the lines of a file, so that each has neighbours. */
interface Source {
  readonly id: string;
  lines: number;
}

interface Sender {
  readonly number: number;
  readonly atMilliseconds: number;
}

export class BatchWriter {
  private readonly senders = new LruMap<Sender>(MAX_SENDERS, (key) => this.writer.setCheckpoint(key, null));
  private readonly sources = new Map<string, Source>();
  /** The present bucket's streams. Equal streams must be one object, or each slice would store them all. */
  private readonly streams = new Map<string, Stream>();
  private readonly idPrefix = randomBytes(6).toString('hex');
  private sourceCount = 0;
  private streamBytes = 0;

  constructor(readonly writer: IndexWriter) {
    const stored = [...writer.catalog.checkpoints].filter(([key]) => key.startsWith(SENDER)) as [string, Sender][];
    for (const [key, sender] of stored.sort((a, b) => a[1].atMilliseconds - b[1].atMilliseconds))
      this.senders.set(key, sender);
  }

  get isFull(): boolean {
    return this.writer.capacity <= 0 || this.streamBytes >= MAX_STREAM_BYTES;
  }

  /** Returns false if the batch is a repeat. */
  add(batch: Batch): boolean {
    if (batch.receipt && !this.isNew(batch.receipt)) return false;
    const { writer } = this;
    const sources = batch.streams.map((stream) => (stream.sourceId === '' ? this.sourceOf(stream) : undefined));
    const streams = batch.streams.map((stream, i) =>
      this.shared({ ...stream, sourceId: sources[i]?.id ?? stream.sourceId }),
    );
    writer.begin();
    const { events, text } = batch;
    for (let at = 0; at < events.length; at += EVENT_ROW_WIDTH) {
      const stream = events[at + EVENT_ROW.stream];
      const source = sources[stream];
      writer.add(
        text,
        events[at + EVENT_ROW.start] | 0,
        events[at + EVENT_ROW.end] | 0,
        events[at + EVENT_ROW.time],
        events[at + EVENT_ROW.zone],
        source ? ++source.lines : events[at + EVENT_ROW.line],
        streams[stream],
      );
    }
    writer.end();
    return true;
  }

  roll(): Promise<void> {
    this.streams.clear();
    this.streamBytes = 0;
    return this.writer.roll();
  }

  /** Also records the key, so that it counts as a repeat from now on. */
  isNew({ sender, number }: IdempotencyKey): boolean {
    const key = SENDER + sender;
    if (number <= (this.senders.get(key)?.number ?? -1)) return false;
    const latest: Sender = { number, atMilliseconds: Date.now() };
    this.senders.set(key, latest);
    this.writer.setCheckpoint(key, latest);
    return true;
  }

  private sourceOf({ host, source }: Stream): Source {
    const key = `${host}\n${source}`;
    let known = this.sources.get(key);
    if (!known) {
      if (this.sources.size >= MAX_SOURCES) this.sources.clear();
      known = { id: this.idPrefix + (this.sourceCount++).toString(16), lines: 0 };
      this.sources.set(key, known);
    }
    return known;
  }

  private shared(stream: Stream): Stream {
    const names = JSON.stringify(stream);
    const key = mapKey(names);
    const known = this.streams.get(key);
    if (known) return known;
    this.streams.set(key, stream);
    this.streamBytes += names.length + STREAM_BYTES;
    return stream;
  }
}
