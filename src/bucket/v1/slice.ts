/**
 * One slice of a journal: whole events as a gzip member, with their event table in the member's extra field.
 * A slice needs nothing outside itself, so damage to one loses no other.
 *
 *   offset  type   field
 *        0  10     gzip header, with FEXTRA set
 *       10  u16    size of the extra field
 *       12  "LX"   subfield id
 *       14  u16    size of the subfield
 *       16  u32    checksum    CRC-32 of the slice from offset 20 to its end
 *       20  u32    sliceBytes
 *       24  u8     version
 *       25         event table
 *                  deflate data ending in a full flush, an empty final block, and gzip's CRC and size
 *
 * An extra field holds under 64 KiB. A longer table goes on in the subfields of further members, and all members
 * but the last are then empty.
 *
 * The table is a varint count of events, then columns: a u8 tag, a varint size, and the data. A reader skips
 * tags that it does not know. With no column of lengths, each event is one line.
 */

import { crc32 } from 'node:zlib';
import { ByteReader } from '../../base/bytes.js';
import type { Stream } from '../../event/events.js';
import { inflate } from '../common/inflate.js';
import type { JournalFormat } from '../common/journal.js';
import { lineOffsets, readColumns } from '../common/reader-kernel.js';
import { parseStreams } from '../common/stream-table.js';
import type { Slice } from '../reader.js';

const SLICE_HEADER_BYTES = 25;

export const VERSION = 1;
export const MEMBER_START = Buffer.from([0x1f, 0x8b, 8, 4, 0, 0, 0, 0, 0, 255]);
export const SUBFIELD_ID = Buffer.from('LX');
export const SUBFIELD_AT = 16;
export const FINAL_BLOCK = Buffer.from([3, 0]);
const TRAILER_BYTES = FINAL_BLOCK.length + 8;

export const TAGS = {
  lengths: 1,
  times: 2,
  zones: 3,
  indexTimes: 4,
  lines: 5,
  writers: 6,
  sequences: 7,
  streamNumbers: 8,
  streams: 9,
};

export const JOURNAL: JournalFormat = {
  file: { name: 'journal.gz', role: 'journal' },
  opening: MEMBER_START,
  headerBytes: SLICE_HEADER_BYTES,
  sizeOf: sliceSize,
  verified: (bytes) => GzipSlice.verified(bytes),
};

function sliceSize(header: Buffer): number | undefined {
  if (header.length < SLICE_HEADER_BYTES || !header.subarray(0, MEMBER_START.length).equals(MEMBER_START))
    return undefined;
  const size = header.readUInt32LE(20);
  return size > SLICE_HEADER_BYTES + TRAILER_BYTES ? size : undefined;
}

/** Decodes each column, and inflates the text, only when it is first asked for. */
export class GzipSlice implements Slice {
  readonly count: number;
  private readonly columnsAt: number[] = [];
  private readonly columnsEnd: number[] = [];
  private readonly columns: (Float64Array | undefined)[] = [];
  private knownOffsets: Uint32Array | undefined;
  private knownStreams: Stream[] | undefined;
  private knownText: Buffer | undefined;

  private constructor(
    private readonly table: Buffer,
    private readonly data: Buffer,
    readonly rawBytes: number,
  ) {
    const reader = new ByteReader(table, SLICE_HEADER_BYTES - SUBFIELD_AT);
    this.count = reader.varint();
    while (!reader.atEnd) {
      const tag = reader.u8();
      const size = reader.varint();
      this.columnsAt[tag] = reader.position;
      reader.position += size;
      this.columnsEnd[tag] = reader.position;
    }
  }

  /** Undefined if the bytes are not exactly one intact slice. */
  static verified(bytes: Buffer): Slice | undefined {
    if (sliceSize(bytes) !== bytes.length || bytes[24] !== VERSION) return undefined;
    if (bytes.readUInt32LE(SUBFIELD_AT) !== crc32(bytes.subarray(20))) return undefined;
    const subfields: Buffer[] = [];
    for (let member = 0; member + SUBFIELD_AT < bytes.length; ) {
      const size = bytes.readUInt16LE(member + 14);
      // The checksum does not cover the first member's two sizes, so they are checked against each other.
      if (size + 4 !== bytes.readUInt16LE(member + 10)) return undefined;
      const dataAt = member + SUBFIELD_AT + size;
      subfields.push(bytes.subarray(member + SUBFIELD_AT, dataAt));
      if (bytes[dataAt] !== FINAL_BLOCK[0]) {
        const table = subfields.length === 1 ? subfields[0] : Buffer.concat(subfields);
        return new GzipSlice(table, bytes.subarray(dataAt, -TRAILER_BYTES), bytes.readUInt32LE(bytes.length - 4));
      }
      member = dataAt + TRAILER_BYTES;
    }
    return undefined;
  }

  get isInflated(): boolean {
    return this.knownText !== undefined;
  }

  get text(): Buffer {
    this.knownText ??= inflate(this.data, this.rawBytes);
    return this.knownText;
  }

  get offsets(): Uint32Array {
    this.knownOffsets ??= TAGS.lengths in this.columnsAt ? this.storedOffsets() : lineOffsets(this.text, this.count);
    return this.knownOffsets;
  }

  get streams(): Stream[] {
    this.knownStreams ??= parseStreams(
      this.table.toString('utf8', this.columnsAt[TAGS.streams], this.columnsEnd[TAGS.streams]),
    );
    return this.knownStreams;
  }

  get times(): Float64Array {
    return this.column(TAGS.times);
  }

  get zones(): Float64Array {
    return this.column(TAGS.zones);
  }

  get indexTimes(): Float64Array {
    return this.column(TAGS.indexTimes);
  }

  get lines(): Float64Array {
    return this.column(TAGS.lines);
  }

  get writers(): Float64Array {
    return this.column(TAGS.writers);
  }

  get sequences(): Float64Array {
    return this.column(TAGS.sequences);
  }

  get streamNumbers(): Float64Array {
    return this.column(TAGS.streamNumbers);
  }

  private storedOffsets(): Uint32Array {
    const stored = this.decode(TAGS.lengths, this.count + 1);
    const offsets = new Uint32Array(stored.length);
    for (let i = 1; i < stored.length; i++) offsets[i] = stored[i] - stored[0];
    return offsets;
  }

  private column(tag: number): Float64Array {
    this.columns[tag] ??= this.decode(tag, this.count);
    return this.columns[tag];
  }

  private decode(tag: number, count: number): Float64Array {
    return readColumns(this.table.subarray(this.columnsAt[tag], this.columnsEnd[tag]), 1, count)[0];
  }
}
