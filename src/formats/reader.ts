/**
 * The part of a format that only ingest loads: a way to recognise a source, and a parser.
 *
 * Invariant: a parser keeps everything that it must remember in its state, which is plain data. A checkpoint is that
 * state and an offset, so a source read in any number of runs gives the same events as in one.
 */

import type { StreamLabels } from '../event/events.js';
import type { ByteRange, ParserContext, RecordShape, Sample } from './source.js';
import type { Clock, Timing } from './timestamps/clock.js';

export interface ParserState<Own = unknown> {
  readonly format: string;
  /** The number of the line at the checkpoint's offset. */
  line: number;
  readonly timing: Timing;
  readonly own: Own;
}

export interface EventSink {
  /** Receives one event. The bytes must stay unchanged until the parser's `read` has returned. */
  add(bytes: Buffer, start: number, end: number, time: number, zone: number, line: number, labels: StreamLabels): void;
}

export interface LogParser {
  /**
   * Gives the sink each event that is known to be complete, and returns how many bytes it has consumed. The caller must
   * pass the rest again at the start of the next call. With `isFinal`, it consumes them all.
   */
  read(bytes: Buffer, isFinal: boolean, sink: EventSink): number;
}

export interface Recognition<Own> {
  readonly own: Own;
  readonly layout: RecordShape;
  /** The records in which to look for timestamps, if they are not simply the sample's lines. */
  readonly records?: readonly ByteRange[];
  /** The parts of the timing that the format defines, and that need no detection. */
  readonly timing?: Partial<Timing>;
  /** The year of the first record, if the source shows it elsewhere than in its timestamps. */
  readonly year?: number;
  readonly notices?: readonly string[];
}

export interface FormatReader<Own = unknown> {
  recognise(sample: Sample): Recognition<Own> | undefined;
  /** Whether a longer sample might be recognised differently, although this one is already long. */
  needsMore?(sample: Sample): boolean;
  parser(state: ParserState<Own>, clock: Clock, context: ParserContext): LogParser;
  /** Whether the parser carries only the time from one event to the next, and stores the bytes as they stand. */
  isForgetful?(own: Own): boolean;
  /** Set if an event can have a word that the source's bytes lack. Every record has one of these `marks`. */
  readonly makesWords?: { readonly marks: readonly string[] };
  /** The default source type, where that is not the format's name. */
  sourcetype?(own: Own): string;
  /** For a format that takes a plain first line as a header: the source types that promise to start with one. */
  readonly typesWithHeader?: readonly string[];
  /** For a parser whose state holds text: the numbers of the lines that it holds, and a way to drop some of them. */
  readonly held?: { lines(own: Own): number[]; without(own: Own, isDropped: (line: number) => boolean): Own };
}
