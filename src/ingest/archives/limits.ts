/** The limits on one packed file. They are far above what logs need, and stop a file made to unpack without end. */

import { formatBytes, formatCount } from '../../base/text.js';
import { Refusal } from './damage.js';

const MEBIBYTE = 1024 * 1024;

/** Archives and compressions, one inside another: a .tar.gz is two. */
export const MAX_DEPTH = 12;
export const MAX_MEMBERS = 1_000_000;
/** One line repeated without end reaches 1,000 under gzip, 7,000 under xz and 11,000 under zstd. */
const MAX_EXPANSION = 20_000;
/** Any file may unpack to this much, however small it is. */
export const FREE_BYTES = 256 * MEBIBYTE;
/** What opening a member or a compressed stream counts as, so that millions of empty ones are a bomb too. */
const OPENING_BYTES = 64 * 1024;
/** Of one byte value. NULs get more, since a log cut by copytruncate starts with as many as it once had bytes. */
export const MAX_RUN_BYTES = 128 * MEBIBYTE;
const MAX_NUL_RUN_BYTES = 2048 * MEBIBYTE;
/** How far back zstd data may refer. fzstd decodes longer references wrongly. */
export const MAX_ZSTD_WINDOW_BYTES = 32 * MEBIBYTE;
/** The same for Node's own decoder. It is what "zstd --long" writes, and the most that "zstd -d" takes unasked. */
export const MAX_NATIVE_ZSTD_WINDOW_BYTES = 128 * MEBIBYTE;
/** Zips that cannot be sought in are held in memory up to this much in all. Larger ones are read front to back. */
export const MAX_HELD_ZIP_BYTES = 64 * MEBIBYTE;

export function bomb(cause: string): Refusal {
  return new Refusal(
    `Reading stopped at what looks like an archive bomb: ${cause}; if you trust it, unpack it and ingest the result.`,
  );
}

/** What one file has cost so far, over all its layers. */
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
      const most = runByte === 0 ? MAX_NUL_RUN_BYTES : MAX_RUN_BYTES;
      if (runBytes > most) throw bomb(`it repeats one byte for more than ${formatBytes(most)}`);
      yield chunk;
    }
  }

  private spend(bytes: number): void {
    this.unpackedBytes += bytes;
    if (this.unpackedBytes <= FREE_BYTES + this.packedBytes * MAX_EXPANSION) return;
    throw bomb(`it unpacks to more than ${formatCount(MAX_EXPANSION)} times its size`);
  }
}

export function tooManyMembers(): Refusal {
  return bomb(`it has more than ${formatCount(MAX_MEMBERS)} members`);
}
