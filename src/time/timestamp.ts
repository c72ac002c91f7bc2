/**
 * One timestamp as written, and the readers of its parts.
 *
 * This runs for every line that is ingested, so one `Timestamp` is filled in again and again, from bytes. Each reader
 * starts at `at`, moves it past what it has read, and returns false if the text is not that part.
 */

import { dayNumber, daysInMonth, MICROS_PER_SECOND, SECONDS_PER_DAY } from './calendar.js';
import { type Meridiem, OTHER_SCRIPTS, SHORT_WORDS } from './meridiems.js';
import { croatianMonthNamed, monthNamed } from './months.js';
import { WEEKDAYS, ZONE_HOURS } from './names.js';
import type { Zone } from './zone.js';

export const ABSENT = -1;
/** An `offset` that no zone has. */
export const NO_OFFSET = 1_000_000;

const SPACE = 0x20;
const PLUS = 0x2b;
const COMMA = 0x2c;
const DASH = 0x2d;
const DOT = 0x2e;
const COLON = 0x3a;

const MAX_WORD_BYTES = 24;

export function isDigit(byte: number): boolean {
  return byte >= 0x30 && byte <= 0x39;
}

export function isLetter(byte: number): boolean {
  return (byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a;
}

export class Timestamp {
  bytes: Buffer = Buffer.alloc(0);
  start = 0;
  at = 0;
  limit = 0;

  year = ABSENT;
  month = ABSENT;
  day = ABSENT;
  hour = 0;
  minute = 0;
  second = 0;
  /** Whether `readClock` found seconds. */
  hasSeconds = false;
  micros = 0;
  /** Seconds ahead of UTC. */
  offset = NO_OFFSET;
  /** The zone's name, if it has several meanings. `offset` is then the commonest. */
  ambiguousZone = '';
  /** Whole seconds since 1970, for a timestamp written that way. */
  epoch = ABSENT;

  /**
   * Timestamps that share a nonzero id differ only in their minutes, seconds and fraction. `RecentTimestamp` gives the
   * ids, and whatever changes any other part must clear this.
   */
  hourId = 0;

  /** Where `readClock` found its minutes, and where its seconds or their fraction end. For `RecentTimestamp`. */
  minuteAt = ABSENT;
  clockEnd = ABSENT;
  /** A bit for each kind of mark that has stood between the numbers of the date. */
  dateMarks = 0;
  /** Where a year of four digits ends. */
  yearEnd = ABSENT;
  /** The offset of the furthest byte that the reading looked at, unless that is the byte at `at`. */
  peekedAt = 0;

  /** The last three-letter month, packed, which saves making a string on nearly every line. */
  private knownMonthLetters = 0;
  private knownMonth = 0;
  /** The last date, packed, and its number of days since 1970. */
  private knownDate = ABSENT;
  private knownDays = 0;

  begin(bytes: Buffer, start: number, limit: number): void {
    this.bytes = bytes;
    this.start = this.at = start;
    this.limit = limit;
    this.peekedAt = start;
    this.year = this.month = this.day = this.epoch = this.clockEnd = this.yearEnd = ABSENT;
    this.hour = this.minute = this.second = this.micros = this.dateMarks = this.hourId = 0;
    this.offset = NO_OFFSET;
    this.ambiguousZone = '';
    this.hasSeconds = false;
  }

  takeDate({ year, month, day }: Timestamp): void {
    this.year = year;
    this.month = month;
    this.day = day;
    this.hourId = 0;
  }

  /** Whether the day exists. A missing year may be a leap year. */
  get isValid(): boolean {
    const { year, month, day } = this;
    return day <= 28 || month === ABSENT || day <= daysInMonth(year === ABSENT ? 2000 : year, month);
  }

  /** Whether it names an instant by itself, with no year or zone to be supplied. */
  get isComplete(): boolean {
    return this.epoch !== ABSENT || (this.year !== ABSENT && this.offset !== NO_OFFSET);
  }

  get secondOfDay(): number {
    return this.hour * 3600 + this.minute * 60 + this.second;
  }

  wallSeconds(year: number): number {
    const month = Math.max(this.month, 1);
    const day = Math.max(this.day, 1);
    const date = (year << 13) | (month << 9) | day;
    if (date !== this.knownDate) {
      this.knownDate = date;
      this.knownDays = dayNumber(year, month, day);
    }
    return this.knownDays * SECONDS_PER_DAY + this.secondOfDay;
  }

  /** The moment, in microseconds, given the wall seconds that the date comes to and the zone to assume. */
  moment(wallSeconds: number, zone: Zone, notBefore?: number): number {
    let seconds = wallSeconds - this.offset;
    if (this.epoch !== ABSENT) {
      seconds = this.epoch;
    } else if (this.offset === NO_OFFSET) {
      seconds = zone.toEpoch(wallSeconds, notBefore);
    } else if (this.ambiguousZone !== '') {
      const local = zone.toEpoch(wallSeconds, notBefore);
      if (ZONE_HOURS.get(this.ambiguousZone)?.includes((wallSeconds - local) / 3600)) seconds = local;
    }
    return seconds * MICROS_PER_SECOND + this.micros;
  }

  peek(ahead = 0): number {
    this.peekedAt = Math.max(this.peekedAt, this.at + ahead);
    return this.at + ahead < this.limit ? this.bytes[this.at + ahead] : 0;
  }

  skip(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  skipSpaces(): void {
    while (this.peek() === SPACE) this.at++;
  }

  /** A number of `fewest` to `most` digits that is at most `largest`, or `ABSENT`. */
  number(fewest: number, most: number, largest: number): number {
    const { bytes } = this;
    const start = this.at;
    const stop = Math.min(start + most, this.limit);
    let at = start;
    let value = 0;
    while (at < stop && isDigit(bytes[at])) value = value * 10 + bytes[at++] - 0x30;
    this.at = at;
    return at - start >= fewest && value <= largest ? value : ABSENT;
  }

  readFraction(): boolean {
    const start = this.at;
    let micros = this.number(1, 6, 999_999);
    if (micros === ABSENT) return false;
    for (let digits = this.at - start; digits < 6; digits++) micros *= 10;
    this.micros = micros;
    while (isDigit(this.peek())) this.at++;
    return true;
  }

  /** `9:07`, `09:07:00.123`, `09.07.00`, `9:07:00 PM` or `오후 9:07:00`. */
  readClock(): boolean {
    if (this.peek() < 0x80) return this.readPlainClock();
    const meridiem = this.skipAny(OTHER_SCRIPTS);
    this.skipBlank();
    if (!meridiem || !this.readPlainClock()) return false;
    this.startHoursAt(meridiem.firstHour);
    return true;
  }

  private readPlainClock(): boolean {
    const followsYear = this.day !== ABSENT && this.yearEnd >= this.at - 2;
    this.hour = this.number(1, 2, 24);
    const separator = this.peek();
    if (this.hour === ABSENT || (separator !== COLON && separator !== DOT && separator !== DASH)) return false;
    this.minuteAt = ++this.at;
    this.minute = this.number(1, 2, 59);
    if (this.minute === ABSENT) return false;
    if (this.peek() === separator && isDigit(this.peek(1))) {
      this.at++;
      this.second = this.number(1, 2, 60);
      if (this.second === ABSENT || isDigit(this.peek())) return false;
      this.readOptionalFraction();
      this.clockEnd = this.at;
      this.hasSeconds = true;
    } else if (separator !== COLON || this.at - this.minuteAt < 2 || isDigit(this.peek())) {
      return false;
    }
    this.readOptionalMeridiem(followsYear);
    return true;
  }

  readOptionalFraction(): void {
    const mark = this.peek();
    if ((mark !== DOT && mark !== COMMA && mark !== COLON) || !isDigit(this.peek(1))) return;
    const start = ++this.at;
    this.readFraction();
    // Between two commas, a number that does not count milliseconds is a cell of its own.
    if (mark === COMMA && this.peek() === COMMA && this.at - start !== 3) [this.at, this.micros] = [start - 1, 0];
    // After a colon the number counts milliseconds, and some loggers do not pad it.
    if (mark === COLON && this.at - start < 3) this.micros /= this.at - start === 1 ? 100 : 10;
  }

  readOptionalMeridiem(followsYear = false): void {
    const start = this.at;
    this.skipBlank();
    if (!this.readMeridiem(followsYear)) this.at = start;
  }

  /** AM, pm, p.m., p. m. or another language's word, which corrects the hour that has been read. */
  readMeridiem(mayBeShort = true): boolean {
    const start = this.at;
    const first = this.peek();
    let firstHour = (first | 0x20) === 0x61 ? 0 : (first | 0x20) === 0x70 ? 12 : undefined;
    if (firstHour === undefined || !this.skipLetterM()) {
      this.at = start;
      const words = first >= 0x80 ? OTHER_SCRIPTS : mayBeShort && this.hour <= 12 ? SHORT_WORDS : undefined;
      firstHour = words && this.skipAny(words)?.firstHour;
    }
    if (firstHour === undefined || !endsWord(this.peek())) return false;
    this.startHoursAt(firstHour);
    return true;
  }

  /** Passes the letter at `at`, and then `m`, `.m.` or `. m.`. */
  private skipLetterM(): boolean {
    this.at++;
    const isDotted = this.skip(DOT);
    if (isDotted) this.skipBlank();
    return (this.skip(0x6d) || this.skip(0x4d)) && (!isDotted || this.skip(DOT));
  }

  private startHoursAt(firstHour: number): void {
    if (this.hour <= 12) this.hour = ((this.hour + 12 - firstHour) % 12) + firstHour;
  }

  isAt(word: Buffer): boolean {
    for (let i = 0; i < word.length; i++) if (this.peek(i) !== word[i]) return false;
    return true;
  }

  private skipAny(words: readonly Meridiem[]): Meridiem | undefined {
    const word = words.find(({ bytes }) => this.isAt(bytes));
    this.at += word?.bytes.length ?? 0;
    return word;
  }

  /** Passes one space. Newer Java, macOS and Windows write a narrow or a no-break one beside AM and PM. */
  private skipBlank(): void {
    if (this.peek() === 0xe2 && this.peek(2) === 0xaf) this.at += 3;
    else if (this.peek() === 0xc2 && this.peek(1) === 0xa0) this.at += 2;
    else this.skip(SPACE);
  }

  readMonthName(): boolean {
    const letters = (this.peek() << 16) | (this.peek(1) << 8) | this.peek(2);
    if (letters === this.knownMonthLetters && !isWordByte(this.peek(3))) {
      this.at += 3;
      this.month = this.knownMonth;
      return this.month > 0;
    }
    const start = this.at;
    // As in 3月 or 12월.
    while (isDigit(this.peek()) && this.at - start < 2) this.at++;
    if (this.at > start && this.peek() < 0x80) return false;
    this.month = monthNamed(this.word(start)) ?? ABSENT;
    if (this.at - start === 3) {
      this.knownMonthLetters = letters;
      this.knownMonth = this.month;
    }
    return this.month !== ABSENT;
  }

  readCroatianMonthName(): boolean {
    this.month = croatianMonthNamed(this.word(this.at)) ?? ABSENT;
    return this.month !== ABSENT;
  }

  readWeekday(): boolean {
    return WEEKDAYS.has(this.word(this.at).toLowerCase());
  }

  /** `Z`, `+01:00`, `-0800`, `+01`, `CET` or `GMT+2`. */
  readZone(): boolean {
    if (this.peek() === PLUS || this.peek() === DASH) return this.readOffset(2);
    if ((this.peek() | 0x20) === 0x7a && endsWord(this.peek(1))) {
      this.at++;
      this.offset = 0;
      return true;
    }
    let size = 0;
    while (this.peek(size) >= 0x41 && this.peek(size) <= 0x5a) size++;
    // Every name ends in B, C, K, T or Z, which spares making a string of INFO and WARN.
    const last = this.peek(size - 1);
    if (size < 2 || size > 4 || (last < 0x54 && last !== 0x43 && last !== 0x4b && last !== 0x42)) return false;
    const name = this.bytes.toString('latin1', this.at, this.at + size);
    const hours = ZONE_HOURS.get(name);
    if (!hours || !endsWord(this.peek(size))) return false;
    this.at += size;
    this.offset = hours[0] * 3600;
    if (hours.length > 1) this.ambiguousZone = name;
    const afterName = this.at;
    if (hours[0] === 0 && (this.peek() === PLUS || this.peek() === DASH) && !this.readOffset(1)) this.at = afterName;
    return true;
  }

  /** Reads a zone after a clock, unless the text could well be the start of the message. */
  readOptionalZone(): void {
    if (this.offset !== NO_OFFSET) return;
    const start = this.at;
    const spaced = this.skip(SPACE);
    const first = this.peek();
    const zoneAt = this.at;
    // Postgres writes a bare `-03` before its bracketed process id.
    const isBeforeBracket = (): boolean => this.peek() === SPACE && this.peek(1) === 0x5b;
    const isShort = (): boolean =>
      isLetter(first) ? first === 0x7a : this.at - zoneAt < 5 && first === DASH && !isBeforeBracket();
    if (this.readZone() && !(spaced && isShort())) return;
    this.at = start;
    this.offset = NO_OFFSET;
  }

  private readOffset(fewestHourDigits: number): boolean {
    const sign = this.bytes[this.at++] === DASH ? -1 : 1;
    const hours = this.number(fewestHourDigits, 2, 14);
    if (this.peek() === COLON && isDigit(this.peek(1))) this.at++;
    const minutes = isDigit(this.peek()) ? this.number(2, 2, 45) : 0;
    if (hours === ABSENT || minutes % 15 !== 0 || isDigit(this.peek()) || isLetter(this.peek())) return false;
    this.offset = sign * (hours * 3600 + minutes * 60) + 0;
    return true;
  }

  /** Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their number of digits. */
  readEpoch(): boolean {
    const start = this.at;
    if (this.peek(1) === DOT) return this.readScientificEpoch();
    if (this.peek() === 0x34) return this.readTai64n();
    this.epoch = this.number(10, 10, 4_000_000_000);
    if (this.epoch < 1_000_000_000) return false;
    if (isDigit(this.peek())) {
      this.readFraction();
      if (this.at - start > 19 || (this.at - start - 10) % 3 !== 0) return false;
      if (this.at - start === 13 && this.peek() === DOT && isDigit(this.peek(1))) {
        const milliseconds = this.micros;
        this.at++;
        this.readFraction();
        this.micros = milliseconds + Math.floor(this.micros / 1000);
      }
    } else if (this.peek() === DOT && isDigit(this.peek(1))) {
      this.at++;
      this.readFraction();
    }
    return !isLetter(this.peek());
  }

  /** Go prints a float as 1.7734804152501e+09. */
  private readScientificEpoch(): boolean {
    const text = /^1\.\d{9,18}e\+?0?9/i.exec(
      this.bytes.toString('latin1', this.at, Math.min(this.at + 24, this.limit)),
    );
    if (!text) return false;
    const micros = Math.round(Number(text[0]) * MICROS_PER_SECOND);
    this.micros = micros % MICROS_PER_SECOND;
    this.epoch = (micros - this.micros) / MICROS_PER_SECOND;
    this.at += text[0].length;
    return true;
  }

  /** The hexadecimal label of daemontools, runit and s6, which is ten seconds ahead of the Unix time. */
  private readTai64n(): boolean {
    const label = this.bytes.toString('latin1', this.at, Math.min(this.at + 25, this.limit));
    const [, seconds, nanoseconds] = /^40000000([\da-f]{8})([0-3][\da-f]{7})(?!\w)/.exec(label) ?? [];
    if (seconds === undefined) return false;
    this.epoch = Number.parseInt(seconds, 16) - 10;
    this.micros = Math.floor(Number.parseInt(nanoseconds, 16) / 1000);
    this.at += 24;
    return true;
  }

  private word(start: number): string {
    while (isWordByte(this.peek()) && this.at - start < MAX_WORD_BYTES) this.at++;
    return this.bytes.toString('utf8', start, this.at);
  }
}

function isWordByte(byte: number): boolean {
  return isLetter(byte) || byte >= 0x80;
}

/** Whether the byte ends a word. This keeps `pm2` and `EST_mode=on` from being read as part of a timestamp. */
function endsWord(byte: number): boolean {
  return !isWordByte(byte) && !isDigit(byte) && byte !== 0x5f && byte !== 0x3d;
}
