/** The shapes that a timestamp can have, and the search for any of them in a line. */

import { TimeFormat } from './time-format.js';
import { isDigit, isLetter, type Timestamp } from './timestamp.js';

export interface Shape {
  /** The ways to read the shape, the likeliest first. There are several where 03/04 could be March or April. */
  readonly readings: readonly TimeFormat[];
  /** A weak shape is common in text that is not a time, so it counts only where a timestamp is to be expected. */
  readonly isWeak: boolean;
}

export interface TimestampMatch {
  readonly shape: Shape;
  /** The first of the shape's readings that fits. */
  readonly format: TimeFormat;
  readonly start: number;
  readonly end: number;
}

const CLOCK = '%{gap}%{clock}%{zone}';
const YEAR_FIRST = '%{year}%{/}%m%{/}%d';
const MONTH_FIRST = '%m%{/}%d';
const DAY_FIRST = '%d%{/}%m';
const DAY_AND_NAME = '%d%{th}%{-}%b';
const NAME_AND_DAY = '%b%{-}%d%{th}';
const LAST_YEAR = '%{year}%{end}%{zone}';

const strong = (...texts: string[]): Shape => ({ readings: texts.map((text) => new TimeFormat(text)), isWeak: false });
const weak = (...texts: string[]): Shape => ({ ...strong(...texts), isWeak: true });

let shapes: Readonly<Record<'afterDigit' | 'afterLetter' | 'afterSlash', Shape[]>> | undefined;

/** Each shape is listed before any shape that would read only a part of it, and the weak ones are last. */
function listShapes(): NonNullable<typeof shapes> {
  // A month's name may start with a digit, as 3月 does.
  const namedFirst = [
    strong(`${NAME_AND_DAY}%{-}%{year}${CLOCK}`),
    strong(`${NAME_AND_DAY} %{clock}%{zone} ${LAST_YEAR}`),
    strong(`${NAME_AND_DAY}${CLOCK}`),
  ];
  return {
    afterDigit: [
      strong(`${YEAR_FIRST}${CLOCK}`),
      strong(`${DAY_AND_NAME}%{-}%{year}${CLOCK}`),
      strong(`${MONTH_FIRST}%{/}%{year}${CLOCK}`, `${DAY_FIRST}%{/}%{year}${CLOCK}`),
      strong(`${MONTH_FIRST}%{/}%y${CLOCK}`, `${DAY_FIRST}%{/}%y${CLOCK}`, `%y%{/}%m%{/}%d${CLOCK}`),
      strong(`%{year}%{-}${NAME_AND_DAY}${CLOCK}`),
      strong(`%{year}:%{mm}:%{dd}${CLOCK}`),
      strong(`${DAY_AND_NAME}%{-}%y%{end}${CLOCK}`),
      strong(`${DAY_AND_NAME} %{clock}%{zone}`),
      strong(`%{year}%{mm}%{dd}%{gap}%{hhmmss}%{zone}`),
      strong(`%{year}%{mm}%{dd}${CLOCK}`),
      strong(`${YEAR_FIRST}%{gap}%{hhmmss}%{zone}`),
      strong('%{year}年 %m月 %d日 %{clock}%{zone}'),
      strong('%{year}년 %m월 %d일 %{clock}%{zone}'),
      strong(`%{clock}%{gap}${YEAR_FIRST}%{end}`),
      strong(`%{clock}%{gap}${MONTH_FIRST}%{/}${LAST_YEAR}`, `%{clock}%{gap}${DAY_FIRST}%{/}${LAST_YEAR}`),
      strong(`%{clock}%{zone}%{gap}${DAY_AND_NAME}%{-}${LAST_YEAR}`),
      ...namedFirst,
      weak('%{year}%{mm}%{dd}%{hhmmss}%{zone}'),
      weak('%{epoch}'),
      weak('%y%{mm}%{dd}%{gap}%{hhmmss}'),
      weak(`%y%{mm}%{dd}${CLOCK}`),
      weak(`${MONTH_FIRST}${CLOCK}`, `${DAY_FIRST}${CLOCK}`),
      weak('%{mm}%{dd}/%{hhmmss}'),
      weak(`${YEAR_FIRST}%{end}`),
      weak(`${MONTH_FIRST}%{/}%{year}%{end}`, `${DAY_FIRST}%{/}%{year}%{end}`),
      weak(`${DAY_AND_NAME}%{-}%{year}%{end}`),
      weak('%H:%M:%S%{fraction}%{zone}'),
    ],
    afterLetter: [
      ...namedFirst,
      strong(`%b%{/}%d%{/}%y%{end}${CLOCK}`),
      strong(`%z ${NAME_AND_DAY} %{clock}`),
      strong('%{level}%{year}%{mm}%{dd} %{clock}'),
      strong('%{level}%y%{mm}%{dd} %{clock}'),
      strong('%{level}%{mm}%{dd} %{clock}'),
      weak(`${NAME_AND_DAY}%{-}%{year}%{end}`),
    ],
    // How .NET and Windows PowerShell write a time in JSON.
    afterSlash: [strong('\\/Date(%{epoch}'), strong('/Date(%{epoch}')],
  };
}

/** The other ways to read a timestamp of the shape that has this reading. */
export function otherReadings(reading: string): TimeFormat[] {
  shapes ??= listShapes();
  const shape = shapes.afterDigit.find(({ readings }) => readings.some(({ text }) => text === reading));
  return shape?.readings.filter(({ text }) => text !== reading) ?? [];
}

/** The timestamp that starts exactly at `start`, of any shape. Its parts are left in `timestamp`. */
export function timestampAt(
  timestamp: Timestamp,
  bytes: Buffer,
  start: number,
  end: number,
): TimestampMatch | undefined {
  if (isOtherNumber(bytes, start, end)) return undefined;
  let failedOpenings = 0;
  for (const shape of shapesAfter(bytes[start])) {
    for (const format of shape.readings) {
      if (failedOpenings & format.opening) continue;
      if (!format.read(timestamp, bytes, start, end)) failedOpenings |= format.failedAtOpening ? format.opening : 0;
      else if (!startsWithOtherNumber(format, bytes, start)) return { shape, format, start, end: timestamp.at };
    }
  }
  return undefined;
}

/** No shape starts with 3, 5 or 7 digits, unless the last are a month's, as in 3月. This rules out most addresses and ids. */
function isOtherNumber(bytes: Buffer, start: number, end: number): boolean {
  let at = start;
  while (at < end && at < start + 8 && isDigit(bytes[at])) at++;
  return at - start > 1 && (at - start) % 2 === 1 && bytes[at] < 0x80;
}

/** A clock may have dots after its date. Before a date, dots belong to an address or version: `10.0.0.1 at DATE`. */
function startsWithOtherNumber(format: TimeFormat, bytes: Buffer, start: number): boolean {
  return format.text.startsWith('%{clock}') && bytes[start + 1] !== 0x3a && bytes[start + 2] !== 0x3a;
}

export function shapesAfter(first: number): readonly Shape[] {
  shapes ??= listShapes();
  if (isDigit(first)) return shapes.afterDigit;
  if (isLetter(first) || first >= 0xc2) return shapes.afterLetter;
  return first === 0x2f || first === 0x5c ? shapes.afterSlash : [];
}

/** Each timestamp that starts in `from..stop`, left to right. While one is yielded, its parts are in `timestamp`. */
export function* findTimestamps(
  timestamp: Timestamp,
  bytes: Buffer,
  start: number,
  stop: number,
  end: number,
  from = start,
): Generator<TimestampMatch> {
  for (let at = nextWord(bytes, start, from, stop); at < stop; at = nextWord(bytes, start, at + 1, stop)) {
    const match = timestampAt(timestamp, bytes, at, end);
    if (!match) continue;
    yield match;
    at = match.end - 1;
  }
}

/** The first offset from `from` at which a run of letters and digits starts, or `stop`. It skips colour codes. */
export function nextWord(bytes: Buffer, lineStart: number, from: number, stop: number): number {
  let inWord = from > lineStart && isAlphanumeric(bytes[from - 1]);
  for (let at = from; at < stop; at++) {
    if (bytes[at] === 0x1b) {
      while (at < stop && !isLetter(bytes[at])) at++;
      inWord = false;
    } else if (!isAlphanumeric(bytes[at])) {
      // Another script's word starts after an ASCII mark, and a number may follow it with no space.
      if (bytes[at] >= 0xc2 && !inWord && (at === lineStart || bytes[at - 1] < 0x80)) return at;
      inWord = false;
    } else if (!inWord) {
      return at;
    }
  }
  return stop;
}

function isAlphanumeric(byte: number): boolean {
  return isDigit(byte) || isLetter(byte);
}
