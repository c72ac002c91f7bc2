/**
 * Reads timestamps by a strptime format, as `--time-format` and SPL's `strptime` give them.
 *
 * Formats are compiled once into steps over bytes. Besides the usual directives there are loose ones, in braces,
 * from which the shapes of `shapes.ts` are built.
 */

import { refuseOption } from '../base/errors.js';
import { RecentTimestamp } from './recent-timestamp.js';
import { ABSENT, isDigit, isLetter, type Timestamp } from './timestamp.js';

/** The codes of the steps. A code below 256 matches that byte. */
const STEPS = {
  ' ': 256,
  Y: 257,
  y: 258,
  m: 259,
  d: 260,
  H: 261,
  M: 262,
  S: 263,
  N: 264,
  b: 265,
  a: 266,
  p: 267,
  z: 268,
  s: 269,
  j: 270,
  '{year}': 271,
  '{mm}': 272,
  '{dd}': 273,
  '{/}': 274,
  '{-}': 275,
  '{gap}': 276,
  '{th}': 277,
  '{clock}': 278,
  '{hhmmss}': 279,
  '{zone}': 280,
  '{epoch}': 281,
  '{level}': 282,
  '{fraction}': 283,
  '{end}': 284,
  '{hr}': 285,
} as const;

// biome-ignore format: a table
const SAME_AS: Readonly<Record<string, string>> = {
  F: '%Y-%m-%d', T: '%H:%M:%S', X: '%H:%M:%S', R: '%H:%M', D: '%m/%d/%y', x: '%m/%d/%y', r: '%I:%M:%S %p',
  c: '%a %b %d %H:%M:%S %Y', '+': '%a %b %d %H:%M:%S %Z %Y', e: '%d', I: '%H', k: '%H', l: '%H', B: '%b', h: '%b',
  A: '%a', P: '%p', Z: '%z', Q: '%N', q: '%N', f: '%N', L: '%N', n: ' ', t: ' ',
};

const DIRECTIVE = /%(\{[^}]*\})|%[-_:]*\d?(.?)|\s+|./gsu;

export class TimeFormat {
  /** Whether it reads a time of day, and not only a date. */
  readonly hasClock: boolean;
  /** A bit for its first directive, which it shares with the formats that start alike. It is 0 if that is a plain byte. */
  readonly opening: number;
  /** Whether the last reading that failed did so at its first step. */
  failedAtOpening = false;
  private readonly steps: Int32Array;
  private readonly recent = new RecentTimestamp();

  constructor(readonly text: string) {
    this.hasClock = /clock|hhmmss|epoch|%H/.test(text);
    this.steps = Int32Array.from(compile(text));
    this.opening = this.steps[0] >= 256 ? 1 << (this.steps[0] - 256) : 0;
  }

  /** Whether `bytes` hold such a timestamp at `start`. If so, `timestamp` has its parts, and `timestamp.at` its end. */
  read(timestamp: Timestamp, bytes: Buffer, start: number, limit: number): boolean {
    return this.recent.recall(timestamp, bytes, start, limit) || this.parse(timestamp, bytes, start, limit);
  }

  private parse(timestamp: Timestamp, bytes: Buffer, start: number, limit: number): boolean {
    timestamp.begin(bytes, start, limit);
    const { steps } = this;
    for (let i = 0; i < steps.length; i++) {
      if (steps[i] < 256 ? timestamp.skip(steps[i]) : takeStep(timestamp, steps[i])) continue;
      this.failedAtOpening = i === 0;
      return false;
    }
    this.failedAtOpening = false;
    if (timestamp.isValid) this.recent.remember(timestamp, start);
    return timestamp.isValid;
  }
}

function compile(format: string): number[] {
  return [...format.matchAll(DIRECTIVE)].flatMap(([text, loose, letter]): number[] => {
    const name = loose ?? letter;
    if (name === undefined) return /^\s/.test(text) ? [STEPS[' ']] : [...Buffer.from(text)];
    if (name === '%') return [0x25];
    if (Object.hasOwn(SAME_AS, name)) return compile(SAME_AS[name]);
    if (Object.hasOwn(STEPS, name)) return [STEPS[name as keyof typeof STEPS]];
    return refuseOption(
      `The time format "${format}" has an unknown directive, ${text}.`,
      'Use strptime directives, as in "%d/%m/%Y %H:%M:%S.%3N %z".',
    );
  });
}

/** The cases are literals so that the switch compiles to a jump table. */
function takeStep(timestamp: Timestamp, step: number): boolean {
  switch (step) {
    case 256: // white space, of any length
      while (timestamp.peek() === 0x20 || timestamp.peek() === 0x09) timestamp.at++;
      return true;
    case 257: // %Y
      timestamp.year = timestamp.number(4, 4, 9999);
      return timestamp.year !== ABSENT;
    case 258: // %y, split where POSIX splits it
      timestamp.year = timestamp.number(2, 2, 99);
      // In Snort's `05/30-18:05:10`, what follows the second kind of mark is the hour.
      if (timestamp.year === ABSENT || timestamp.dateMarks & (timestamp.dateMarks - 1)) return false;
      timestamp.year += timestamp.year < 69 ? 2000 : 1900;
      return true;
    case 259: // %m
    case 272: // %{mm}
      timestamp.month = timestamp.number(step === 259 ? 1 : 2, 2, 12);
      return timestamp.month > 0;
    case 260: // %d
    case 273: // %{dd}
      if (step === 260) timestamp.skip(0x20);
      timestamp.day = timestamp.number(step === 260 ? 1 : 2, 2, 31);
      return timestamp.day > 0;
    case 261: // %H
      timestamp.skip(0x20);
      timestamp.hour = timestamp.number(1, 2, 24);
      return timestamp.hour !== ABSENT;
    case 262: // %M
      timestamp.minute = timestamp.number(1, 2, 59);
      return timestamp.minute !== ABSENT;
    case 263: // %S
      timestamp.second = timestamp.number(1, 2, 60);
      return timestamp.second !== ABSENT;
    case 264: // %N
      return timestamp.readFraction();
    case 265: // %b
      return timestamp.readMonthName();
    case 266: // %a
      return timestamp.readWeekday();
    case 267: // %p
      return timestamp.readMeridiem();
    case 268: // %z
      return timestamp.readZone();
    case 269: // %s
      timestamp.epoch = timestamp.number(1, 10, Number.MAX_SAFE_INTEGER);
      return timestamp.epoch !== ABSENT;
    case 270: // %j, as a day that overflows a month which is left unsaid
      timestamp.day = timestamp.number(1, 3, 366);
      return timestamp.day > 0;
    case 271: // %{year}: one that a log could be from
      timestamp.year = timestamp.number(4, 4, 2199);
      timestamp.yearEnd = timestamp.at;
      return timestamp.year >= 1900;
    case 274: // %{/}: what stands between the numbers of a date
      timestamp.dateMarks |= 1 << (timestamp.peek() - 0x2d);
      if (!timestamp.skip(0x2e)) return timestamp.skip(0x2d) || timestamp.skip(0x2f);
      timestamp.skip(0x20);
      return true;
    case 275: // %{-}: what stands, if anything, around a month's name
      timestamp.skip(0x2e);
      if (!timestamp.skip(0x2f) && !timestamp.skip(0x2d)) timestamp.skip(0x2c);
      timestamp.skipSpaces();
      skipWord(timestamp, OF);
      return true;
    case 276: // %{gap}
      return skipGap(timestamp);
    case 277: // %{th}: the end of 1st or 14th
      if (isLetter(timestamp.peek()) && isLetter(timestamp.peek(1)) && !isLetter(timestamp.peek(2))) timestamp.at += 2;
      return true;
    case 278: // %{clock}
      return timestamp.readClock();
    case 279: // %{hhmmss}
      return readCompactClock(timestamp);
    case 280: // %{zone}, if there is one
      timestamp.readOptionalZone();
      return true;
    case 281: // %{epoch}
      return timestamp.readEpoch();
    case 282: // %{level}: the I, W, E or F that glog and klog put first
      return timestamp.skip(0x49) || timestamp.skip(0x57) || timestamp.skip(0x45) || timestamp.skip(0x46);
    case 283: // %{fraction} and AM or PM, if there are any
      timestamp.readOptionalFraction();
      timestamp.readOptionalMeridiem();
      return !isDigit(timestamp.peek());
    case 285: // %{hr}
      return timestamp.readCroatianMonthName();
    default: // %{end}
      return !isDigit(timestamp.peek()) && !isLetter(timestamp.peek()) && timestamp.peek() !== 0x3a;
  }
}

const GAP_BYTES = new Set(Buffer.from(' \t_-:,;|@/"[]'));
const MAX_GAP_BYTES = 5;
/** As in `14 de marzo de 2026`. */
const OF = [Buffer.from('de ')];
/** What ends a date, or means "at", before a clock. */
const AT = [' at ', '. ', ' г.', ' р.', ' um ', ' à ', ' às ', ' kl. ', ' klo '].map((word) => Buffer.from(word));

function skipWord(timestamp: Timestamp, words: readonly Buffer[]): void {
  for (const word of words) {
    if (!timestamp.isAt(word)) continue;
    timestamp.at += word.length;
    return;
  }
}

/** What stands between a date and its clock: T, a space, `, `, ` at `, or the border of two cells. */
function skipGap(timestamp: Timestamp): boolean {
  if ((timestamp.peek() | 0x20) === 0x74 || (timestamp.peek() === 0x20 && isDigit(timestamp.peek(1)))) {
    timestamp.at++;
    return true;
  }
  const start = timestamp.at;
  if (timestamp.peek() === 0x20 || timestamp.peek() === 0x2e) skipWord(timestamp, AT);
  for (let count = 0; count < MAX_GAP_BYTES && GAP_BYTES.has(timestamp.peek()); count++) timestamp.at++;
  return timestamp.at > start;
}

function readCompactClock(timestamp: Timestamp): boolean {
  timestamp.hour = timestamp.number(2, 2, 23);
  timestamp.minute = timestamp.number(2, 2, 59);
  timestamp.second = timestamp.number(2, 2, 60);
  if (timestamp.hour === ABSENT || timestamp.minute === ABSENT || timestamp.second === ABSENT) return false;
  if (!isDigit(timestamp.peek())) {
    timestamp.readOptionalFraction();
    return true;
  }
  const start = timestamp.at;
  timestamp.readFraction();
  return timestamp.at - start === 3 || timestamp.at - start === 6;
}
