/**
 * Reads timestamps by a strptime format, as `--time-format` and SPL's `strptime` give them.
 *
 * Formats are compiled once into steps over bytes. Besides the usual directives there are loose ones, in braces,
 * from which the shapes of `shapes.ts` are built.
 */

import { LogidxError } from '../base/errors.js';
import { RecentStamp } from './recent-timestamp.js';
import { ABSENT, isDigit, isLetter, type Timestamp } from './timestamp.js';

/** A step below 256 is that byte. */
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
} as const;

// biome-ignore format: a table
const SAME_AS: Readonly<Record<string, string>> = {
  F: '%Y-%m-%d', T: '%H:%M:%S', X: '%H:%M:%S', R: '%H:%M', D: '%m/%d/%y', x: '%m/%d/%y', r: '%I:%M:%S %p',
  c: '%a %b %d %H:%M:%S %Y', '+': '%a %b %d %H:%M:%S %Z %Y', e: '%d', I: '%H', k: '%H', l: '%H', B: '%b', h: '%b',
  A: '%a', P: '%p', Z: '%z', Q: '%N', q: '%N', f: '%N', L: '%N', n: ' ', t: ' ',
};

const DIRECTIVE = /%(\{[^}]*\})|%[-_:]*\d?(.?)|\s+|./gsu;

export class TimeFormat {
  private readonly steps: Int32Array;
  private readonly recent = new RecentStamp();

  constructor(readonly text: string) {
    this.steps = Int32Array.from(compile(text));
  }

  /** Whether `bytes` hold such a timestamp at `start`. If so, `stamp` has its parts, and `stamp.at` its end. */
  read(stamp: Timestamp, bytes: Buffer, start: number, limit: number): boolean {
    return this.recent.recall(stamp, bytes, start, limit) || this.parse(stamp, bytes, start, limit);
  }

  private parse(stamp: Timestamp, bytes: Buffer, start: number, limit: number): boolean {
    stamp.begin(bytes, start, limit);
    const { steps } = this;
    for (let i = 0; i < steps.length; i++) {
      if (!(steps[i] < 256 ? stamp.skip(steps[i]) : takeStep(stamp, steps[i]))) return false;
    }
    if (stamp.isValid) this.recent.remember(stamp, start);
    return stamp.isValid;
  }
}

function compile(format: string): number[] {
  return [...format.matchAll(DIRECTIVE)].flatMap(([piece, loose, letter]): number[] => {
    const name = loose ?? letter;
    if (name === undefined) return /^\s/.test(piece) ? [STEPS[' ']] : [...Buffer.from(piece)];
    if (name === '%') return [0x25];
    if (Object.hasOwn(SAME_AS, name)) return compile(SAME_AS[name]);
    if (Object.hasOwn(STEPS, name)) return [STEPS[name as keyof typeof STEPS]];
    throw new LogidxError('BAD_OPTION', {
      message: `The time format "${format}" has an unknown directive, ${piece}.`,
      remedy: 'Use strptime directives, as in "%d/%m/%Y %H:%M:%S.%3N %z".',
    });
  });
}

/** The cases are literals so that the switch compiles to a jump table. */
function takeStep(stamp: Timestamp, step: number): boolean {
  switch (step) {
    case 256: // white space, of any length
      while (stamp.peek() === 0x20 || stamp.peek() === 0x09) stamp.at++;
      return true;
    case 257: // %Y
      stamp.year = stamp.number(4, 4, 9999);
      return stamp.year !== ABSENT;
    case 258: // %y, split where POSIX splits it
      stamp.year = stamp.number(2, 2, 99);
      if (stamp.year === ABSENT) return false;
      stamp.year += stamp.year < 69 ? 2000 : 1900;
      return true;
    case 259: // %m
    case 272: // %{mm}
      stamp.month = stamp.number(step === 259 ? 1 : 2, 2, 12);
      return stamp.month > 0;
    case 260: // %d
    case 273: // %{dd}
      if (step === 260) stamp.skip(0x20);
      stamp.day = stamp.number(step === 260 ? 1 : 2, 2, 31);
      return stamp.day > 0;
    case 261: // %H
      stamp.skip(0x20);
      stamp.hour = stamp.number(1, 2, 24);
      return stamp.hour !== ABSENT;
    case 262: // %M
      stamp.minute = stamp.number(1, 2, 59);
      return stamp.minute !== ABSENT;
    case 263: // %S
      stamp.second = stamp.number(1, 2, 60);
      return stamp.second !== ABSENT;
    case 264: // %N
      return stamp.readFraction();
    case 265: // %b
      return stamp.readMonthName();
    case 266: // %a
      return stamp.readWeekday();
    case 267: // %p
      return stamp.readMeridiem();
    case 268: // %z
      return stamp.readZone();
    case 269: // %s
      stamp.epoch = stamp.number(1, 10, Number.MAX_SAFE_INTEGER);
      return stamp.epoch !== ABSENT;
    case 270: // %j, as a day that overflows a month which is left unsaid
      stamp.day = stamp.number(1, 3, 366);
      return stamp.day > 0;
    case 271: // %{year}: one that a log could be from
      stamp.year = stamp.number(4, 4, 2199);
      return stamp.year >= 1900;
    case 274: // %{/}: what stands between the numbers of a date
      return stamp.skip(0x2d) || stamp.skip(0x2f) || stamp.skip(0x2e);
    case 275: // %{-}: what stands, if anything, around a month's name
      if (!stamp.skip(0x2f) && !stamp.skip(0x2d) && !stamp.skip(0x2c)) stamp.skip(0x2e);
      stamp.skipSpaces();
      return true;
    case 276: // %{gap}
      return skipGap(stamp);
    case 277: // %{th}: the end of 1st or 14th
      if (isLetter(stamp.peek()) && isLetter(stamp.peek(1)) && !isLetter(stamp.peek(2))) stamp.at += 2;
      return true;
    case 278: // %{clock}
      return stamp.readClock();
    case 279: // %{hhmmss}
      return readCompactClock(stamp);
    case 280: // %{zone}, if there is one
      stamp.readOptionalZone();
      return true;
    case 281: // %{epoch}
      return stamp.readEpoch();
    case 282: // %{level}: the I, W, E or F that glog and klog put first
      return stamp.skip(0x49) || stamp.skip(0x57) || stamp.skip(0x45) || stamp.skip(0x46);
    case 283: // %{fraction} and AM or PM, if there are any
      stamp.readOptionalFraction();
      stamp.readOptionalMeridiem();
      return !isDigit(stamp.peek());
    default: // %{end}
      return !isDigit(stamp.peek()) && !isLetter(stamp.peek()) && stamp.peek() !== 0x3a;
  }
}

const GAP_BYTES = new Set(Buffer.from(' \t_-:,;|@/"[]'));
const MAX_GAP_BYTES = 5;

/** What stands between a date and its clock: T, a space, `, `, ` at `, or the border of two cells. */
function skipGap(stamp: Timestamp): boolean {
  if ((stamp.peek() | 0x20) === 0x74 || (stamp.peek() === 0x20 && isDigit(stamp.peek(1)))) {
    stamp.at++;
    return true;
  }
  const start = stamp.at;
  if (stamp.peek() === 0x20 && stamp.peek(1) === 0x61 && stamp.peek(2) === 0x74) stamp.at += 3;
  while (stamp.at - start < MAX_GAP_BYTES && GAP_BYTES.has(stamp.peek())) stamp.at++;
  return stamp.at > start;
}

function readCompactClock(stamp: Timestamp): boolean {
  stamp.hour = stamp.number(2, 2, 23);
  stamp.minute = stamp.number(2, 2, 59);
  stamp.second = stamp.number(2, 2, 60);
  if (stamp.hour === ABSENT || stamp.minute === ABSENT || stamp.second === ABSENT) return false;
  if (!isDigit(stamp.peek())) {
    stamp.readOptionalFraction();
    return true;
  }
  const start = stamp.at;
  stamp.readFraction();
  return stamp.at - start === 3 || stamp.at - start === 6;
}
