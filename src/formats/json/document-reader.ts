/** JSON that is not one record a line: pretty-printed objects, and the members of a top-level array. */

import { CARRIAGE_RETURN, LINE_FEED } from '../../base/bytes.js';
import { NO_LABELS } from '../../event/events.js';
import { MAX_EVENT_BYTES, SPLIT_NOTICE } from '../../event/limits.js';
import { cutPoint, withLineFeeds } from '../lines.js';
import type { EventSink, FormatReader, LogParser, ParserState, Recognition } from '../reader.js';
import type { ByteRange, ParserContext } from '../source.js';
import { rankCandidates } from '../timestamps/candidates.js';
import type { Clock } from '../timestamps/clock.js';

const QUOTE = 0x22;
const SPACE = 0x20;
const OPEN_BRACKET = 0x5b;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const BETWEEN_RECORDS = new Set(Buffer.from(' \t\r\n\0,[]}'));

/** AWS and Azure export their records as an array under one key. */
const RECORDS_ENVELOPE = /^\{\s*"[Rr]ecords"\s*:\s*\[/;
const RECORDS_ENVELOPE_BYTES = 64;
/** Other tools have a key of their own, perhaps after a few plain values: `{"apiVersion": "v1", "items": [`. */
const OTHER_ENVELOPE = /^\{((?:\s*"[^"\\]*"\s*:\s*(?:"[^"\\]*"|[\w.-]+)\s*,)*)\s*"[^"\\]*"\s*:\s*\[(?=\s*\{)/;
const OTHER_ENVELOPE_BYTES = 1024;
const SAMPLE_RECORDS = 2000;

/** The text that opens an `OTHER_ENVELOPE`, as Latin-1. If it holds values, it is an event too, so none is lost. */
type DocumentState = { readonly envelope: string; readonly hasValues: boolean } | null;

const DOCUMENT_START =
  /^(?:\[\s*\{\s*"|\{[ \t]*\r?\n\s*"|\{\s*"[Rr]ecords"\s*:\s*\[\s*\{|\{"[^\n]*?["\d\]}el]\}\{"|\{\s*"[^\n]*,[ \t]*\r?\n\s+")/;
const MAX_BANNER_LINES = 10;
const LAYOUT = { kind: 'json' } as const;

/** Where the record at `start` ends, or -1 if the bytes end first. Text that is no object ends with its line. */
function recordEnd(bytes: Buffer, start: number): number {
  if (bytes[start] !== OPEN_BRACE) return bytes.indexOf(LINE_FEED, start);
  let depth = 0;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      // A JSON string cannot hold a line feed, so a stray quote affects only its own line.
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

/** Finds the next record from `from`. Its `end` is -1 if the end has not come yet. */
function nextRecord(bytes: Buffer, from: number, own: DocumentState, isFinal = true): { start: number; end: number } {
  let start = from;
  for (;;) {
    let bracket = -1;
    for (; BETWEEN_RECORDS.has(bytes[start]); start++) {
      if (bytes[start] === OPEN_BRACKET && bracket < 0) bracket = start;
      else if (bytes[start] !== OPEN_BRACKET && bytes[start] !== SPACE) bracket = -1;
    }
    // Before text, as in "[ERROR] failed", a bracket opens no array of records.
    if (bracket >= 0 && bytes[start] !== OPEN_BRACE && (start < bytes.length || !isFinal)) start = bracket;
    const opening = bytes[start] === OPEN_BRACE ? envelopeBytes(bytes, start, own) : 0;
    if (opening === 0) return { start, end: start < bytes.length ? recordEnd(bytes, start) : -1 };
    if (own?.hasValues) return { start, end: start + opening };
    start += opening;
  }
}

function envelopeBytes(bytes: Buffer, start: number, own: DocumentState): number {
  if (own && bytes.toString('latin1', start, start + own.envelope.length) === own.envelope) return own.envelope.length;
  return RECORDS_ENVELOPE.exec(bytes.toString('latin1', start, start + RECORDS_ENVELOPE_BYTES))?.[0].length ?? 0;
}

function recordsOf(head: Buffer, start: number, own: DocumentState): ByteRange[] {
  const records: ByteRange[] = [];
  let record = nextRecord(head, start, own);
  for (; record.end >= 0 && records.length < SAMPLE_RECORDS; record = nextRecord(head, record.end, own))
    records.push({ bytes: head, ...record });
  return records;
}

/** An object is an envelope if it is alone in its source, and its array's members have times while it has none. */
function inEnvelope(head: Buffer, start: number): Recognition<DocumentState> | undefined {
  const [envelope, values] = OTHER_ENVELOPE.exec(head.toString('latin1', start, start + OTHER_ENVELOPE_BYTES)) ?? [];
  if (envelope === undefined) return undefined;
  const end = recordEnd(head, start);
  const whole = { bytes: head, start, end: end < 0 ? head.length : end };
  const hasOwnTime = rankCandidates([whole], LAYOUT, 0).some(
    ({ anchor }) => anchor.kind === 'json' && anchor.depth === 1,
  );
  if (hasOwnTime || head.includes(OPEN_BRACE, whole.end)) return undefined;
  const own = { envelope, hasValues: values !== '' };
  const records = recordsOf(head, start, own);
  return rankCandidates(records, LAYOUT, 0).length > 0 ? { own, layout: LAYOUT, records } : undefined;
}

class DocumentParser implements LogParser {
  constructor(
    private readonly state: ParserState<DocumentState>,
    private readonly clock: Clock,
    private readonly context: ParserContext,
  ) {}

  read(bytes: Buffer, isFinal: boolean, sink: EventSink): number {
    const { state, clock } = this;
    let nextLineFeed = bytes.indexOf(LINE_FEED);
    for (let done = 0; ; ) {
      const { start, end: known } = nextRecord(bytes, done, state.own, isFinal);
      for (; nextLineFeed >= 0 && nextLineFeed < start; nextLineFeed = bytes.indexOf(LINE_FEED, nextLineFeed + 1))
        state.line++;
      done = known < 0 ? bytes.length : known;
      if (done - start > MAX_EVENT_BYTES) {
        done = cutPoint(bytes, start + MAX_EVENT_BYTES);
        this.context.notify(SPLIT_NOTICE);
      } else if (start === bytes.length || (known < 0 && !isFinal)) {
        return start;
      }
      let end = done;
      while (end > start && bytes[end - 1] <= 0x20) end--;
      const record = bytes.subarray(start, end);
      const text = record.includes(CARRIAGE_RETURN) ? withLineFeeds(bytes, start, end) : record;
      clock.read(text, 0, text.length);
      if (text.length > 0) sink.add(text, 0, text.length, clock.time, clock.zone, state.line, NO_LABELS);
    }
  }
}

export const jsonDocumentReader: FormatReader<DocumentState> = {
  recognise({ head, lines, texts }) {
    const first = texts.findIndex((text) => /^(?:\{|\[\s*(?:\{|$))/.test(text));
    // Any lines above the JSON must be a title, and not log lines whose messages are JSON.
    if (first < 0 || first > MAX_BANNER_LINES || texts.slice(0, first).some((text) => /\d:\d\d/.test(text)))
      return undefined;
    const { start } = lines[first];
    const wrapped = inEnvelope(head, start);
    if (wrapped || !DOCUMENT_START.test(head.toString('latin1', start, start + 64 * 1024))) return wrapped;
    return { own: null, layout: LAYOUT, records: recordsOf(head, start, null) };
  },
  sourcetype: () => 'json',
  parser: (state, clock, context) => new DocumentParser(state, clock, context),
};
