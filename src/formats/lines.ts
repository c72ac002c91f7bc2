/**
 * Steps through the lines of some bytes.
 *
 * Invariant: the lines are the same however the bytes were cut into chunks, so a line is given only once its end is
 * known. This is what lets a source be resumed at any line.
 */

import { CARRIAGE_RETURN } from '../base/bytes.js';
import { MAX_EVENT_BYTES } from '../event/limits.js';
import { LineFeeds } from './line-feeds.js';

/** A crash or a copytruncate leaves runs of NULs between lines. A single one may be part of a message. */
const NUL_RUN = Buffer.alloc(4);
const CUT_SEARCH_BYTES = 4096;

export class Lines {
  /** The line is `bytes[start..end)`, without its line ending. */
  start = 0;
  end = 0;
  number = 0;
  /** Where the next line starts, and that line's number. */
  next = 0;
  nextNumber: number;
  /** Whether the line was too long, and continues as the next line. */
  isCut = false;
  private nextNuls = -1;
  private readonly lineFeeds: LineFeeds;

  /** With `isFinal`, bytes after the last line feed are a line too. */
  constructor(
    readonly bytes: Buffer,
    firstNumber: number,
    private readonly isFinal: boolean,
  ) {
    this.nextNumber = firstNumber;
    this.lineFeeds = new LineFeeds(bytes);
  }

  advance(): boolean {
    const { bytes } = this;
    const start = this.next;
    if (start >= bytes.length) return false;
    this.start = this.end = start;
    this.number = this.nextNumber;
    this.isCut = false;
    if (bytes[start] === 0) {
      // A run of NULs is given as an empty line that takes no line number.
      while (bytes[this.next] === 0) this.next++;
      return true;
    }
    if (this.nextNuls < start) this.nextNuls = nextNulRun(bytes, start);
    const lineFeed = positionOf(this.lineFeeds.firstFrom(start));
    let end = Math.min(lineFeed, this.nextNuls, bytes.length);

    if (end - start > MAX_EVENT_BYTES) {
      this.end = this.next = cutPoint(bytes, start + MAX_EVENT_BYTES);
      this.isCut = true;
      return true;
    }
    if (end === bytes.length && !this.isFinal) return false;
    this.next = end === lineFeed ? end + 1 : end;
    if (end === lineFeed) this.nextNumber++;
    while (end > start && (bytes[end - 1] === CARRIAGE_RETURN || bytes[end - 1] === 0)) end--;
    this.end = end;
    return true;
  }

  /** Goes back, so that the next step gives the line at this offset again. */
  rewind(offset: number, number: number): void {
    this.next = offset;
    this.nextNumber = number;
    this.nextNuls = -1;
  }

  get isBlank(): boolean {
    for (let at = this.start; at < this.end; at++) if (this.bytes[at] > 0x20) return false;
    return true;
  }

  /** Whether this line is a run of NULs, which ends the event before it. */
  get isHole(): boolean {
    return this.bytes[this.start] === 0;
  }

  text(): string {
    return this.bytes.toString('utf8', this.start, this.end);
  }
}

const NOWHERE = 2 ** 30 - 1;
const positionOf = (index: number): number => (index < 0 ? NOWHERE : index);

/** Looks for a single NUL first, which is many times faster, since most logs have none. */
function nextNulRun(bytes: Buffer, from: number): number {
  const nul = bytes.indexOf(0, from);
  return positionOf(nul < 0 ? nul : bytes.indexOf(NUL_RUN, nul));
}

/** Where to cut, at or just before `limit`: after a space or comma if one is near, and never within a character. */
export function cutPoint(bytes: Buffer, limit: number): number {
  for (let at = limit; at > limit - CUT_SEARCH_BYTES; at--)
    if (bytes[at - 1] <= 0x20 || bytes[at - 1] === 0x2c) return at;
  let at = limit;
  while (at > limit - 3 && (bytes[at] & 0xc0) === 0x80) at--;
  return at;
}

/** The bytes of several lines, with plain line feeds between them. */
export function withLineFeeds(bytes: Buffer, start: number, end: number): Buffer {
  return Buffer.from(bytes.toString('latin1', start, end).replace(/(?<!\r)\r+\n/g, '\n'), 'latin1');
}
