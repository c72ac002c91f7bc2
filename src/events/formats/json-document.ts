/** JSON that is not one record a line: pretty-printed objects, and the members of a top-level array. */

import { CARRIAGE_RETURN, LINE_FEED } from '../../base/bytes.js';
import {
  type EventSink,
  type Format,
  NO_TRAITS,
  type Parser,
  type ParserContext,
  type ParserState,
  type Piece,
} from '../format.js';
import { MAX_EVENT_BYTES, SPLIT_NOTE } from '../limits.js';
import { cutPoint, withLineFeeds } from '../lines.js';
import type { Clock } from '../timing/clock.js';

const QUOTE = 0x22;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const BETWEEN_RECORDS = new Set(Buffer.from(' \t\r\n\0,[]}'));

/** AWS and Azure export their records as an array under one key. */
const ENVELOPE = /^\{\s*"[Rr]ecords"\s*:\s*\[/;
const ENVELOPE_BYTES = 64;
const DOCUMENT_START =
  /^(?:\[\s*\{\s*"|\{[ \t]*\r?\n\s*"|\{\s*"[Rr]ecords"\s*:\s*\[\s*\{|\{"[^\n]*?["\d\]}el]\}\{"|\{\s*"[^\n]*,[ \t]*\r?\n\s+")/;
const MAX_BANNER_LINES = 10;

/** Where the record at `start` ends, or -1 if the bytes end first. Text that is no object ends with its line. */
function recordEnd(bytes: Buffer, start: number): number {
  if (bytes[start] !== OPEN_BRACE) return bytes.indexOf(LINE_FEED, start);
  let depth = 0;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      // No string holds a line feed, so a stray quote spoils only its own line.
      for (at++; at < bytes.length && bytes[at] !== QUOTE && bytes[at] !== LINE_FEED; at++)
        if (bytes[at] === 0x5c) at++;
    } else if (byte === OPEN_BRACE) {
      // A record that was cut short ends where the next begins, in the first column.
      if (depth > 0 && bytes[at - 1] === LINE_FEED && !followsOpener(bytes, at)) return at - 1;
      depth++;
    } else if (byte === CLOSE_BRACE && --depth === 0) {
      return at + 1;
    }
  }
  return -1;
}

/** Whether a value may start here, as it does in JSON that is printed with no indent. */
function followsOpener(bytes: Buffer, offset: number): boolean {
  let at = offset - 1;
  while (bytes[at] <= 0x20) at--;
  return bytes[at] === 0x5b || bytes[at] === 0x3a || (bytes[at] === 0x2c && bytes[at - 1] === CLOSE_BRACE);
}

/** The next record from `from`. Its `end` is -1 if that is not known yet. */
function nextRecord(bytes: Buffer, from: number): { start: number; end: number } {
  let start = from;
  for (;;) {
    while (BETWEEN_RECORDS.has(bytes[start])) start++;
    const envelope =
      bytes[start] === OPEN_BRACE && ENVELOPE.exec(bytes.toString('latin1', start, start + ENVELOPE_BYTES));
    if (!envelope) return { start, end: start < bytes.length ? recordEnd(bytes, start) : -1 };
    start += envelope[0].length;
  }
}

class DocumentParser implements Parser {
  constructor(
    private readonly state: ParserState,
    private readonly clock: Clock,
    private readonly context: ParserContext,
  ) {}

  read(bytes: Buffer, isFinal: boolean, sink: EventSink): number {
    const { state, clock } = this;
    let nextLineFeed = bytes.indexOf(LINE_FEED);
    for (let done = 0; ; ) {
      const { start, end: known } = nextRecord(bytes, done);
      for (; nextLineFeed >= 0 && nextLineFeed < start; nextLineFeed = bytes.indexOf(LINE_FEED, nextLineFeed + 1))
        state.line++;
      done = known < 0 ? bytes.length : known;
      if (done - start > MAX_EVENT_BYTES) {
        done = cutPoint(bytes, start + MAX_EVENT_BYTES);
        this.context.note(SPLIT_NOTE);
      } else if (start === bytes.length || (known < 0 && !isFinal)) {
        return start;
      }
      let end = done;
      while (end > start && bytes[end - 1] <= 0x20) end--;
      const record = bytes.subarray(start, end);
      const text = record.includes(CARRIAGE_RETURN) ? withLineFeeds(bytes, start, end) : record;
      clock.read(text, 0, text.length);
      if (text.length > 0) sink.add(text, 0, text.length, clock.time, clock.zone, state.line, NO_TRAITS);
    }
  }
}

export const jsonDocument: Format = {
  name: 'json_document',
  recognise({ head, lines, texts }) {
    const first = texts.findIndex((text) => /^(?:\{|\[\s*(?:\{|$))/.test(text));
    // What stands above it must be a title, and not a log line whose message is JSON.
    if (first < 0 || first > MAX_BANNER_LINES || texts.slice(0, first).some((text) => /\d:\d\d/.test(text)))
      return undefined;
    if (!DOCUMENT_START.test(head.toString('latin1', lines[first].start, lines[first].start + 64 * 1024)))
      return undefined;
    const records: Piece[] = [];
    for (
      let record = nextRecord(head, lines[first].start);
      record.end >= 0 && records.length < 2000;
      record = nextRecord(head, record.end)
    ) {
      records.push({ bytes: head, ...record });
    }
    return { own: null, layout: { kind: 'json' }, records };
  },
  parser: (state, clock, context) => new DocumentParser(state, clock, context),
};
