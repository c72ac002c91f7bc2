/** Writes the head and the parts of a block, as `block-head.ts` describes them. */

import { crc32 } from 'node:zlib';
import { ByteWriter } from '../../base/bytes.js';
import { deflate } from '../common/deflate.js';
import { HEADER_BYTES, MAGIC } from './block-head.js';

/** Smaller parts go inside the head, where they are deflated together and need no checksum of their own. */
const MAX_INSIDE_BYTES = 256;
/** Deflating less than this saves too little to be worth inflating it. */
const MIN_DEFLATED_BYTES = 1024;

export class HeadWriter {
  private readonly head = new ByteWriter();
  private readonly outside = new ByteWriter();

  number(value: number): void {
    this.head.varint(value);
  }

  /** A part that every reader needs. */
  inside(bytes: Uint8Array): void {
    this.head.varint(bytes.length * 2 + 1);
    this.head.append(bytes);
  }

  /** A part that deflating would not shrink. */
  coded(bytes: Uint8Array, stored = bytes): void {
    if (bytes.length <= MAX_INSIDE_BYTES) {
      this.inside(bytes);
      return;
    }
    this.head.varint(bytes.length * 2);
    this.head.varint(stored.length);
    this.head.u32(crc32(stored));
    this.outside.append(stored);
  }

  text(bytes: Uint8Array): void {
    this.coded(bytes, bytes.length > MAX_INSIDE_BYTES ? smallerOf(bytes) : bytes);
  }

  /** Appends the block to a journal, and starts the next. */
  finish(journal: ByteWriter): void {
    const { head, outside } = this;
    const stored = head.length < MIN_DEFLATED_BYTES ? head.view() : smallerOf(head.view());
    const start = journal.length;
    journal.append(MAGIC);
    for (const value of [0, HEADER_BYTES + stored.length + outside.length, stored.length, head.length])
      journal.u32(value);
    journal.append(stored);
    journal.bytes.writeUInt32LE(crc32(journal.bytes.subarray(start + 8, journal.length)), start + 4);
    journal.append(outside.view());
    head.length = outside.length = 0;
  }
}

function smallerOf(bytes: Uint8Array): Uint8Array {
  const deflated = deflate(bytes);
  return deflated.length < bytes.length ? deflated : bytes;
}
