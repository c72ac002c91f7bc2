/** Gathers the events of one source into batches, numbered so that every reading of it gives the same numbers. */

import { EventBatch, type Events, type Stream, type StreamLabels } from '../../event/events.js';
import type { EventSink } from '../../formats/reader.js';

/** An event's number is its line times this, unless that is taken, as by an earlier record of the same line. */
const NUMBERS_PER_LINE = 2 ** 20;

export class EventCollector implements EventSink {
  private batch = new EventBatch();
  private sequence = 0;
  private readonly streams = new WeakMap<StreamLabels, Stream>();

  constructor(
    private readonly writer: number,
    private readonly streamOf: (labels: StreamLabels) => Stream,
  ) {}

  add(bytes: Buffer, start: number, end: number, time: number, zone: number, line: number, labels: StreamLabels): void {
    const { batch, streams } = this;
    const stream = streams.get(labels) ?? (streams.set(labels, this.streamOf(labels)).get(labels) as Stream);
    this.sequence = Math.max(this.sequence + 1, line * NUMBERS_PER_LINE);
    batch.addRead(bytes, start, end, time, zone, line, stream, this.writer, this.sequence);
  }

  /** Call it before the bytes that were given to `add` change. */
  endOfBytes(): void {
    this.batch.copyPendingText();
  }

  /** Lends the events so far. The next ones overwrite them. */
  take(): Events | undefined {
    if (this.batch.count === 0) return undefined;
    const events = this.batch.seal();
    this.batch = new EventBatch(events);
    return events;
  }
}
