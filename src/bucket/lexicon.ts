/**
 * The sorted keys of a bucket, front-coded in blocks, under a directory that can be searched without being parsed.
 *
 * Most terms are ids that one event has. Such an entry is 24 bits, lowest first, and then the key's suffix:
 *
 *   1 bit    set
 *   2 bits   how many bytes it shares with the key before, less 1
 *   3 bits   the size of the suffix, less 1
 *   18 bits  the event
 *
 * Any other entry:
 *
 *   u8      lengths  a clear bit, the shared bytes in 3 bits, and the size of the suffix in 4;
 *                    for 7 or 15 the number follows as a varint
 *   bytes   suffix
 *   varint  sizes    for a term of one event, 2 * event + 1. Else 8 * bytes + 2 * (count - 1), or for a count
 *                    above 4, 8 * bytes and then the count. `bytes` is the size of its postings, which follow those
 *                    of the term before; or 0, then where an earlier term's postings start and their size
 *
 * The directory has three u32 for each block and for the end: where its entries, its postings and its first key
 * start. Those keys follow. `kernel/lexicon.ts` writes all this.
 */

import { ByteReader } from '../base/bytes.js';
import { DIRECTORY_ROW_BYTES, LONG_SHARED, LONG_SUFFIX } from './layout.js';

export class Directory {
  constructor(
    private readonly bytes: Buffer,
    readonly blockCount: number,
  ) {}

  entriesAt(block: number): number {
    return this.bytes.readUInt32LE(block * DIRECTORY_ROW_BYTES);
  }

  postingsAt(block: number): number {
    return this.bytes.readUInt32LE(block * DIRECTORY_ROW_BYTES + 4);
  }

  /** The only block that can hold `key`: the last whose first key is not after it. */
  blockFor(key: Uint8Array): number {
    const keysAt = (this.blockCount + 1) * DIRECTORY_ROW_BYTES;
    const keyAt = (block: number): number => keysAt + this.bytes.readUInt32LE(block * DIRECTORY_ROW_BYTES + 8);
    let low = 0;
    for (let high = this.blockCount - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (this.bytes.compare(key, 0, key.length, keyAt(middle), keyAt(middle + 1)) <= 0) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

/** Where a term's events are. */
export interface Posting {
  readonly count: number;
  /** The event itself if the count is 1; else where the postings start. */
  readonly at: number;
  readonly bytes: number;
}

/** Steps through the entries of consecutive blocks. Its key is overwritten by each step. */
export class LexiconCursor implements Posting {
  key: Buffer = Buffer.allocUnsafe(256);
  keyLength = 0;
  count = 0;
  at = 0;
  bytes = 0;
  private readonly reader: ByteReader;

  constructor(
    blocks: Buffer,
    private nextPostings: number,
  ) {
    this.reader = new ByteReader(blocks);
  }

  next(): boolean {
    const { reader } = this;
    if (reader.atEnd) return false;
    const first = reader.u8();
    if ((first & 1) === 1) {
      this.count = 1;
      this.at = (first >> 6) | (reader.u8() << 2) | (reader.u8() << 10);
      this.bytes = 0;
      this.takeSuffix(((first >> 1) & 3) + 1, ((first >> 3) & 7) + 1);
      return true;
    }
    const shared = ((first >> 1) & 7) === LONG_SHARED ? reader.varint() : (first >> 1) & 7;
    this.takeSuffix(shared, first >> 4 === LONG_SUFFIX ? reader.varint() : first >> 4);

    const sizes = reader.varint();
    const isSingle = (sizes & 1) === 1;
    this.count = isSingle ? 1 : (sizes & 6) === 0 ? reader.varint() : ((sizes & 6) >> 1) + 1;
    this.at = isSingle ? sizes >>> 1 : this.nextPostings;
    this.bytes = isSingle ? 0 : sizes >>> 3;
    this.nextPostings += this.bytes;
    if (!isSingle && this.bytes === 0) {
      this.at = reader.varint();
      this.bytes = reader.varint();
    }
    return true;
  }

  private takeSuffix(shared: number, length: number): void {
    const { reader } = this;
    this.keyLength = shared + length;
    if (this.keyLength > this.key.length) this.key = Buffer.concat([this.key], this.keyLength * 2);
    const { key } = this;
    for (let i = 0; i < length; i++) key[shared + i] = reader.bytes[reader.position + i];
    reader.position += length;
  }

  /** Negative if this key sorts before `other`. With `limit`, only that many bytes of this key count. */
  compare(other: Uint8Array, limit = this.keyLength): number {
    const length = Math.min(this.keyLength, limit);
    const shared = Math.min(length, other.length);
    for (let i = 0; i < shared; i++) if (this.key[i] !== other[i]) return this.key[i] - other[i];
    return length - other.length;
  }

  posting(): Posting {
    return { count: this.count, at: this.at, bytes: this.bytes };
  }
}
