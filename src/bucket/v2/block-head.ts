/**
 * The head of a block, which says where all its parts are. A block needs nothing outside itself.
 *
 *   offset  type    field
 *        0  "LXB2"
 *        4  u32     checksum    CRC-32 from offset 8 to the end of the head
 *        8  u32     blockBytes
 *       12  u32 x 2 the head's size as it is stored, and once inflated. It is deflated if they differ.
 *       20          the head, and then the parts that are not inside it, in its order
 *
 * The head is varints and parts: the rows, their bytes, the skeletons' count and part, the streams' part, a part for each
 * of `NUMBERS`, and the count of columns. Each column is its type, cells and values; the parts of its ids and of its
 * extra; and the count of its pages, each with its values and part.
 *
 * A part is twice its size, plus one if its bytes follow at once. If not, its stored size and its u32 CRC-32 follow. It is
 * deflated if the two sizes differ.
 */

import { crc32 } from 'node:zlib';
import { ByteReader } from '../../base/bytes.js';
import { inflate } from '../common/inflate.js';

export const MAGIC = Buffer.from('LXB2');
export const HEADER_BYTES = 20;

/** The streams of numbers that have one for each row. */
// biome-ignore format: a table
export const NUMBERS = [
  'skeletons', 'streamNumbers', 'times', 'zones', 'indexTimes', 'lines', 'writers', 'sequences',
] as const;
export type NumbersName = (typeof NUMBERS)[number];

export interface Part {
  readonly size: number;
  /** Where it is stored, from the start of the block. */
  readonly offset: number;
  readonly storedSize: number;
  readonly checksum: number;
  /** Its stored bytes, once they are verified. */
  stored: Buffer | undefined;
}

/** A typed column has one page. */
export interface Page {
  /** Its values are `from..to`. */
  readonly from: number;
  readonly to: number;
  /** Its offset in the column's text. */
  readonly textAt: number;
  readonly part: Part;
}

export interface ColumnHead {
  readonly type: number;
  readonly cells: number;
  readonly values: number;
  /** Empty if there is one value, or one for each cell. */
  readonly ids: Part;
  /** For text, each value's inner line feeds if there are any. For timestamps, their pattern. */
  readonly extra: Part;
  readonly pages: readonly Page[];
  /** The unit of its first page. */
  readonly firstUnit: number;
}

export interface BlockHead {
  readonly rows: number;
  readonly rawBytes: number;
  readonly skeletonCount: number;
  readonly skeletons: Part;
  readonly streams: Part;
  readonly numbers: Readonly<Record<NumbersName, Part>>;
  readonly columns: readonly ColumnHead[];
  /** The parts that are not inside the head, in order. */
  readonly outside: readonly Part[];
}

/** The size of the block that starts here, or undefined if these bytes start none. Not yet verified. */
export function blockSize(header: Buffer): number | undefined {
  return header.length >= HEADER_BYTES && header.compare(MAGIC, 0, 4, 0, 4) === 0 ? header.readUInt32LE(8) : undefined;
}

/** The offset of the head's end. Not yet verified. */
export function headEnd(header: Buffer): number {
  return HEADER_BYTES + header.readUInt32LE(12);
}

/** Undefined unless `start` has the intact head of a block of this size. */
export function verifiedHead(start: Buffer, blockBytes: number): BlockHead | undefined {
  if (blockSize(start) !== blockBytes || headEnd(start) > start.length) return undefined;
  if (start.readUInt32LE(4) !== crc32(start.subarray(8, headEnd(start)))) return undefined;
  const stored = start.subarray(HEADER_BYTES, headEnd(start));
  const size = start.readUInt32LE(16);
  return parseHead(new ByteReader(size === stored.length ? stored : inflate(stored, size)), headEnd(start));
}

/** Keeps a part's bytes if they are intact. `bytes` start at the block's offset `start`. */
export function acceptPart(part: Part, bytes: Buffer, start: number): boolean {
  const stored = bytes.subarray(part.offset - start, part.offset - start + part.storedSize);
  if (stored.length === part.storedSize && crc32(stored) === part.checksum) part.stored = stored;
  return part.stored !== undefined;
}

/** The part must have been accepted. */
export function contentOf({ stored, size }: Part): Buffer {
  return (stored as Buffer).length === size ? (stored as Buffer) : inflate(stored as Buffer, size);
}

function parseHead(reader: ByteReader, firstOffset: number): BlockHead {
  const outside: Part[] = [];
  let offset = firstOffset;
  const readPart = (): Part => {
    const code = reader.varint();
    const size = code >>> 1;
    if (code & 1) return { size, offset: 0, storedSize: size, checksum: 0, stored: reader.take(size) };
    const part = { size, offset, storedSize: reader.varint(), checksum: reader.u32(), stored: undefined };
    offset += part.storedSize;
    outside.push(part);
    return part;
  };
  const rows = reader.varint();
  const rawBytes = reader.varint();
  const skeletonCount = reader.varint();
  const skeletons = readPart();
  const streams = readPart();
  const numbers = {} as Record<NumbersName, Part>;
  for (const name of NUMBERS) numbers[name] = readPart();
  const columns: ColumnHead[] = [];
  for (let left = reader.varint(), firstUnit = 1; left > 0; left--) {
    const type = reader.varint();
    const cells = reader.varint();
    const values = reader.varint();
    const ids = readPart();
    const extra = readPart();
    const pages: Page[] = [];
    for (let count = reader.varint(), from = 0, textAt = 0; pages.length < count; ) {
      const page = { from, to: from + reader.varint(), textAt, part: readPart() };
      pages.push(page);
      from = page.to;
      textAt += page.part.size;
    }
    columns.push({ type, cells, values, ids, extra, pages, firstUnit });
    firstUnit += pages.length;
  }
  return { rows, rawBytes, skeletonCount, skeletons, streams, numbers, columns, outside };
}
