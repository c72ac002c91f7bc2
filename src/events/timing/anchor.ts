/** Where in a record its timestamp stands. Locking on to that is fast, and a date in a message then misleads nothing. */

import { isSpace } from '../../base/bytes.js';
import { nextWord } from '../../time/shapes.js';
import type { Stamp } from '../../time/stamp.js';
import type { TimeFormat } from '../../time/time-format.js';

export type Anchor =
  /** In the column with this number, counting from 0, of those that white space separates. */
  | { readonly kind: 'column'; readonly number: number }
  /** The first of its shape in the record. */
  | { readonly kind: 'anywhere' }
  /** Right after this text, which starts a word. */
  | { readonly kind: 'after'; readonly text: string }
  /** The value of this key, within this many objects. */
  | { readonly kind: 'json'; readonly key: string; readonly depth: number }
  | { readonly kind: 'cell'; readonly number: number; readonly delimiter: string };

/** Whether the record has a timestamp there. If so, its parts are in the stamp. */
export type Locate = (stamp: Stamp, bytes: Buffer, start: number, end: number) => boolean;

/** How far into a line a timestamp that has no fixed place is looked for. */
export const LOOKAHEAD_BYTES = 400;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

export function locator(anchor: Anchor, format: TimeFormat): Locate {
  switch (anchor.kind) {
    case 'column':
      return (stamp, bytes, start, end) => readInColumn(format, anchor.number, stamp, bytes, start, end);
    case 'anywhere':
      return (stamp, bytes, start, end) => {
        const stop = Math.min(end, start + LOOKAHEAD_BYTES);
        for (let at = start; at < stop; at++)
          if (mayStartAt(bytes, start, at) && format.read(stamp, bytes, at, end)) return true;
        return false;
      };
    case 'after': {
      const text = Buffer.from(anchor.text);
      return (stamp, bytes, start, end) => {
        for (let at = start; at + text.length < end; at++) {
          if (bytes[at] !== text[0] || (at > start && bytes[at - 1] > 0x20) || !holdsAt(bytes, at, text)) continue;
          if (readValue(format, stamp, bytes, at + text.length, end)) return true;
        }
        return false;
      };
    }
    case 'json': {
      const key = Buffer.from(anchor.key);
      const keys = new JsonKeys();
      return (stamp, bytes, start, end) => {
        for (keys.begin(bytes, start, end); keys.advance(); ) {
          if (
            keys.depth !== anchor.depth ||
            keys.keyEnd - keys.keyStart !== key.length ||
            !holdsAt(bytes, keys.keyStart, key)
          )
            continue;
          if (readValue(format, stamp, bytes, keys.valueStart, end)) return true;
        }
        return false;
      };
    }
    case 'cell':
      return (stamp, bytes, start, end) =>
        readValue(format, stamp, bytes, cellStart(bytes, start, end, anchor.number, anchor.delimiter), end);
  }
}

function readInColumn(
  format: TimeFormat,
  number: number,
  stamp: Stamp,
  bytes: Buffer,
  start: number,
  end: number,
): boolean {
  if (number === 0 && format.read(stamp, bytes, start, end)) return true;
  let at = start;
  for (let passed = 0; passed < number; passed++) {
    while (at < end && !isSpace(bytes[at])) at++;
    while (at < end && isSpace(bytes[at])) at++;
  }
  let stop = at;
  while (stop < end && !isSpace(bytes[stop])) stop++;
  for (at = nextWord(bytes, start, at, stop); at < stop; at = nextWord(bytes, start, at + 1, stop)) {
    if (format.read(stamp, bytes, at, end)) return true;
  }
  return false;
}

export function columnAt(bytes: Buffer, start: number, offset: number): number {
  let number = 0;
  for (let at = start + 1; at <= offset; at++) if (isSpace(bytes[at - 1]) && !isSpace(bytes[at])) number++;
  return number;
}

/** Anywhere but within a number: a format of the user's may start with any character. */
function mayStartAt(bytes: Buffer, start: number, at: number): boolean {
  return at === start || bytes[at - 1] < 0x30 || bytes[at - 1] > 0x39 || bytes[at] < 0x30 || bytes[at] > 0x39;
}

/** Where a value's timestamp starts: past its quote, and past a leading day of the week. */
export function valueStarts(bytes: Buffer, start: number, end: number): number[] {
  let at = start;
  while (at < end && (bytes[at] === QUOTE || bytes[at] === 0x20 || bytes[at] === 0x5b)) at++;
  const weekday =
    bytes[at] > 0x40
      ? /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +/i.exec(bytes.toString('latin1', at, Math.min(at + 12, end)))
      : null;
  return weekday ? [at, at + weekday[0].length] : [at];
}

function readValue(format: TimeFormat, stamp: Stamp, bytes: Buffer, start: number, end: number): boolean {
  if (format.read(stamp, bytes, bytes[start] === QUOTE ? start + 1 : start, end)) return true;
  return valueStarts(bytes, start, end).some((at) => format.read(stamp, bytes, at, end));
}

export function cellStart(bytes: Buffer, start: number, end: number, number: number, delimiter: string): number {
  const separator = delimiter.charCodeAt(0);
  let at = start;
  for (let passed = 0; passed < number && at < end; passed++, at++) {
    // A doubled quote closes the cell and opens it again, which comes to the same.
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
