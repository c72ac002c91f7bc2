/**
 * The hashes by which a source's text is recognised under any name.
 *
 * `marks` lets the start of a source be checked without the rest. It is a string, so that a prefix gives a prefix:
 *
 *   characters  what
 *           16  SHA-256 of the first line, in base64url
 *       7 each  the running CRC-32 at the end of each of the next 99 lines, in base 36
 *       7 each  the same at the first line end after each further 1/32 of the text so far
 *
 * A line that goes on for 512 bytes past the place where a mark is due is marked there. A gigabyte has 480 marks.
 */

import type { Hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { LINE_FEED } from '../../base/bytes.js';

export interface Fingerprint {
  readonly length: number;
  /** CRC-32 of all the bytes, which is cheap enough to try at every length that a known source has. */
  readonly checksum: number;
  /** SHA-256 of all the bytes. Absent in version 1, whose marks also stop at the first 100. */
  readonly digest?: string;
  /** Only in version 1: SHA-256 of the last `TAIL_BYTES`. */
  readonly tail?: string;
  readonly marks: string;
}

/** The length of a source's prefix, and its CRC-32. */
export interface Prefix {
  readonly length: number;
  readonly checksum: number;
}

export const DIGEST_LENGTH = 16;
export const MARK_LENGTH = 7;
/** The length of `marks` while there is still one for each line. */
export const LINE_MARKS_LENGTH = DIGEST_LENGTH + 99 * MARK_LENGTH;
const MARK_SPACING = 32;
const MAX_MARK_OVERRUN = 512;
const TAIL_BYTES = 1024;
const NO_BYTES: Buffer = Buffer.alloc(0);

const textOf = (hash: Hash): string => hash.digest('base64url').slice(0, DIGEST_LENGTH);
/** A search reads checkpoints but hashes nothing, and loading crypto would add a twentieth to its time. */
const newHash = (): Hash => process.getBuiltinModule('node:crypto').createHash('sha256');
const digestOf = (bytes: Uint8Array): string => textOf(newHash().update(bytes));

/** The marks of a source that starts with these bytes. */
export function marksOf(head: Buffer): string {
  const marker = new Marker();
  marker.add(head);
  return marker.marks;
}

/** Whether a source could start with the text that has these marks. */
export function agreesWith(source: Fingerprint, marks: string): boolean {
  return source.marks.startsWith(source.digest ? marks : marks.slice(0, LINE_MARKS_LENGTH));
}

class Marker {
  length = 0;
  checksum = 0;
  marks = '';
  /** The offset of the last mark, and that of the last among the marks that are made at every line. */
  markedLength = 0;
  lineMarkedLength = 0;
  private firstLine = NO_BYTES;

  add(bytes: Buffer): void {
    const base = this.length;
    for (let at = 0; at < bytes.length; at = this.length - base) {
      const isEachLine = this.marks.length < LINE_MARKS_LENGTH;
      const due = this.markedLength + (isEachLine ? 0 : Math.floor(this.markedLength / MARK_SPACING)) - base;
      const [from, limit] = [Math.max(due, at), due + MAX_MARK_OVERRUN];
      const lineFeed = bytes.subarray(from, limit).indexOf(LINE_FEED);
      const end = lineFeed < 0 ? limit : from + lineFeed + 1;
      const piece = bytes.subarray(at, end);
      this.checksum = crc32(piece, this.checksum);
      this.length += piece.length;
      if (this.marks === '') this.firstLine = Buffer.concat([this.firstLine, piece]);
      if (end > bytes.length) return;
      this.marks += this.marks ? this.checksum.toString(36).padStart(MARK_LENGTH, '0') : digestOf(this.firstLine);
      this.markedLength = this.length;
      if (isEachLine) this.lineMarkedLength = this.length;
    }
  }
}

export class Fingerprinter extends Marker {
  /** The text as far as its last line feed. */
  wholeLines: Prefix = { length: 0, checksum: 0 };
  /** The last `TAIL_BYTES` of the text. */
  tail = NO_BYTES;
  private hash = newHash();

  override add(bytes: Buffer): void {
    const linesEnd = bytes.lastIndexOf(LINE_FEED) + 1;
    if (linesEnd > 0) {
      super.add(bytes.subarray(0, linesEnd));
      this.wholeLines = { length: this.length, checksum: this.checksum };
    }
    super.add(bytes.subarray(linesEnd));
    this.hash.update(bytes);
    this.tail = Buffer.concat([this.tail, bytes.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  }

  copy(): Fingerprinter {
    return Object.assign(new Fingerprinter(), this, { hash: this.hash.copy() });
  }

  get digest(): string {
    return textOf(this.hash.copy());
  }

  equals({ length, checksum, digest, tail }: Fingerprint): boolean {
    if (length !== this.length || checksum !== this.checksum) return false;
    return digest ? digest === this.digest : tail === digestOf(this.tail);
  }

  get fingerprint(): Fingerprint {
    const { length, checksum, digest, marks } = this;
    return { length, checksum, digest, marks };
  }
}
