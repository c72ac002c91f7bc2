/** Collects the events of journals, ids and all, to be built into new buckets. Every merge and rewrite starts here. */

import { EventBatch, type Events, type Stream } from '../event/events.js';
import { type Bucket, totalOf } from './bucket.js';
import { PieceCutter, roomForPiece } from './parts.js';
import type { BucketReader, Slice } from './reader.js';

export type EventTest = (slice: Slice, i: number) => boolean;

export interface EditedEvent {
  readonly text: Uint8Array;
  readonly stream: Stream;
  /** Microseconds. */
  readonly time: number;
}

/** Some of a bucket's events, in order. `firstEvent` numbers, in that bucket, the first that was read. */
export interface Piece {
  readonly events: Events;
  readonly firstEvent: number;
}

export class EventMerger {
  batch: EventBatch;
  /** Interns streams: each slice has its own stream objects, and a batch compares streams by identity. */
  private readonly streams = new Map<string, Stream>();

  /** `newBatch` may reuse the memory of events that the caller has finished with. */
  constructor(private readonly newBatch: () => EventBatch) {
    this.batch = newBatch();
  }

  reserveFor(buckets: readonly Bucket[]): void {
    const rooms = buckets.map(roomForPiece);
    this.batch.reserve(totalOf(rooms, 'rawBytes'), totalOf(rooms, 'events'));
  }

  async addBucket(reader: BucketReader, keep?: EventTest): Promise<void> {
    for await (const slice of reader.allSlicesCounted()) {
      this.addSlice(slice, keep);
      // Yields to the event loop, since a server has requests to answer meanwhile.
      await new Promise(setImmediate);
    }
  }

  /** Takes a journal a piece at a time, and gives at least one. Finish with each before asking for the next. */
  async *piecesOf(
    slices: AsyncIterable<Slice> | Iterable<Slice>,
    bucket: Bucket,
    keep?: EventTest,
  ): AsyncGenerator<Piece> {
    const cutter = new PieceCutter(bucket.parts);
    this.reserveFor([bucket]);
    for await (const slice of slices) {
      const { firstEvent } = cutter;
      if (cutter.cutsBefore(slice)) {
        const events = this.inOrder();
        const unsorted = events.text === this.batch.text ? undefined : this.batch.seal();
        yield { events, firstEvent };
        this.batch = unsorted ? new EventBatch(unsorted, true) : this.newBatch();
        this.streams.clear();
        this.reserveFor([bucket]);
      }
      this.addSlice(slice, keep);
      await new Promise(setImmediate);
    }
    yield { events: this.inOrder(), firstEvent: cutter.firstEvent };
  }

  addSlice(slice: Slice, keep?: EventTest): void {
    let events: Events | undefined;
    for (let i = 0; i < slice.count; i++) {
      if (keep && !keep(slice, i)) continue;
      events ??= this.withKnownStreams(slice);
      this.batch.addCopy(events, i);
    }
    this.batch.copyPendingText();
  }

  /** Adds a slice's event with its text, stream and time replaced. */
  addEdited(slice: Slice, i: number, { text, stream, time }: EditedEvent): void {
    const { batch } = this;
    const at = batch.add(text, 0, text.length, this.known(stream));
    batch.copyPendingText();
    for (const column of ['zones', 'indexTimes', 'lines', 'writers', 'sequences'] as const)
      batch[column][at] = slice[column][i];
    batch.times[at] = time;
  }

  /** The events, sorted by id, which is the order of each source's lines. */
  inOrder(): Events {
    const events = this.batch.seal();
    const { count, writers, sequences } = events;
    const compare = (a: number, b: number): number => writers[a] - writers[b] || sequences[a] - sequences[b];
    let inPlace = 1;
    while (inPlace < count && compare(inPlace - 1, inPlace) < 0) inPlace++;
    if (inPlace >= count) return events;
    const sorted = this.newBatch();
    sorted.reserve(events.text.length, events.times.length);
    for (const i of Array.from({ length: count }, (_, i) => i).sort(compare)) sorted.addCopy(events, i);
    return sorted.seal();
  }

  private known(stream: Stream): Stream {
    const key = JSON.stringify(stream);
    if (!this.streams.has(key)) this.streams.set(key, stream);
    return this.streams.get(key) as Stream;
  }

  private withKnownStreams(slice: Slice): Events {
    const { count, text, offsets, times, zones, indexTimes, lines, writers, sequences, streamNumbers } = slice;
    const streams = slice.streams.map((stream) => this.known(stream));
    return { count, text, offsets, times, zones, indexTimes, lines, writers, sequences, streamNumbers, streams };
  }
}
