/**
 * Remembers a timestamp, so that one that differs only in its minutes, seconds and fraction need not be parsed.
 *
 * Invariant: every other byte that the parser looked at must be the same, so the parser would have agreed.
 */

import { viewOf } from './byte-view.js';
import { ABSENT, Timestamp } from './timestamp.js';

const MAX_WORDS = 16;
/** From the minutes: `MM:SS.fraction` */
const SECOND_AT = 3;
const FRACTION_AT = 6;
const MICRO_DIGITS = 6;

let lastHourId = 0;

export class RecentTimestamp {
  private readonly known = new Timestamp();
  /** The bytes looked at, four to a word, and which of their bits must be the same again. */
  private readonly words = new Int32Array(MAX_WORDS);
  private readonly masks = new Int32Array(MAX_WORDS);
  private wordCount = 0;
  /** These three offsets count from the timestamp's start. */
  private minuteAt = 0;
  private clockEnd = 0;
  private size = 0;
  private microsPerUnit = 0;

  /** Remembers the timestamp that has just been read from `start`, if its clock has the form `HH:MM:SS`. */
  remember(timestamp: Timestamp, start: number): void {
    const { bytes, minuteAt, clockEnd } = timestamp;
    const seenBytes = Math.max(timestamp.peekedAt, timestamp.at) + 1 - start;
    const wordCount = (seenBytes + 3) >> 2;
    const fractionDigits = clockEnd - minuteAt - FRACTION_AT;
    const isUsual = bytes[minuteAt + 2] === 0x3a && (fractionDigits === -1 || fractionDigits >= 3);
    if (clockEnd === ABSENT || !isUsual || wordCount > MAX_WORDS || start + wordCount * 4 > timestamp.limit) return;
    if (twoDigits(bytes, minuteAt) !== timestamp.minute || twoDigits(bytes, minuteAt + SECOND_AT) !== timestamp.second)
      return;

    const view = viewOf(bytes);
    for (let i = 0; i < wordCount; i++) {
      let mask = 0;
      for (let at = i * 4; at < Math.min(i * 4 + 4, seenBytes); at++) {
        const inClock = start + at - minuteAt;
        const mayChange = inClock >= 0 && start + at < clockEnd && inClock !== 2 && inClock !== 5;
        if (!mayChange) mask |= 0xff << (at * 8);
      }
      this.masks[i] = mask;
      this.words[i] = view.getInt32(start + i * 4, true);
    }
    this.wordCount = wordCount;
    this.minuteAt = minuteAt - start;
    this.clockEnd = clockEnd - start;
    this.size = timestamp.at - start;
    this.microsPerUnit = (10 ** Math.max(MICRO_DIGITS - Math.max(fractionDigits, 0), 0)) | 0;
    timestamp.hourId = ++lastHourId;
    copyHour(timestamp, this.known);
  }

  /** Whether the bytes at `start` are like those remembered. If so, the timestamp is filled in. */
  recall(timestamp: Timestamp, bytes: Buffer, start: number, limit: number): boolean {
    const { words, masks, wordCount } = this;
    if (wordCount === 0 || start + wordCount * 4 > limit) return false;
    const view = viewOf(bytes);
    for (let i = 0; i < wordCount; i++) {
      if (((view.getInt32(start + i * 4, true) ^ words[i]) & masks[i]) !== 0) return false;
    }
    const minuteAt = start + this.minuteAt;
    const minute = twoDigits(bytes, minuteAt);
    const second = twoDigits(bytes, minuteAt + SECOND_AT);
    if (minute > 59 || second > 60) return false;
    let fraction = 0;
    for (let at = minuteAt + FRACTION_AT; at < start + this.clockEnd; at++) {
      const digit = bytes[at] ^ 0x30;
      if (digit > 9) return false;
      if (at < minuteAt + FRACTION_AT + MICRO_DIGITS) fraction = fraction * 10 + digit;
    }
    if (timestamp.hourId !== this.known.hourId) copyHour(this.known, timestamp);
    timestamp.minute = minute;
    timestamp.second = second;
    timestamp.micros = fraction * this.microsPerUnit;
    timestamp.hasSeconds = true;
    timestamp.start = start;
    timestamp.at = start + this.size;
    timestamp.limit = limit;
    if (timestamp.bytes !== bytes) timestamp.bytes = bytes;
    return true;
  }
}

/** Returns more than 99 unless both bytes are digits. */
function twoDigits(bytes: Buffer, at: number): number {
  const ones = bytes[at + 1] ^ 0x30;
  return ones > 9 ? 100 : (bytes[at] ^ 0x30) * 10 + ones;
}

function copyHour(from: Timestamp, to: Timestamp): void {
  to.hourId = from.hourId;
  to.year = from.year;
  to.month = from.month;
  to.day = from.day;
  to.hour = from.hour;
  to.epoch = from.epoch;
  to.offset = from.offset;
  to.ambiguousZone = from.ambiguousZone;
}
