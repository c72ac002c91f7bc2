/** Decompresses a body that has been read whole. The output comes in steps, so that a bomb can be stopped. */

import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createInflate, createInflateRaw } from 'node:zlib';
import { snappyUncompress } from 'hysnappy';
import { ByteReader } from '../base/bytes.js';
import { formatBytes, formatCount } from '../base/text.js';
import { UnpackError } from '../ingest/archives/errors.js';
import { Input } from '../ingest/archives/input.js';
import { Budget } from '../ingest/archives/limits.js';
import { zstd } from '../ingest/archives/zstd.js';
import { HttpError } from './http-error.js';
import { MAX_ZSTD_BLOCKS } from './limits.js';

export type Decompressor = (packed: Buffer, maxBytes: number) => AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const CHUNK_BYTES = 64 * 1024;
/** How many reads zstd's decoder makes for a frame's header and checksum, and for each block. */
const ZSTD_FRAME_READS = 6;
const ZSTD_BLOCK_READS = 2;
const FRAMED_SNAPPY = Buffer.from('\xff\x06\0\0sNaPpY', 'latin1');
/** Three bytes of a snappy block can give 64, and no element gives more for its size. */
const MAX_SNAPPY_GROWTH = 22;

/** What OpenTelemetry's Collector and the shippers can be set to send, by `Content-Encoding`. */
export const SHIPPERS_ENCODINGS: ReadonlyMap<string, Decompressor> = new Map<string, Decompressor>([
  ['zstd', fromZstd],
  ['snappy', fromSnappy],
  ['deflate', fromDeflate],
  ['zlib', fromDeflate],
]);

export function bodyTooLarge(maxBytes: number): HttpError {
  const message = `The body is larger than ${formatBytes(maxBytes)}, as sent or once inflated.`;
  return new HttpError(413, message, 'Send less at a time.');
}

/** A block starts with its inflated size, so a bomb is refused before any of it is inflated. */
export function* fromSnappy(packed: Buffer, maxBytes: number): Generator<Uint8Array> {
  const damaged = (): HttpError =>
    new HttpError(400, 'The body is not one whole snappy block.', 'Compress it as a block, not as framed snappy.');
  if (packed.subarray(0, FRAMED_SNAPPY.length).equals(FRAMED_SNAPPY)) throw damaged();
  const size = new ByteReader(packed.subarray(0, 5)).varint();
  if (size > maxBytes) throw bodyTooLarge(maxBytes);
  if (size > packed.length * MAX_SNAPPY_GROWTH) throw damaged();
  let block: Uint8Array;
  try {
    // Each call has memory of its own, so a damaged block cannot copy from another sender's body.
    block = snappyUncompress(packed, size);
  } catch {
    throw damaged();
  }
  yield block;
}

/** HTTP's "deflate" has zlib's header, but Loki's has none. */
async function* fromDeflate(packed: Buffer): AsyncGenerator<Buffer> {
  const hasHeader = packed.length >= 2 && (packed[0] & 0x0f) === 8 && packed.readUInt16BE(0) % 31 === 0;
  try {
    yield* (hasHeader ? createInflate : createInflateRaw)({ chunkSize: CHUNK_BYTES }).end(packed);
  } catch {
    throw new HttpError(400, 'The body is not whole deflate data.', 'Check its Content-Encoding.');
  }
}

/** The decoder runs on the event loop, so it lets other requests in after each block. */
async function* fromZstd(packed: Buffer): AsyncGenerator<Buffer> {
  const damaged = (): HttpError =>
    new HttpError(400, 'The body is not whole zstd data.', 'Check its Content-Encoding.');
  if (!zstd.matches(packed)) throw damaged();
  try {
    for await (const block of zstd.decompress(new BlockCountingInput(packed), new Budget())) {
      yield block;
      await nextTurn();
    }
  } catch (error) {
    throw error instanceof UnpackError ? damaged() : error;
  }
}

/** Counts blocks as they are read, because an empty one gives no output to count. */
class BlockCountingInput extends Input {
  private reads = 0;

  constructor(packed: Buffer) {
    super(Readable.from([packed]), { mayWait: false });
  }

  override takeExactly(length: number, format: string): Promise<Buffer> {
    if (++this.reads > ZSTD_FRAME_READS + MAX_ZSTD_BLOCKS * ZSTD_BLOCK_READS)
      throw new HttpError(413, `The body has over ${formatCount(MAX_ZSTD_BLOCKS)} zstd blocks.`, 'Use gzip.');
    return super.takeExactly(length, format);
  }
}
