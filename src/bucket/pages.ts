/**
 * Checksummed pages, in which the filter and the tsidx are stored, so that any range can be verified by itself.
 *
 * A page is a u32 checksum, then up to 4,092 bytes of content; only the last is shorter. The checksum is a CRC-32
 * seeded from the file's identity and the page's number. So zeroed bytes, which a filter would read as "absent",
 * fail it, and so does a good page in the wrong place.
 */

import { crc32 } from 'node:zlib';
import { type BucketFile, damaged, type RangeReader, readVerified } from './files.js';

const PAGE_BYTES = 4096;
const CHECKSUM_BYTES = 4;
export const PAGE_CONTENT_BYTES = PAGE_BYTES - CHECKSUM_BYTES;

function checksum(content: Uint8Array, identity: number, page: number): number {
  return crc32(content, (identity + page) >>> 0);
}

/** `identity` is unique to the file, and seeds its checksums. */
export function toPages(parts: readonly Uint8Array[], identity: string): Buffer {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const file = Buffer.allocUnsafe(length + Math.ceil(length / PAGE_CONTENT_BYTES) * CHECKSUM_BYTES);
  let at = 0;
  for (const part of parts) {
    for (let taken = 0; taken < part.length; ) {
      if (at % PAGE_BYTES === 0) at += CHECKSUM_BYTES;
      const piece = part.subarray(taken, taken + PAGE_BYTES - (at % PAGE_BYTES));
      file.set(piece, at);
      at += piece.length;
      taken += piece.length;
    }
  }
  const seed = crc32(identity);
  for (let start = 0; start < file.length; start += PAGE_BYTES) {
    const content = file.subarray(start + CHECKSUM_BYTES, start + PAGE_BYTES);
    file.writeUInt32LE(checksum(content, seed, start / PAGE_BYTES), start);
  }
  return file;
}

export class PagedFile {
  private readonly seed: number;

  constructor(
    private readonly reader: RangeReader,
    private readonly file: BucketFile,
    identity: string,
  ) {
    this.seed = crc32(identity);
  }

  /** Throws unless every page of a file of this size is intact. */
  async verify(fileBytes: number): Promise<void> {
    await this.read(0, fileBytes - Math.ceil(fileBytes / PAGE_BYTES) * CHECKSUM_BYTES);
  }

  /** Exactly `length` verified bytes of content, or an error. */
  async read(position: number, length: number): Promise<Buffer> {
    if (length === 0) return Buffer.alloc(0);
    const firstPage = Math.floor(position / PAGE_CONTENT_BYTES);
    const pageCount = Math.ceil((position + length) / PAGE_CONTENT_BYTES) - firstPage;
    const skipped = position - firstPage * PAGE_CONTENT_BYTES;
    return readVerified(this.reader, [this.file, firstPage * PAGE_BYTES, pageCount * PAGE_BYTES], (pages) =>
      this.contentOf(pages, firstPage, skipped, length),
    );
  }

  private contentOf(pages: Buffer, firstPage: number, skipped: number, length: number): Buffer {
    const isOnePage = pages.length <= PAGE_BYTES;
    const content = isOnePage ? pages.subarray(CHECKSUM_BYTES) : Buffer.allocUnsafe(pages.length);
    let contentBytes = 0;
    for (let start = 0; start + CHECKSUM_BYTES < pages.length; start += PAGE_BYTES) {
      const page = pages.subarray(start + CHECKSUM_BYTES, start + PAGE_BYTES);
      if (pages.readUInt32LE(start) !== checksum(page, this.seed, firstPage + start / PAGE_BYTES)) {
        throw damaged(this.reader, this.file, `fails its checksum at byte ${firstPage * PAGE_BYTES + start}`);
      }
      if (!isOnePage) content.set(page, contentBytes);
      contentBytes += page.length;
    }
    if (skipped + length > contentBytes) throw damaged(this.reader, this.file, 'is cut short');
    return content.subarray(skipped, skipped + length);
  }
}
