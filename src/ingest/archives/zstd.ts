/**
 * zstd (RFC 8878). The frames are parsed here, because fzstd verifies no checksum, allocates any window that a frame
 * asks for, and decodes all its input at once, although four bytes can expand to 128 KiB.
 */

import type * as Fzstd from 'fzstd';
import type { XXHashAPI } from 'xxhash-wasm';
import { reasonOf } from '../../base/errors.js';
import { requirePackage } from '../../base/package.js';
import { formatBytes } from '../../base/text.js';
import { concatenatedStreams } from './concatenated.js';
import { corrupt, type UnpackError, unsupported } from './errors.js';
import { BoundedInput, drain, type Input } from './input.js';
import { MAX_NATIVE_ZSTD_WINDOW_BYTES, MAX_ZSTD_WINDOW_BYTES } from './limits.js';
import { type BlockDecoder, fzstdDecoder, hasNativeDecoder, nativeDecoder } from './zstd-blocks.js';

const MAGIC = '\x28\xb5\x2f\xfd';
/** The magics of skippable frames, which hold no text. pzstd's output starts with one. */
const SKIPPABLE_MAGICS = [...'PQRSTUVWXYZ[\\]^_'].map((first) => `${first}\x2a\x4d\x18`);
const FLAG = { checksum: 4, singleSegment: 32 };
const MIN_WINDOW_LOG = 10;
const BLOCK_HEADER_BYTES = 3;
const MAX_BLOCK_BYTES = 128 * 1024;
const RUN_BLOCK = 1;

interface Frame {
  readonly windowBytes: number;
  readonly contentBytes: number | undefined;
  readonly hasChecksum: boolean;
}

let hashing: Promise<XXHashAPI> | undefined;

export const zstd = concatenatedStreams({
  name: 'zstd',
  magics: [MAGIC, ...SKIPPABLE_MAGICS],
  async open() {
    hashing ??= requirePackage<() => Promise<XXHashAPI>>('xxhash-wasm')();
    const hashes = await hashing;
    const library = requirePackage<typeof Fzstd>('fzstd');
    return (input) => decodeFrame(input, library, hashes);
  },
});

async function* decodeFrame(input: Input, library: typeof Fzstd, hashes: XXHashAPI): AsyncGenerator<Buffer, boolean> {
  if ((await input.takeExactly(MAGIC.length, 'zstd')).toString('latin1') !== MAGIC) {
    await drain(new BoundedInput(input, await readNumber(input, 4), 'zstd'));
    return true;
  }
  const frame = await readFrameHeader(input);
  const isNative = hasNativeDecoder && frame.windowBytes > MAX_ZSTD_WINDOW_BYTES;
  const decoder = isNative ? nativeDecoder() : fzstdDecoder(library);
  try {
    const maxWindowBytes = isNative ? MAX_NATIVE_ZSTD_WINDOW_BYTES : MAX_ZSTD_WINDOW_BYTES;
    return yield* decodeBlocks(input, frame, decoder, maxWindowBytes, hashes);
  } finally {
    decoder.close();
  }
}

async function* decodeBlocks(
  input: Input,
  { windowBytes, contentBytes, hasChecksum }: Frame,
  decoder: BlockDecoder,
  maxWindowBytes: number,
  hashes: XXHashAPI,
): AsyncGenerator<Buffer, boolean> {
  // An oversized window is harmless while the output is short, because nothing refers back past the frame's start.
  const maxBytes = windowBytes > maxWindowBytes ? maxWindowBytes : Number.POSITIVE_INFINITY;
  if (contentBytes !== undefined && contentBytes > maxBytes) throw windowTooLarge(maxWindowBytes);

  await decoder.push(plainHeader(Math.min(windowBytes, maxWindowBytes)), false);
  const hash = hashes.create64();
  let length = 0;
  for (let isLast = false; !isLast; ) {
    const packed = await readBlock(input);
    isLast = (packed[0] & 1) === 1;
    // Zeros read as empty blocks, and fzstd would copy its window for each.
    if (packed.length === BLOCK_HEADER_BYTES && packed[0] === 0) continue;
    const blocks = await decoder.push(packed, isLast).catch((error) => {
      throw corrupt('zstd', reasonOf(error));
    });
    for (const block of blocks) {
      length += block.length;
      if (length > maxBytes) throw windowTooLarge(maxWindowBytes);
      if (hasChecksum) hash.update(block);
      yield block;
    }
  }
  const isValid = !hasChecksum || (await readNumber(input, 4)) === Number(BigInt.asUintN(32, hash.digest()));
  return isValid && length === (contentBytes ?? length);
}

async function readFrameHeader(input: Input): Promise<Frame> {
  const flags = await readNumber(input, 1);
  const isSingleSegment = (flags & FLAG.singleSegment) !== 0;
  const window = await readNumber(input, isSingleSegment ? 0 : 1);
  if ((await readNumber(input, [0, 1, 2, 4][flags & 3])) !== 0) throw unsupported('a zstd dictionary', 'zstd -d -D');
  const sizeBytes = [isSingleSegment ? 1 : 0, 2, 4, 8][flags >> 6];
  const size = (await readNumber(input, sizeBytes)) + (sizeBytes === 2 ? 256 : 0);
  return {
    windowBytes: isSingleSegment ? size : 2 ** (MIN_WINDOW_LOG + (window >> 3)) * (1 + (window & 7) / 8),
    contentBytes: sizeBytes > 0 ? size : undefined,
    hasChecksum: (flags & FLAG.checksum) !== 0,
  };
}

/** Builds a frame header that states only the window size. */
function plainHeader(windowBytes: number): Buffer {
  const exponent = Math.max(Math.ceil(Math.log2(windowBytes)) - MIN_WINDOW_LOG, 0);
  return Buffer.from(`${MAGIC}\0${String.fromCharCode(exponent << 3)}`, 'latin1');
}

/** Reads a block with its header, which has one bit for "last", two for the type, and the rest for the size. */
async function readBlock(input: Input): Promise<Buffer> {
  const header = await input.takeExactly(BLOCK_HEADER_BYTES, 'zstd');
  const bits = header.readUIntLE(0, BLOCK_HEADER_BYTES);
  const size = bits >> 3;
  if (size > MAX_BLOCK_BYTES) throw corrupt('zstd', 'a block has an impossible size');
  return Buffer.concat([header, await input.takeExactly(((bits >> 1) & 3) === RUN_BLOCK ? 1 : size, 'zstd')]);
}

async function readNumber(input: Input, length: number): Promise<number> {
  return (await input.takeExactly(length, 'zstd')).reduceRight((number, byte) => number * 256 + byte, 0);
}

function windowTooLarge(maxBytes: number): UnpackError {
  return unsupported(`a zstd window of more than ${formatBytes(maxBytes)}`, 'zstd -d --long=31');
}
