/** Reads a record's timestamp at its anchor. Reading only there is fast, and ignores dates in the message. */

import { isSpace } from '../../base/bytes.js';
import { findByte } from '../../time/byte-view.js';
import { nextWord, type TimestampMatch, timestampAt } from '../../time/shapes.js';
import { isDigit, isLetter, type Timestamp } from '../../time/timestamp.js';
import { ParsedEvent } from '../parsed-event.js';
import type { Anchor } from './place.js';

/** What a `Locator` reads at its anchor. It is usually a `TimeFormat`. */
export interface Reading {
  read(timestamp: Timestamp, bytes: Buffer, start: number, limit: number): boolean;
}

/** Reads a timestamp of any shape. */
export class AnyShape implements Reading {
  match: TimestampMatch | undefined = undefined;

  read(timestamp: Timestamp, bytes: Buffer, start: number, limit: number): boolean {
    this.match = timestampAt(timestamp, bytes, start, limit);
    return this.match !== undefined;
  }
}

export function isNamed({ kind }: Anchor): boolean {
  return kind !== 'column' && kind !== 'anywhere';
}

/** How far into a line a timestamp that has no fixed place is looked for. */
export const LOOKAHEAD_BYTES = 400;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** In another language, a weekday is known by its comma or dot, or by not being ASCII. */
const WEEKDAY = /^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?|[a-z\x80-\xff-]+\.?,|[a-z]{2,3}\.|[\x80-\xff]+) +/i;
const WEEKDAY_BYTES = 28;
/** A key starts after white space or one of these. */
const BEFORE_KEY = Buffer.from('|,;>^');

type AnchorParts = Partial<
  Record<'text' | 'key' | 'path' | 'name' | 'delimiter', string> & Record<'number' | 'depth', number>
>;

/** Reads the timestamp at an anchor. It is one class, because a closure for each source would make V8 recompile. */
export class Locator {
  private readonly kind: Anchor['kind'];
  /** The anchor's text, key or delimiter, and its number or depth. */
  private readonly text: Buffer;
  private readonly number: number;

  constructor(
    anchor: Anchor,
    private readonly format: Reading,
  ) {
    const { text, key, path, name, delimiter, number, depth } = anchor as AnchorParts;
    this.kind = anchor.kind;
    this.text = Buffer.from(text ?? key ?? path ?? name ?? delimiter ?? '');
    this.number = number ?? depth ?? 0;
  }

  /** Whether the record has a timestamp there. If so, its parts are in the timestamp. */
  locate(timestamp: Timestamp, bytes: Buffer, start: number, end: number): boolean {
    const { format, number } = this;
    switch (this.kind) {
      case 'column':
        return (
          (number === 0 && format.read(timestamp, bytes, start, end)) || this.inColumn(timestamp, bytes, start, end)
        );
      case 'after':
        return this.afterText(timestamp, bytes, start, end);
      case 'json':
        return this.underKey(timestamp, bytes, start, end);
      case 'path':
        return this.underPath(timestamp, bytes, start, end);
      case 'cell':
        return this.inCell(timestamp, bytes, cellStart(bytes, start, end, number, this.text[0]), end);
      case 'field':
        return this.inField(timestamp, bytes.toString('utf8', start, end));
      case 'anywhere':
        return this.anywhere(timestamp, bytes, start, end);
    }
  }

  private inCell(timestamp: Timestamp, bytes: Buffer, start: number, end: number): boolean {
    if (!readValue(this.format, timestamp, bytes, start, end)) return false;
    if (timestamp.micros === 0 || bytes[start] === QUOTE) return true;
    // In `09:26:53,500`, the number is the next cell.
    let mark = timestamp.at - 1;
    while (isDigit(bytes[mark])) mark--;
    if (bytes[mark] === this.text[0]) timestamp.micros = 0;
    return true;
  }

  private inField(timestamp: Timestamp, record: string): boolean {
    const value = Buffer.from([new ParsedEvent(record).field(this.text.toString()) ?? ''].flat()[0]);
    return readValue(this.format, timestamp, value, 0, value.length);
  }

  private inColumn(timestamp: Timestamp, bytes: Buffer, start: number, end: number): boolean {
    const { format, number } = this;
    let at = start;
    for (let passed = 0; passed < number; passed++) {
      while (at < end && !isSpace(bytes[at])) at++;
      while (at < end && isSpace(bytes[at])) at++;
    }
    let stop = at;
    while (stop < end && !isSpace(bytes[stop])) stop++;
    for (at = nextWord(bytes, start, at, stop); at < stop; at = nextWord(bytes, start, at + 1, stop)) {
      if (format.read(timestamp, bytes, at, end)) return true;
    }
    return false;
  }

  private anywhere(timestamp: Timestamp, bytes: Buffer, start: number, end: number): boolean {
    for (let at = start, stop = Math.min(end, start + LOOKAHEAD_BYTES); at < stop; at++) {
      if (mayStartAt(bytes, start, at) && this.format.read(timestamp, bytes, at, end)) return true;
    }
    return false;
  }

  private afterText(timestamp: Timestamp, bytes: Buffer, start: number, end: number): boolean {
    const { text } = this;
    const first = text[0];
    const stop = end - text.length;
    for (let at = findByte(bytes, first, start, stop); at < stop; at = findByte(bytes, first, at + 1, stop)) {
      if (!holdsAt(bytes, at, text)) continue;
      if (at > start && bytes[at - 1] > 0x20 && !BEFORE_KEY.includes(bytes[at - 1])) continue;
      if (readValue(this.format, timestamp, bytes, at + text.length, end)) return true;
    }
    return false;
  }

  private underKey(timestamp: Timestamp, bytes: Buffer, start: number, end: number): boolean {
    const { text } = this;
    for (keys.begin(bytes, start, end); keys.advance(); ) {
      const fits = keys.depth === this.number && keys.keyEnd - keys.keyStart === text.length;
      if (fits && holdsAt(bytes, keys.keyStart, text) && readValue(this.format, timestamp, bytes, keys.valueStart, end))
        return true;
    }
    return false;
  }

  private underPath(timestamp: Timestamp, bytes: Buffer, start: number, end: number): boolean {
    const { text } = this;
    // For each depth, how many bytes of the path its keys have matched, or -1. A key may itself hold dots.
    const matched = [0];
    for (keys.begin(bytes, start, end); keys.advance(); ) {
      const { depth, keyStart, keyEnd, valueStart } = keys;
      const from = matched[depth - 1] ?? -1;
      const to = from + keyEnd - keyStart;
      const fits = from >= 0 && to <= text.length && text.compare(bytes, keyStart, keyEnd, from, to) === 0;
      if (fits && to === text.length && readValue(this.format, timestamp, bytes, valueStart, end)) return true;
      if (depth > 0) matched[depth] = fits && text[to] === 0x2e ? to + 1 : -1;
    }
    return false;
  }
}

/** Passes the space that pads ` 3月` to the width of `10月`, which is no indent. */
export function afterPadding(bytes: Buffer, start: number): number {
  return bytes[start] === 0x20 && isDigit(bytes[start + 1]) && bytes[start + 2] >= 0xe6 ? start + 1 : start;
}

export function columnAt(bytes: Buffer, start: number, offset: number): number {
  let number = 0;
  for (let at = start + 1; at <= offset; at++) if (isSpace(bytes[at - 1]) && !isSpace(bytes[at])) number++;
  return number;
}

/** A timestamp may start anywhere but within a number, since the user's format may start with any character. */
function mayStartAt(bytes: Buffer, start: number, at: number): boolean {
  return at === start || bytes[at - 1] < 0x30 || bytes[at - 1] > 0x39 || bytes[at] < 0x30 || bytes[at] > 0x39;
}

/** Where a value's timestamp starts: past its quote, and past a leading day of the week. */
export function valueStarts(bytes: Buffer, start: number, end: number): number[] {
  let at = start;
  while (at < end && (bytes[at] === QUOTE || bytes[at] === 0x27 || bytes[at] === 0x20 || bytes[at] === 0x5b)) at++;
  const stop = Math.min(at + WEEKDAY_BYTES, end);
  const weekday =
    bytes[at] > 0x40 && isWordAndSpace(bytes, at, stop) && WEEKDAY.exec(bytes.toString('latin1', at, stop));
  return weekday ? [at, at + weekday[0].length] : [at];
}

/** All that `WEEKDAY` matches is such a word and a space, so this spares most values the making of a string. */
function isWordAndSpace(bytes: Buffer, start: number, stop: number): boolean {
  let at = start;
  while (at < stop && (isLetter(bytes[at]) || bytes[at] >= 0x80 || (bytes[at] >= 0x2c && bytes[at] <= 0x2e))) at++;
  return bytes[at] === 0x20;
}

function readValue(format: Reading, timestamp: Timestamp, bytes: Buffer, start: number, end: number): boolean {
  if (format.read(timestamp, bytes, bytes[start] === QUOTE ? start + 1 : start, end)) return true;
  for (const at of valueStarts(bytes, start, end)) if (format.read(timestamp, bytes, at, end)) return true;
  return false;
}

export function cellStart(bytes: Buffer, start: number, end: number, number: number, separator: number): number {
  let at = start;
  for (let passed = 0; passed < number && at < end; passed++, at++) {
    // A doubled quote closes the cell and opens it again, so it needs no special case.
    let isQuoted = false;
    for (const first = at; at < end && (isQuoted || bytes[at] !== separator); at++) {
      if (bytes[at] === QUOTE && bytes[first] === QUOTE) isQuoted = !isQuoted;
    }
  }
  return at;
}

export function holdsAt(bytes: Buffer, at: number, text: Uint8Array): boolean {
  for (let i = 0; i < text.length; i++) if (bytes[at + i] !== text[i]) return false;
  return true;
}

/** Steps through the keys of a JSON record, at every depth. */
export class JsonKeys {
  keyStart = 0;
  keyEnd = 0;
  valueStart = 0;
  depth = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private end = 0;

  begin(bytes: Buffer, start: number, end: number): void {
    this.bytes = bytes;
    this.valueStart = start;
    this.end = end;
    this.depth = 0;
  }

  advance(): boolean {
    const { bytes, end } = this;
    for (let at = this.valueStart; at < end; ) {
      const byte = bytes[at++];
      if (byte === 0x7b) this.depth++;
      else if (byte === 0x7d) this.depth--;
      if (byte !== QUOTE) continue;
      this.keyStart = at;
      while (at < end && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
      this.keyEnd = at++;
      while (at < end && bytes[at] <= 0x20) at++;
      if (at >= end || bytes[at] !== 0x3a) continue;
      for (at++; at < end && bytes[at] <= 0x20; ) at++;
      this.valueStart = at;
      return true;
    }
    return false;
  }
}

const keys = new JsonKeys();
