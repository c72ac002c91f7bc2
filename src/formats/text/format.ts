/** Plain text. A line with a timestamp starts an event, and the lines without one that follow it are part of it. */

import { CARRIAGE_RETURN, isSpace } from '../../base/bytes.js';
import { MAX_EVENT_BYTES, MAX_EVENT_LINES, SPLIT_NOTE } from '../../event/limits.js';
import {
  type EventSink,
  type Format,
  type LogParser,
  NO_TRAITS,
  type ParserContext,
  type ParserState,
  type StreamLabels,
} from '../format.js';
import { Lines, withLineFeeds } from '../lines.js';
import type { Clock } from '../timestamps/clock.js';

/** What the formats that are built on lines of text can add. */
export interface TextHooks {
  /** Whether the line starts an event. By default, if it has a timestamp; in a source with none, if it is not indented. */
  opens?(lines: Lines, isStamped: boolean): boolean;
  /** Called for the first line of an event, while the clock's stamp is still that line's. */
  traitsOf?(lines: Lines, isStamped: boolean): StreamLabels;
  /** The bytes to store in place of the event's, if they should differ. */
  rewrite?(bytes: Buffer, start: number, end: number): Buffer | undefined;
}

export class TextParser implements LogParser {
  /** The event that more lines may yet join. Its line count is 0 if there is none. */
  private readonly open = {
    start: 0,
    end: 0,
    lineCount: 0,
    line: 0,
    time: 0,
    zone: 0,
    traits: NO_TRAITS,
    hasReturns: false,
  };

  /** Copied, so that they have one shape whatever the format. */
  private readonly hooks: TextHooks;

  constructor(
    private readonly state: ParserState,
    private readonly clock: Clock,
    private readonly context: ParserContext,
    { opens, traitsOf, rewrite }: TextHooks = {},
  ) {
    this.hooks = { opens, traitsOf, rewrite };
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
      const isStamped = clock.read(bytes, lines.start, lines.end);
      const opens = hooks.opens
        ? hooks.opens(lines, isStamped)
        : isStamped || (!clock.hasPlace && !isSpace(bytes[lines.start]));
      if (open.lineCount > 0 && !opens && !this.isOverfull(lines, open.lineCount + 1)) {
        open.hasReturns ||= bytes[lines.start - 2] === CARRIAGE_RETURN;
        open.lineCount++;
      } else {
        if (open.lineCount > 0 && !opens) this.context.note(SPLIT_NOTE);
        this.close(bytes, sink);
        this.begin(lines, isStamped);
      }
      open.end = lines.end;
      if (!lines.isCut) continue;
      this.context.note(SPLIT_NOTE);
      this.close(bytes, sink);
    }
    if (isFinal) this.close(bytes, sink);
    this.state.line = open.lineCount > 0 ? open.line : lines.nextNumber;
    return open.lineCount > 0 ? open.start : lines.next;
  }

  private isOverfull(lines: Lines, lineCount: number): boolean {
    return lineCount > MAX_EVENT_LINES || lines.end - this.open.start > MAX_EVENT_BYTES;
  }

  private begin(lines: Lines, isStamped: boolean): void {
    const { open, clock } = this;
    open.start = lines.start;
    open.lineCount = 1;
    open.line = lines.number;
    open.time = clock.time;
    open.zone = clock.zone;
    open.traits = this.hooks.traitsOf?.(lines, isStamped) ?? NO_TRAITS;
    open.hasReturns = false;
  }

  private close(bytes: Buffer, sink: EventSink): void {
    const { start, end, time, zone, line, traits, lineCount, hasReturns } = this.open;
    if (lineCount === 0) return;
    this.open.lineCount = 0;
    const other =
      this.hooks.rewrite?.(bytes, start, end) ?? (hasReturns ? withLineFeeds(bytes, start, end) : undefined);
    if (other) sink.add(other, 0, other.length, time, zone, line, traits);
    else sink.add(bytes, start, end, time, zone, line, traits);
  }
}

export const TEXT_LAYOUT = { own: null, layout: { kind: 'text' } } as const;

export const text: Format<{ readonly lineBreaker?: string } | null> = {
  name: 'text',
  recognise: () => TEXT_LAYOUT,
  parser(state, clock, context) {
    const breaker = state.own?.lineBreaker === undefined ? undefined : new RegExp(state.own.lineBreaker);
    return new TextParser(state, clock, context, breaker && { opens: (lines) => breaker.test(lines.text()) });
  },
};
