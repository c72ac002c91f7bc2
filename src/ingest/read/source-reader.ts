/**
 * Turns one source's bytes into stored events, and keeps its checkpoint in step.
 *
 * The last event of a source may be incomplete: its line may be half written, or its stack trace still to come. It is
 * stored anyway, as *provisional*, and the checkpoint stays before it. When more bytes come it is parsed again, and if
 * it has changed, the old event is tombstoned. All of a very short source is provisional, since more text may show
 * another format. A writer that cannot tombstone is given only the text that the new reading adds.
 *
 * Invariant: after each call, even one that throws, the checkpoint accounts for exactly the events that were added.
 */

import { crc32 } from 'node:zlib';
import { ByteWriter, LINE_FEED } from '../../base/bytes.js';
import { NO_TIMESTAMP, type Stream, type StreamLabels } from '../../event/events.js';
import type { Detection } from '../../formats/detect.js';
import type { EventSink, LogParser, ParserState } from '../../formats/reader.js';
import { createParser, sourcetypeOf } from '../../formats/readers.js';
import type { ParserContext } from '../../formats/source.js';
import { zoneNamed } from '../../time/zone.js';
import type { Provisional, SourceCheckpoint } from '../checkpoints/checkpoint.js';
import type { CheckpointStore } from '../checkpoints/checkpoint-store.js';
import { type Fingerprinter, LINE_MARKS_LENGTH } from '../checkpoints/fingerprint.js';
import { Overlap, sentText } from '../checkpoints/overlap.js';
import { newSourceId } from '../checkpoints/source-id.js';
import { NOT_UTF8, Utf8Check } from '../decode/utf8-check.js';
import type { EventWriter } from '../event-writer.js';
import type { Settings } from '../settings.js';
import { rethrowAsFatal } from './file-errors.js';
import { streamOf } from './stream.js';

/** Formats are detected from this much, or from all of a shorter source. */
export const SAMPLE_BYTES = 256 * 1024;
const NO_BYTES = Buffer.alloc(0);

/** Where a chunk is joined to the bytes before it. All sources share it, so that each holds only its unparsed end. */
const joined = new ByteWriter();

export interface SourceReaderOptions {
  readonly name: string;
  /** When the source was last written, in microseconds. */
  modified(): number;
  readonly settings: Settings;
  /** Where the last reading stopped, if the source is known. */
  readonly checkpoint?: SourceCheckpoint;
  /** The running hash of all that was read of the source. Absent for a pipe. */
  readonly fingerprinter?: Fingerprinter;
  detect(head: Buffer): Promise<Detection>;
  notify(message: string): void;
}

export class SourceReader implements EventSink {
  /** The events added since this reader was made, less those that were tombstoned. */
  eventsAdded = 0;
  bytesAdded = 0;
  readonly id: string;

  /** The bytes from `offset` on, which are not yet parsed for good. */
  private readonly pending = new ByteWriter();
  private offset: number;
  private state: ParserState | undefined;
  /** The state at `offset`. The parser changes `state` as it reads, so a failed parse resumes from this copy. */
  private stateAtOffset: ParserState | undefined;
  private parser: LogParser | undefined = undefined;
  private readonly context: ParserContext;
  private sourcetype: string;

  /** Provisional events that the parser should give again, and the new ones that a `flush` is collecting. */
  private expected: Provisional[];
  private closing: Provisional[] | undefined = undefined;
  private readonly overlap: Overlap;
  /** The events after `offset` that are stored for good, and how many the parser has given in this call. */
  private storedAhead: number;
  private eventsGiven = 0;
  /** Whether the bytes are stored already, as another source's. */
  private isSkipping = false;
  private utf8: Utf8Check | undefined;

  private readonly streams = new WeakMap<StreamLabels, Stream>();
  private lastLabels: StreamLabels | undefined = undefined;
  private lastStream: Stream | undefined = undefined;
  private earliest: number;
  private latest: number;
  private guesses: readonly string[];
  private readonly notices = new Set<string>();

  constructor(
    private readonly source: SourceReaderOptions,
    private readonly writer: EventWriter,
    private readonly checkpoints: CheckpointStore,
  ) {
    const { checkpoint, settings } = source;
    this.id =
      checkpoint?.id ??
      newSourceId(writer.catalog.index.path, source.fingerprinter ? undefined : checkpoints.pipeNamed(source.name));
    this.offset = checkpoint?.offset ?? 0;
    this.state = structuredClone(checkpoint?.state);
    this.stateAtOffset = checkpoint?.state;
    this.storedAhead = checkpoint?.storedAhead ?? 0;
    this.utf8 = settings.encoding === undefined ? new Utf8Check() : undefined;
    this.expected = [...(checkpoint?.provisional ?? [])];
    this.overlap = new Overlap(checkpoint?.overlap);
    this.sourcetype = settings.sourcetype ?? checkpoint?.sourcetype ?? 'text';
    [this.earliest, this.latest] = checkpoint?.range ?? [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    this.guesses = checkpoint?.notes ?? [];
    this.context = {
      zone: zoneNamed(settings.tz),
      get modified(): number {
        return source.modified();
      },
      notify: (message) => {
        this.notices.add(message);
        source.notify(message);
      },
    };
  }

  /** The offset of the next byte to push. */
  get position(): number {
    return this.offset + this.pending.length;
  }

  /** The best size for a push: it fills the bucket near its limit, and reparses a long event only a few times. */
  get readSize(): number {
    return Math.max(this.writer.capacity, this.pending.length, 1);
  }

  /** Detects the format from the source's first bytes. Call it until `knowsFormat` is true. */
  async learnFormat(head: Buffer): Promise<ParserState> {
    const { state, guesses, isConclusive } = await this.source.detect(head);
    this.guesses = guesses;
    for (const guess of guesses) this.source.notify(guess);
    this.sourcetype = this.source.settings.sourcetype ?? sourcetypeOf(state);
    if (isConclusive) [this.state, this.stateAtOffset] = [state, structuredClone(state)];
    return state;
  }

  get knowsFormat(): boolean {
    return this.state !== undefined;
  }

  async push(bytes: Buffer): Promise<void> {
    const { pending } = this;
    this.hash(bytes);
    this.checkEncoding(bytes);
    const knewFormat = this.knowsFormat;
    if (!knewFormat) {
      pending.append(bytes);
      if (pending.length >= SAMPLE_BYTES) await this.learnFormat(pending.view());
    }
    if (!this.state) return;
    this.parser ??= createParser(this.state, this.context);
    this.parsePending(this.parser, knewFormat ? bytes : NO_BYTES);
    this.stateAtOffset = structuredClone(this.state);
    this.storedAhead = Math.max(this.storedAhead - this.eventsGiven, 0);
    this.save(false);
    if (this.writer.capacity <= 0) await this.writer.roll().catch(rethrowAsFatal);
  }

  /** Parses a new source's first bytes without storing them. If an event continues past them, its rest is stored. */
  async skipStored(chunks: AsyncIterable<Buffer>): Promise<void> {
    this.isSkipping = true;
    for await (const chunk of chunks) await this.push(chunk);
    await this.flush();
    this.isSkipping = false;
  }

  /**
   * Stores the events in the pending bytes as provisional. More may be pushed afterwards. With `wholeLinesOnly`, an
   * unended line is held back and the result is false. If the writer cannot tombstone, the whole last event is held.
   */
  async flush(wholeLinesOnly = false): Promise<boolean> {
    const knewFormat = this.knowsFormat;
    const state = this.state ?? (await this.learnFormat(this.pending.view()));
    if (this.knowsFormat && !knewFormat) await this.push(NO_BYTES);

    const all = this.pending.view();
    const wholeBytes = this.knowsFormat && !this.writer.tombstone ? 0 : all.lastIndexOf(LINE_FEED) + 1;
    const bytes = wholeLinesOnly ? all.subarray(0, wholeBytes) : all;
    // A writer may yet finish the character, so the checkpoint does not keep this notice.
    if (!wholeLinesOnly && this.utf8?.endsSuspiciously) this.source.notify(this.notUtf8);
    this.closing = [];
    this.parse(createParser(structuredClone(state), this.context), bytes, true);
    if (bytes.length === all.length) this.tombstoneExpected();
    this.expected = [...this.closing, ...this.expected];
    this.closing = undefined;
    this.save(bytes.length === all.length);
    if (this.writer.capacity <= 0) await this.writer.roll().catch(rethrowAsFatal);
    return bytes.length === all.length;
  }

  add(bytes: Buffer, start: number, end: number, time: number, zone: number, line: number, labels: StreamLabels): void {
    try {
      if (this.eventsGiven >= this.storedAhead) this.store(bytes, start, end, time, zone, line, labels);
    } catch (error) {
      rethrowAsFatal(error);
    }
    this.eventsGiven++;
  }

  private store(
    bytes: Buffer,
    start: number,
    end: number,
    time: number,
    zone: number,
    line: number,
    labels: StreamLabels,
  ): void {
    const stream = labels === this.lastLabels ? (this.lastStream as Stream) : this.streamFor(labels);
    const mayBeStored = this.closing || this.expected.length > 0;
    if (mayBeStored && this.isStored(bytes.subarray(start, end), time, zone, line, stream)) return;
    if (this.isSkipping) return;
    if (this.overlap.isEmpty) {
      this.writer.add(bytes, start, end, time, zone, line, stream);
    } else {
      const rest = this.overlap.restOf(bytes.subarray(start, end), line);
      if (rest.start < end - start) this.writer.add(bytes, start + rest.start, end, time, zone, rest.line, stream);
    }
    this.eventsAdded++;
    this.bytesAdded += end - start + 1;
    if (time < this.earliest) this.earliest = time;
    if (time > this.latest) this.latest = time;
  }

  private isStored(text: Buffer, time: number, zone: number, line: number, stream: Stream): boolean {
    const { table, fields, host, sourcetype } = stream;
    // The file's own time and name may have changed without making this another event.
    // A time that is taken from another line does count, since that line may have been half written or missing.
    const hasFileTime = zone === NO_TIMESTAMP && (!this.source.fingerprinter || time === this.source.modified());
    const labels = `${host} ${sourcetype} ${table?.columns ?? fields ?? ''}`;
    const digest = crc32(text, crc32(`${hasFileTime ? '' : time} ${labels}`));
    const stored = this.expected[0]?.[2] === digest ? this.expected.shift() : undefined;
    if (!stored) this.tombstoneExpected();
    const { writerId, nextSequence, tombstone } = this.writer;
    const id = [writerId, nextSequence, digest] as const;
    if (this.isSkipping) this.closing?.push([0, 0, digest, sentText(text, line)]);
    else this.closing?.push(stored ?? (tombstone && !this.overlap.startsBy(line) ? id : [...id, sentText(text, line)]));
    return stored !== undefined;
  }

  private tombstoneExpected(): void {
    for (const [writer, sequence, , sent] of this.expected) {
      if (sent) this.overlap.add(sent);
      else this.writer.tombstone?.([writer, sequence]);
    }
    this.eventsAdded -= this.expected.filter(([, , , sent]) => !sent || !this.writer.tombstone).length;
    this.expected = [];
  }

  /** Parses the pending bytes and `more`. What the parser does not consume stays pending, even if it throws. */
  private parsePending(parser: LogParser, more: Buffer): void {
    const { pending } = this;
    joined.length = 0;
    joined.append(pending.view());
    joined.append(more);
    let used = 0;
    try {
      used = this.parse(parser, joined.view(), false);
    } finally {
      pending.length = 0;
      pending.append(joined.view().subarray(used));
      this.offset += used;
    }
  }

  private parse(parser: LogParser, bytes: Buffer, isFinal: boolean): number {
    this.eventsGiven = 0;
    this.writer.begin?.();
    try {
      return parser.read(bytes, isFinal, this);
    } catch (error) {
      // The events from before the error will be committed with other files', so the checkpoint must count them.
      if (this.closing) this.expected = [...this.closing, ...this.expected];
      else this.storedAhead = Math.max(this.storedAhead, this.eventsGiven);
      this.save(false);
      throw error;
    } finally {
      this.writer.end?.();
    }
  }

  private hash(bytes: Buffer): void {
    const { fingerprinter } = this.source;
    if (!fingerprinter) return;
    const { length, checksum } = fingerprinter;
    const fresh = bytes.subarray(length - this.position);
    fingerprinter.add(fresh);
    if (fingerprinter.marks.length >= LINE_MARKS_LENGTH)
      this.checkpoints.lineHashes.add(this.id, { length, checksum }, fresh);
  }

  private checkEncoding(bytes: Buffer): void {
    if (!this.utf8 || this.utf8.accepts(bytes)) return;
    this.utf8 = undefined;
    this.context.notify(this.notUtf8);
  }

  private get notUtf8(): string {
    if (!this.writer.tombstone) return NOT_UTF8.forwarded;
    return this.source.fingerprinter ? NOT_UTF8.file : NOT_UTF8.pipe;
  }

  private streamFor(labels: StreamLabels): Stream {
    let stream = this.streams.get(labels);
    if (stream?.sourcetype !== this.sourcetype) {
      stream = streamOf(this.id, this.source.name, this.source.settings, this.sourcetype, labels);
      this.streams.set(labels, stream);
    }
    // Until the format is certain, the source type may change from one pass to the next.
    this.lastLabels = this.state ? labels : undefined;
    this.lastStream = stream;
    return stream;
  }

  private save(isCaughtUp: boolean): void {
    const { name, settings, checkpoint, fingerprinter } = this.source;
    if (this.isSkipping) return;
    this.checkpoints.setSource({
      ...checkpoint,
      version: 2,
      id: this.id,
      name,
      fingerprint: fingerprinter?.fingerprint,
      modified: fingerprinter && this.source.modified() / 1000,
      offset: this.offset,
      state: fingerprinter && this.stateAtOffset,
      storedAhead: this.storedAhead || undefined,
      provisional: fingerprinter ? [...this.expected] : [],
      overlap: this.overlap.saved(),
      isCaughtUp,
      settings,
      sourcetype: this.sourcetype,
      events: (checkpoint?.events ?? 0) + this.eventsAdded,
      range: this.earliest <= this.latest ? [this.earliest, this.latest] : undefined,
      notes: [...new Set([...this.guesses, ...this.notices])],
    });
  }
}
