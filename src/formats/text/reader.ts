/** Plain text. A line with a timestamp starts an event, and the lines without one that follow it are part of it. */

import { CARRIAGE_RETURN, isSpace } from '../../base/bytes.js';
import { NO_LABELS, type StreamLabels } from '../../event/events.js';
import { MAX_EVENT_BYTES, MAX_EVENT_LINES, SPLIT_NOTICE } from '../../event/limits.js';
import type { Format } from '../format.js';
import { Lines, withLineFeeds } from '../lines.js';
import type { EventSink, FormatReader, LogParser, ParserState } from '../reader.js';
import { mostLines, type ParserContext } from '../source.js';
import type { Clock } from '../timestamps/clock.js';
import { type Heading, headingOf, isRecord } from './record-starts.js';

/** The ways in which a format that is built on lines of text can change the parser. */
export interface TextHooks {
  /**
   * Whether the line starts an event. `isStart` is true if it has a timestamp or is known to start a record. By default
   * it must be such a line or, if the source has no timestamps, have no indent.
   */
  opens?(lines: Lines, isStart: boolean): boolean;
  /** Called for the first line of an event, while the clock's timestamp is still that line's. It may correct the clock. */
  labelsOf?(lines: Lines, hasTimestamp: boolean): StreamLabels;
  /** The bytes to store in place of the event's, if they should differ. */
  rewrite?(bytes: Buffer, start: number, end: number): Buffer | undefined;
}

const MAX_HEADING_LINES = 3;

export class TextParser implements LogParser {
  /** The event that more lines may yet join. Its line count is 0 if there is none. */
  private readonly open = {
    start: 0,
    end: 0,
    lineCount: 0,
    line: 0,
    time: 0,
    zone: 0,
    labels: NO_LABELS,
    hasReturns: false,
    /** Set while the event is a heading, and the line below it has not come. */
    heading: undefined as Heading | undefined,
  };

  /** The hooks are copied, so that V8 sees one object shape whatever the format. */
  private readonly hooks: TextHooks;

  constructor(
    private readonly state: ParserState,
    private readonly clock: Clock,
    private readonly context: ParserContext,
    { opens, labelsOf, rewrite }: TextHooks = {},
  ) {
    this.hooks = { opens, labelsOf, rewrite };
  }

  read(bytes: Buffer, isFinal: boolean, sink: EventSink): number {
    const { open, clock, hooks } = this;
    const lines = new Lines(bytes, this.state.line, isFinal);
    open.lineCount = 0;
    while (lines.advance()) {
      if (lines.isBlank) {
        if (open.lineCount > 0 && (lines.isHole || this.isOverfull(lines, ++open.lineCount))) this.close(bytes, sink);
        continue;
      }
      const hasTimestamp = clock.read(bytes, lines.start, lines.end);
      const heading = hasTimestamp ? undefined : headingOf(lines);
      const isJoined = open.heading !== undefined && this.completeHeading(hasTimestamp);
      const isStart = hasTimestamp ? !isJoined : heading !== undefined || isRecord(lines);
      const opens = hooks.opens
        ? hooks.opens(lines, isStart)
        : isStart || (!clock.hasPlace && !isSpace(bytes[lines.start]));
      if (open.lineCount > 0 && !opens && !this.isOverfull(lines, open.lineCount + 1)) {
        open.hasReturns ||= bytes[lines.start - 2] === CARRIAGE_RETURN;
        open.lineCount++;
      } else {
        if (open.lineCount > 0 && !opens) this.context.notify(SPLIT_NOTICE);
        this.close(bytes, sink);
        this.begin(lines, hasTimestamp);
        open.heading = heading;
      }
      open.end = lines.end;
      if (!lines.isCut) continue;
      this.context.notify(SPLIT_NOTICE);
      this.close(bytes, sink);
    }
    if (isFinal) this.close(bytes, sink);
    this.state.line = open.lineCount > 0 ? open.line : lines.nextNumber;
    return open.lineCount > 0 ? open.start : lines.next;
  }

  /** Gives the open heading the time of the line below it. Returns whether that line is part of its event. */
  private completeHeading(hasTimestamp: boolean): boolean {
    const { open, clock } = this;
    const { heading } = open;
    if (hasTimestamp || heading === 'alone' || open.lineCount >= MAX_HEADING_LINES) open.heading = undefined;
    if (!hasTimestamp || open.lineCount === 0) return false;
    open.time = clock.time;
    open.zone = clock.zone;
    return heading === 'joined';
  }

  private isOverfull(lines: Lines, lineCount: number): boolean {
    return lineCount > MAX_EVENT_LINES || lines.end - this.open.start > MAX_EVENT_BYTES;
  }

  private begin(lines: Lines, hasTimestamp: boolean): void {
    const { open, clock } = this;
    open.start = lines.start;
    open.lineCount = 1;
    open.line = lines.number;
    open.labels = this.hooks.labelsOf?.(lines, hasTimestamp) ?? NO_LABELS;
    open.time = clock.time;
    open.zone = clock.zone;
    open.hasReturns = false;
  }

  private close(bytes: Buffer, sink: EventSink): void {
    const { start, end, time, zone, line, labels, lineCount, hasReturns } = this.open;
    if (lineCount === 0) return;
    this.open.lineCount = 0;
    const other =
      this.hooks.rewrite?.(bytes, start, end) ?? (hasReturns ? withLineFeeds(bytes, start, end) : undefined);
    if (other) sink.add(other, 0, other.length, time, zone, line, labels);
    else sink.add(bytes, start, end, time, zone, line, labels);
  }
}

export const TEXT_LAYOUT = { own: null, layout: { kind: 'text' } } as const;

export const textReader: FormatReader<{ readonly lineBreaker?: string } | null> = {
  recognise: () => TEXT_LAYOUT,
  isForgetful: () => true,
  parser(state, clock, context) {
    const breaker = state.own?.lineBreaker === undefined ? undefined : new RegExp(state.own.lineBreaker);
    return new TextParser(state, clock, context, breaker && { opens: (lines) => breaker.test(lines.text()) });
  },
};

/** The reader of a format that only declares how its lines are detected. */
export function linesReader({ lines, parse }: Format): FormatReader {
  const {
    timestamp,
    opens,
    header,
    matches = (line: string): boolean => parse?.(line, undefined, undefined) !== undefined,
  } = lines ?? {};
  return {
    recognise(sample) {
      if (!mostLines(sample, matches) || sample.texts.some((text) => header?.test(text))) return undefined;
      const hasTimestamp = timestamp && mostLines(sample, (line) => timestamp.pattern.test(line));
      return hasTimestamp
        ? { ...TEXT_LAYOUT, timing: { place: timestamp.place, isUtc: timestamp.isUtc } }
        : TEXT_LAYOUT;
    },
    isForgetful: () => true,
    parser: (state, clock, context) =>
      new TextParser(state, clock, context, opens && { opens: (lines, isStart) => isStart || opens(lines.text()) }),
  };
}
