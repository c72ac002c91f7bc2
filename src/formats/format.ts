/**
 * What a log format provides: a way to recognise a source, and a parser.
 *
 * Invariant: a parser keeps everything that it must remember in its state, which is plain data. A checkpoint is that
 * state and an offset, so a source read in any number of runs gives the same events as in one.
 */

import { isSpace } from '../base/bytes.js';
import type { Stream, TableLayout } from '../event/events.js';
import type { Zone } from '../time/zone.js';
import type { Clock, Timing } from './timestamps/clock.js';

/** Some bytes of a source that make one line or one record. */
export interface ByteRange {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
}

export interface Sample {
  readonly name: string;
  /** The start of the source. */
  readonly head: Buffer;
  /** Its first lines that are not blank, and their text. */
  readonly lines: readonly ByteRange[];
  readonly texts: readonly string[];
}

export interface ParserState<Own = unknown> {
  readonly format: string;
  /** The number of the line at the checkpoint's offset. */
  line: number;
  readonly timing: Timing;
  readonly own: Own;
}

/** What a parser knows of an event's stream. It gives the same object for as long as that stays the same. */
export interface StreamLabels {
  readonly host?: string;
  readonly table?: TableLayout;
  readonly fields?: Stream['fields'];
}

export const NO_LABELS: StreamLabels = {};

export interface EventSink {
  /** The bytes must stay unchanged until `read` has returned. */
  add(bytes: Buffer, start: number, end: number, time: number, zone: number, line: number, labels: StreamLabels): void;
}

export interface ParserContext {
  /** Of timestamps that name none. */
  readonly zone: Zone;
  /** When the source was last written, in microseconds. */
  readonly modified: number;
  /** Tells the user something about this source, once. */
  notify(message: string): void;
}

export interface LogParser {
  /**
   * Gives the sink each event that is known to be whole, and returns how many bytes it is done with. The rest must
   * come again, at the start of the next call. With `isFinal`, no more will come, and it is done with them all.
   */
  read(bytes: Buffer, isFinal: boolean, sink: EventSink): number;
}

/** Where in a record a format expects its timestamp. */
export type Layout = { readonly kind: 'text' | 'json' } | ({ readonly kind: 'cells' } & TableLayout);

export interface Recognition<Own> {
  readonly own: Own;
  readonly layout: Layout;
  /** The records in which to look for timestamps, if they are not simply the sample's lines. */
  readonly records?: readonly ByteRange[];
  /** What the format itself says of its timestamps. */
  readonly timing?: Partial<Timing>;
  readonly notes?: readonly string[];
}

export interface Format<Own = unknown> {
  /** Stored in checkpoints, and the source type unless the user gives one. */
  readonly name: string;
  recognise(sample: Sample): Recognition<Own> | undefined;
  parser(state: ParserState<Own>, clock: Clock, context: ParserContext): LogParser;
}

/** Whether most of the sample's lines fit, leaving out indented ones and allowing for a banner. */
export function mostLines({ texts }: Sample, fits: (text: string) => boolean): boolean {
  const flush = texts.filter((text) => !isSpace(text.charCodeAt(0))).slice(0, 64);
  const first = flush.findIndex(fits);
  return first >= 0 && flush.filter(fits).length * 2 > flush.length - Math.min(first, flush.length / 2);
}
