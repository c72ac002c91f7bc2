/** What is remembered of a log's bytes, by which it is known again under any name. */

import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { LINE_FEED } from '../base/bytes.js';

export interface Fingerprint {
  readonly length: number;
  /** CRC-32 of all the bytes. */
  readonly checksum: number;
  /** A digest of the last `TAIL_BYTES`. With thousands of like files, 32 bits alone would collide. */
  readonly tail: string;
  /** A digest of the first line, then the running checksum after each further one, so that a prefix gives a prefix. */
  readonly marks: string;
}

export const TAIL_BYTES = 1024;
export const FIRST_MARK_LENGTH = 16;
const MAX_MARKS = 100;
const MAX_MARK_BYTES = 512;

export function digestOf(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('base64url').slice(0, FIRST_MARK_LENGTH);
}

/** The marks of a log that starts with these bytes, and how many of the bytes they cover. */
export function marksOf(head: Buffer): { marks: string; covered: number } {
  let marks = '';
  let covered = 0;
  for (let count = 0, checksum = 0; count < MAX_MARKS; count++) {
    const window = head.subarray(covered, covered + MAX_MARK_BYTES);
    const line = window.subarray(
      0,
      window.indexOf(LINE_FEED) + 1 || (window.length === MAX_MARK_BYTES ? MAX_MARK_BYTES : 0),
    );
    if (line.length === 0) break;
    checksum = crc32(line, checksum);
    marks += count === 0 ? digestOf(line) : checksum.toString(36).padStart(7, '0');
    covered += line.length;
  }
  return { marks, covered };
}

export class Fingerprinter {
  length = 0;
  private checksum = 0;
  private tail: Buffer = Buffer.alloc(0);
  private marks: { marks: string; covered: number };

  /** `head` is the log's start, at least as far as its marks can reach. */
  constructor(private readonly head: Buffer) {
    this.marks = marksOf(head);
  }

  /** Carries on from a known fingerprint, whose last bytes these are. */
  jumpTo({ length, checksum }: Fingerprint, tail: Buffer): void {
    this.length = length;
    this.checksum = checksum;
    this.tail = tail;
  }

  /** Takes in those of the bytes at `position` that it has not seen. */
  add(bytes: Buffer, position: number): void {
    const fresh = bytes.subarray(this.length - position);
    if (fresh.length === 0) return;
    this.checksum = crc32(fresh, this.checksum);
    this.length += fresh.length;
    this.tail = Buffer.concat([this.tail, fresh.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  }

  equals({ length, checksum, tail }: Fingerprint): boolean {
    return length === this.length && checksum === this.checksum && tail === digestOf(this.tail);
  }

  get fingerprint(): Fingerprint {
    const { length, checksum } = this;
    const { marks } = length >= this.marks.covered ? this.marks : marksOf(this.head.subarray(0, length));
    return { length, checksum, tail: digestOf(this.tail), marks };
  }
}
