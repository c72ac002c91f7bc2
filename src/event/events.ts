/** Events in columns. They move between threads and into the kernel this way, with no object for each. */

import { asBuffer, copyShared, LINE_FEED } from '../base/bytes.js';

/** The properties that a run of events has in common. */
export interface Stream {
  /** Identifies the source that the events were read from, even after its file is renamed. */
  readonly sourceId: string;
  readonly source: string;
  readonly host: string;
  readonly sourcetype: string;
  readonly table?: TableLayout;
  /** Indexed fields, as pairs. A name may come more than once. */
  readonly fields?: readonly (readonly [name: string, value: string])[];
}

/** What a parser knows of an event's stream. A parser passes the same object for as long as these stay the same. */
export type StreamLabels = Partial<Pick<Stream, 'host' | 'table' | 'fields'>>;
export const NO_LABELS: StreamLabels = {};

export interface TableLayout {
  readonly columns: readonly string[];
  readonly delimiter: string;
}

/** The `zone` of an event with no timestamp. For any other, `zone` is the timestamp's minutes ahead of UTC. */
export const NO_TIMESTAMP = 1000;

const COLUMN_NAMES = ['times', 'zones', 'indexTimes', 'lines', 'writers', 'sequences', 'streamNumbers'] as const;
export type ColumnName = (typeof COLUMN_NAMES)[number];

/**
 * `times` are microseconds and `indexTimes` seconds since 1970. A writer and a sequence make an event's id, which no
 * rewrite changes and which orders events of equal time.
 */
export interface Events extends Readonly<Record<ColumnName, Float64Array>> {
  readonly count: number;
  /** Event `i` is `text[offsets[i]..offsets[i + 1])`, and ends with a line feed that is not part of it. */
  readonly text: Uint8Array;
  readonly offsets: Uint32Array;
  readonly streams: readonly Stream[];
}

export type EventId = readonly [writer: number, sequence: number];

export function eventText(events: Events, i: number): string {
  return asBuffer(events.text).toString('utf8', events.offsets[i], events.offsets[i + 1] - 1);
}

export function streamOf(events: Events, i: number): Stream {
  return events.streams[events.streamNumbers[i]];
}

/** The memory of `events`, to hand to another thread. */
export function buffersOf(events: Events): ArrayBuffer[] {
  return [events.text, events.offsets, ...COLUMN_NAMES.map((name) => events[name])].map(
    ({ buffer }) => buffer as ArrayBuffer,
  );
}

/** The events without their batch's spare capacity, so that a copy of them takes no more than it must. */
export function trimmed(events: Events): Events {
  const { count, text, offsets } = events;
  const columns = Object.fromEntries(COLUMN_NAMES.map((name) => [name, events[name].subarray(0, count)]));
  return { ...events, ...columns, text: text.subarray(0, offsets[count]), offsets: offsets.subarray(0, count + 1) };
}

/** Collects events. Call `copyPendingText` before the bytes given to `add` change, and before reading `text`. */
export class EventBatch implements Events {
  count = 0;
  text: Buffer;
  offsets: Uint32Array;
  times: Float64Array;
  zones: Float64Array;
  indexTimes: Float64Array;
  lines: Float64Array;
  writers: Float64Array;
  sequences: Float64Array;
  streamNumbers: Float64Array;
  readonly streams: Stream[] = [];
  /** In seconds. */
  indexTime = Math.floor(Date.now() / 1000);

  private readonly numberOfStream = new Map<Stream, number>();
  private lastStream: Stream | undefined = undefined;
  private lastStreamNumber = 0;

  /** Text that is yet to be copied. Events that are adjacent in their source are copied in one call. */
  private uncopied: Uint8Array | undefined = undefined;
  private uncopiedStart = 0;
  private uncopiedEnd = 0;
  private copiedBytes = 0;

  /** Reuses the memory of `spent`. A shared batch grows into shared memory, which other threads read in place. */
  constructor(
    spent?: Events,
    private readonly isShared = false,
  ) {
    const column = (name: ColumnName): Float64Array => spent?.[name] ?? new Float64Array(8);
    this.text = spent ? asBuffer(spent.text) : Buffer.allocUnsafeSlow(1024);
    this.offsets = spent?.offsets ?? new Uint32Array(9);
    this.times = column('times');
    this.zones = column('zones');
    this.indexTimes = column('indexTimes');
    this.lines = column('lines');
    this.writers = column('writers');
    this.sequences = column('sequences');
    this.streamNumbers = column('streamNumbers');
  }

  get textBytes(): number {
    return this.offsets[this.count];
  }

  get memoryBytes(): number {
    return this.text.length + this.times.byteLength * (COLUMN_NAMES.length + 1);
  }

  /** Allocates in advance, to avoid copying as the batch grows. Memory that is never written costs nothing. */
  reserve(textBytes: number, count: number): void {
    if (textBytes > this.text.length) {
      const text = this.isShared ? Buffer.from(this.allocate(textBytes)) : Buffer.allocUnsafeSlow(textBytes);
      this.text.copy(text, 0, 0, this.copiedBytes);
      this.text = text;
    }
    if (count <= this.times.length) return;
    const offsets = new Uint32Array(this.allocate((count + 1) * 4));
    offsets.set(this.offsets.subarray(0, this.count + 1));
    this.offsets = offsets;
    for (const name of COLUMN_NAMES) {
      const column = new Float64Array(this.allocate(count * 8));
      column.set(this[name].subarray(0, this.count));
      this[name] = column;
    }
  }

  /** Adds an event's text and stream, and returns its number, under which the caller fills in the other columns. */
  add(bytes: Uint8Array, start: number, end: number, stream: Stream): number {
    const i = this.count;
    if (i === this.times.length) this.reserve(0, i * 2);
    if (bytes !== this.uncopied || start !== this.uncopiedEnd + 1 || bytes[start - 1] !== LINE_FEED) {
      this.copyPendingText();
      this.uncopied = bytes;
      this.uncopiedStart = start;
    }
    this.uncopiedEnd = end;
    this.offsets[i + 1] = this.offsets[i] + end - start + 1;
    if (stream !== this.lastStream) this.switchStream(stream);
    this.streamNumbers[i] = this.lastStreamNumber;
    return this.count++;
  }

  /** Adds an event that has just been read. Its `indexTimes` entry is this batch's `indexTime`. */
  addRead(
    bytes: Uint8Array,
    start: number,
    end: number,
    time: number,
    zone: number,
    line: number,
    stream: Stream,
    writer: number,
    sequence: number,
  ): void {
    const i = this.add(bytes, start, end, stream);
    this.times[i] = time;
    this.zones[i] = zone;
    this.lines[i] = line;
    this.indexTimes[i] = this.indexTime;
    this.writers[i] = writer;
    this.sequences[i] = sequence;
  }

  addCopy(events: Events, i: number): void {
    const to = this.add(events.text, events.offsets[i], events.offsets[i + 1] - 1, streamOf(events, i));
    this.copyColumns(events, i, to);
  }

  /** Adds an event without its text, for a caller that needs only its position in the order. */
  addWithoutText(events: Events, i: number): void {
    this.copyColumns(events, i, this.add(NO_TEXT, 0, 0, streamOf(events, i)));
  }

  copyPendingText(): void {
    if (!this.uncopied) return;
    if (this.textBytes > this.text.length) this.reserve(Math.max(this.textBytes, this.text.length * 2), 0);
    const source = this.uncopied.subarray(this.uncopiedStart, this.uncopiedEnd);
    if (this.isShared && source.length > SMALL_COPY_BYTES) copyShared(source, this.text, this.copiedBytes);
    else this.text.set(source, this.copiedBytes);
    this.copiedBytes = this.textBytes;
    this.text[this.copiedBytes - 1] = LINE_FEED;
    this.uncopied = undefined;
  }

  /** The events as plain data, which shares this batch's memory. */
  seal(): Events {
    this.copyPendingText();
    const { count, text, offsets, streams, times, zones, indexTimes, lines, writers, sequences, streamNumbers } = this;
    return { count, text, offsets, streams, times, zones, indexTimes, lines, writers, sequences, streamNumbers };
  }

  private allocate(bytes: number): ArrayBufferLike {
    return this.isShared ? new SharedArrayBuffer(bytes) : new ArrayBuffer(bytes);
  }

  private copyColumns(events: Events, from: number, to: number): void {
    this.times[to] = events.times[from];
    this.zones[to] = events.zones[from];
    this.indexTimes[to] = events.indexTimes[from];
    this.lines[to] = events.lines[from];
    this.writers[to] = events.writers[from];
    this.sequences[to] = events.sequences[from];
  }

  private switchStream(stream: Stream): void {
    let number = this.numberOfStream.get(stream);
    if (number === undefined) {
      number = this.streams.push(stream) - 1;
      this.numberOfStream.set(stream, number);
    }
    this.lastStream = stream;
    this.lastStreamNumber = number;
  }
}

const SMALL_COPY_BYTES = 256;
const NO_TEXT = Buffer.alloc(0);
