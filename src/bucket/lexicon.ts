/**
 * The sorted keys of a bucket, front-coded in blocks, under a directory that can be searched without being parsed.
 *
 * An entry of a block:
 *
 *   u8      lengths  bytes shared with the key before (high 4 bits) and bytes that follow (low 4 bits);
 *                    15 means that the length follows as a varint
 *   bytes   suffix
 *   varint  events   2 * event + 1 for a term of one event, which most are; else 2 * count
 *   varint  bytes    only with a count: the size of its postings, which follow those of the term before;
 *                    or 0, then where an earlier term's postings start and their size, if it has the same ones
 *
 * The directory has three u32 for each block and for the end: where its entries, its postings and its first key
 * start. Those keys follow.
 */

import { ByteReader, ByteWriter } from '../base/bytes.js';
import { ENTRY_WORDS, EVENTS_END, type InvertedTerms, KEY_AT } from '../terms/kernel.js';
import { PostingsWriter } from './postings.js';

const BLOCK_BYTES = 2048;
const DIRECTORY_ROW_BYTES = 12;
const LONG_LENGTH = 15;
const MIN_SHARED_EVENTS = 16;

export interface EncodedLexicon {
  readonly blockCount: number;
  readonly directory: Buffer;
  readonly blocks: Buffer;
  readonly postings: Buffer;
}

export function encodeLexicon({ count, entries, memory, events }: InvertedTerms): EncodedLexicon {
  const directory = new ByteWriter();
  const firstKeys = new ByteWriter();
  const blocks = new ByteWriter(count * 12 + 64);
  const postings = new ByteWriter(events.length + 1024);
  const lists = new PostingLists(postings, events);
  const addDirectoryRow = (): void => {
    directory.u32(blocks.length);
    directory.u32(postings.length);
    directory.u32(firstKeys.length);
  };

  let blockStart = -BLOCK_BYTES;
  let previous = 0;
  let previousLength = 0;
  let firstEvent = 0;
  for (let entry = 0; entry < entries.length; entry += ENTRY_WORDS) {
    const key = entries[entry + KEY_AT] + 2;
    const length = memory[key - 2] | (memory[key - 1] << 8);
    let shared = 0;
    if (blocks.length - blockStart >= BLOCK_BYTES) {
      blockStart = blocks.length;
      addDirectoryRow();
      firstKeys.append(memory.subarray(key, key + length));
    } else {
      while (shared < previousLength && memory[previous + shared] === memory[key + shared]) shared++;
    }
    writeSuffix(blocks, memory, key, shared, length - shared);
    previous = key;
    previousLength = length;

    const eventsEnd = entries[entry + EVENTS_END];
    if (eventsEnd - firstEvent === 1) {
      blocks.varint(events[firstEvent] * 2 + 1);
    } else {
      blocks.varint((eventsEnd - firstEvent) * 2);
      lists.add(blocks, firstEvent, eventsEnd);
    }
    firstEvent = eventsEnd;
  }
  const blockCount = directory.length / DIRECTORY_ROW_BYTES;
  addDirectoryRow();
  directory.append(firstKeys.view());
  return { blockCount, directory: directory.view(), blocks: blocks.view(), postings: postings.view() };
}

/** The words of one message mostly come together, so many terms have the very same events. Those are stored once. */
class PostingLists {
  private readonly writer: PostingsWriter;
  private readonly written = new Map<number, Posting & { readonly from: number }>();

  constructor(
    private readonly postings: ByteWriter,
    private readonly events: Uint32Array,
  ) {
    this.writer = new PostingsWriter(postings);
  }

  /** Stores `events[from..to)`, and ends the term's entry with where they are. */
  add(entry: ByteWriter, from: number, to: number): void {
    const { events, postings, written } = this;
    const count = to - from;
    const sketch = (Math.imul(events[from], 40_503) ^ Math.imul(events[to - 1], 65_599) ^ count) & 0x3fffffff;
    const like = count >= MIN_SHARED_EVENTS ? written.get(sketch) : undefined;
    if (like?.count === count && this.areSame(like.from, from, count)) {
      for (const number of [0, like.at, like.bytes]) entry.varint(number);
      return;
    }
    const at = postings.length;
    this.writer.write(events, from, to);
    entry.varint(postings.length - at);
    if (count >= MIN_SHARED_EVENTS) written.set(sketch, { count, at, bytes: postings.length - at, from });
  }

  private areSame(first: number, second: number, count: number): boolean {
    const { buffer, byteOffset } = this.events;
    const bytesAt = (from: number): Buffer => Buffer.from(buffer, byteOffset + from * 4, count * 4);
    return bytesAt(first).equals(bytesAt(second));
  }
}

function writeSuffix(out: ByteWriter, memory: Buffer, key: number, shared: number, length: number): void {
  out.u8((Math.min(shared, LONG_LENGTH) << 4) | Math.min(length, LONG_LENGTH));
  if (shared >= LONG_LENGTH) out.varint(shared);
  if (length >= LONG_LENGTH) out.varint(length);
  out.reserve(length);
  const { bytes } = out;
  for (let i = 0; i < length; i++) bytes[out.length + i] = memory[key + shared + i];
  out.length += length;
}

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
    const lengths = reader.u8();
    const shared = lengths >> 4 === LONG_LENGTH ? reader.varint() : lengths >> 4;
    const length = (lengths & 15) === LONG_LENGTH ? reader.varint() : lengths & 15;
    this.keyLength = shared + length;
    if (this.keyLength > this.key.length) this.key = Buffer.concat([this.key], this.keyLength * 2);
    const { key } = this;
    for (let i = 0; i < length; i++) key[shared + i] = reader.bytes[reader.position + i];
    reader.position += length;

    const events = reader.varint();
    const isSingle = (events & 1) === 1;
    this.count = isSingle ? 1 : events >>> 1;
    this.at = isSingle ? events >>> 1 : this.nextPostings;
    this.bytes = isSingle ? 0 : reader.varint();
    this.nextPostings += this.bytes;
    if (!isSingle && this.bytes === 0) {
      this.at = reader.varint();
      this.bytes = reader.varint();
    }
    return true;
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
