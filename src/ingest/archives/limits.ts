/** The limits on one packed file. They are far above what logs need, and exist to stop archive bombs. */

import { formatBytes, formatCount } from '../../base/text.js';
import { LimitError } from './errors.js';

const MEBIBYTE = 1024 * 1024;

/** How deeply archives and compression may be nested. A .tar.gz is two layers. */
export const MAX_DEPTH = 12;
export const MAX_MEMBERS = 1_000_000;
/** The ratio of unpacked to packed size. One line, repeated, reaches 1,000 in gzip, 7,000 in xz and 11,000 in zstd. */
const MAX_EXPANSION = 20_000;
/** Any file may unpack to this much, however small it is. */
export const FREE_BYTES = 256 * MEBIBYTE;
/** Each member or compressed stream counts as this many bytes, so that millions of empty ones are a bomb too. */
const OPENING_BYTES = 64 * 1024;
/** The longest run of one byte. NULs get more: after copytruncate, a log starts with a hole as long as its old text. */
export const MAX_RUN_BYTES = 128 * MEBIBYTE;
const MAX_NUL_RUN_BYTES = 2048 * MEBIBYTE;
/** How far back zstd data may refer. fzstd decodes longer references wrongly. */
export const MAX_ZSTD_WINDOW_BYTES = 32 * MEBIBYTE;
/** The window for Node's own decoder. "zstd --long" writes this size, and "zstd -d" accepts no more by default. */
export const MAX_NATIVE_ZSTD_WINDOW_BYTES = 128 * MEBIBYTE;
/** Zips that are not seekable are held in memory up to this total. Larger ones are read front to back. */
export const MAX_HELD_ZIP_BYTES = 64 * MEBIBYTE;

export function bomb(cause: string): LimitError {
  return new LimitError(
    `Reading stopped at what looks like an archive bomb: ${cause}; if you trust it, unpack it and ingest the result.`,
  );
}

/** Counts what one file has unpacked to, over all its layers, and throws once it exceeds a limit. */
export class Budget {
  /** The size of the file, or as much as has come down a pipe. */
  packedBytes = 0;
  heldZipBytes = 0;
  private unpackedBytes = 0;
  private members = 0;
  /** bzip2 packs a million NULs into a byte, so one hole's worth is not counted as expansion. */
  private freeNulBytes = MAX_NUL_RUN_BYTES;

  countMember(openingBytes = OPENING_BYTES): void {
    if (++this.members > MAX_MEMBERS) throw tooManyMembers();
    this.spend(openingBytes);
  }

  countOpening(): void {
    this.spend(OPENING_BYTES);
  }

  /** Counts what comes out of a decompressor. */
  async *metered(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let runByte = 0;
    let runBytes = 0;
    for await (const chunk of chunks) {
      if (chunk.length === 0) continue;
      const isRun = chunk.compare(chunk, 1, chunk.length, 0, chunk.length - 1) === 0;
      if (isRun && chunk[0] === 0 && this.freeNulBytes > 0) this.freeNulBytes -= chunk.length;
      else this.spend(chunk.length);
      runBytes = isRun && chunk[0] === runByte ? runBytes + chunk.length : 0;
      runByte = chunk[0];
      const maxBytes = runByte === 0 ? MAX_NUL_RUN_BYTES : MAX_RUN_BYTES;
      if (runBytes > maxBytes) throw bomb(`it repeats one byte for more than ${formatBytes(maxBytes)}`);
      yield chunk;
    }
  }

  private spend(bytes: number): void {
    this.unpackedBytes += bytes;
    if (this.unpackedBytes <= FREE_BYTES + this.packedBytes * MAX_EXPANSION) return;
    throw bomb(`it unpacks to more than ${formatCount(MAX_EXPANSION)} times its size`);
  }
}

export function tooManyMembers(): LimitError {
  return bomb(`it has more than ${formatCount(MAX_MEMBERS)} members`);
}
