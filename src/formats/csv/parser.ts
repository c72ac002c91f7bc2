/** Gives an event for each row of a table, and for the log lines above its header. */

import { NO_LABELS, type StreamLabels, type TableLayout } from '../../event/events.js';
import { SPLIT_NOTICE } from '../../event/limits.js';
import { Lines, withLineFeeds } from '../lines.js';
import type { EventSink, LogParser, ParserState } from '../reader.js';
import type { ParserContext } from '../source.js';
import type { Clock } from '../timestamps/clock.js';
import { splitCells } from './cells.js';
import { columnNames } from './names.js';
import { rowsOf } from './rows.js';

/** A range of lines. Its offsets count from the start of the source, and `number` is its first line's. */
interface Extent {
  readonly start: number;
  readonly end: number;
  readonly number: number;
}

export interface TableState {
  columns: readonly string[];
  readonly delimiter: string;
  /** The header's bytes, as Latin-1. A later row with the same bytes is a repeated header, and is skipped. */
  header: string;
  /** The header may be a row of data, so it is an event too. */
  readonly keepsHeader?: boolean;
  /** The positions of the header and of the events above it. Cleared once they have been read. */
  top?: { readonly header: Extent; readonly events: readonly Extent[] };
}

export class TableParser implements LogParser {
  private labels: { readonly table: TableLayout };

  constructor(
    private readonly state: ParserState<TableState>,
    private readonly clock: Clock,
    private readonly context: ParserContext,
  ) {
    this.labels = { table: { columns: state.own.columns, delimiter: state.own.delimiter } };
  }

  read(bytes: Buffer, isFinal: boolean, sink: EventSink): number {
    const { own } = this.state;
    const lines = new Lines(bytes, this.state.line, isFinal);
    if (own.top && !this.readTop(own.top, lines, isFinal, sink)) return isFinal ? bytes.length : 0;
    for (const { start, end, number } of rowsOf(lines, own.delimiter, isFinal)) {
      if (lines.isCut) this.context.notify(SPLIT_NOTICE);
      if (end - start !== own.header.length || bytes.toString('latin1', start, end) !== own.header || own.keepsHeader)
        this.add(bytes, start, end, number, lines.number > number, this.labels, sink);
    }
    this.state.line = lines.nextNumber;
    return lines.next;
  }

  /** Consumes no bytes until the header is complete, because the offsets in `top` count from the source's start. */
  private readTop(top: NonNullable<TableState['top']>, lines: Lines, isFinal: boolean, sink: EventSink): boolean {
    const { own } = this.state;
    const { bytes } = lines;
    lines.rewind(top.header.start, top.header.number);
    const [header] = rowsOf(lines, own.delimiter, isFinal);
    if (!header && !isFinal) return false;
    for (const { start, end, number } of top.events)
      if (end <= bytes.length) this.add(bytes, start, end, number, true, NO_LABELS, sink);
    if (!header) return false;

    if (header.end > top.header.end) {
      // The sample ended within the header.
      own.header = bytes.toString('latin1', header.start, header.end);
      own.columns = columnNames(splitCells(bytes.toString('utf8', header.start, header.end), own.delimiter));
      this.labels = { table: { columns: own.columns, delimiter: own.delimiter } };
    }
    own.top = undefined;
    lines.rewind(header.start, header.number);
    return true;
  }

  private add(
    bytes: Buffer,
    start: number,
    end: number,
    line: number,
    hasLines: boolean,
    labels: StreamLabels,
    sink: EventSink,
  ): void {
    const { clock } = this;
    clock.read(bytes, start, end);
    const joined = hasLines ? withLineFeeds(bytes, start, end) : undefined;
    if (joined) sink.add(joined, 0, joined.length, clock.time, clock.zone, line, labels);
    else sink.add(bytes, start, end, clock.time, clock.zone, line, labels);
  }
}
