/**
 * zstd (RFC 8878). The frames are read here, because fzstd checks no checksum, allocates any window that it is asked
 * for, and decodes all that it is given at once, which from four bytes can be 128 KiB.
 */

import type * as Fzstd from 'fzstd';
import type { XXHashAPI } from 'xxhash-wasm';
import { reasonOf } from '../../base/errors.js';
import { requirePackage } from '../../base/package.js';
import { formatBytes } from '../../base/text.js';
import { corrupt, type Damage, unsupported } from './damage.js';
import { drain, type Input, Stretch } from './input.js';
import { MAX_NATIVE_ZSTD_WINDOW_BYTES, MAX_ZSTD_WINDOW_BYTES } from './limits.js';
import { joinedStreams } from './streams.js';
import { type BlockDecoder, fzstdDecoder, hasNativeDecoder, nativeDecoder } from './zstd-blocks.js';

const MAGIC = '\x28\xb5\x2f\xfd';
/** Frames that hold no text. pzstd starts with one. */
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

export const zstd = joinedStreams({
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
  if ((await input.demand(MAGIC.length, 'zstd')).toString('latin1') !== MAGIC) {
    await drain(new Stretch(input, await readNumber(input, 4), 'zstd'));
    return true;
  }
  const frame = await readFrameHeader(input);
  const isNative = hasNativeDecoder && frame.windowBytes > MAX_ZSTD_WINDOW_BYTES;
  const decoder = isNative ? nativeDecoder() : fzstdDecoder(library);
  try {
    const mostWindow = isNative ? MAX_NATIVE_ZSTD_WINDOW_BYTES : MAX_ZSTD_WINDOW_BYTES;
    return yield* decodeBlocks(input, frame, decoder, mostWindow, hashes);
  } finally {
    decoder.close();
  }
}

async function* decodeBlocks(
  input: Input,
  { windowBytes, contentBytes, hasChecksum }: Frame,
  decoder: BlockDecoder,
  mostWindow: number,
  hashes: XXHashAPI,
): AsyncGenerator<Buffer, boolean> {
  // However large the window, nothing refers back past the start of the frame.
  const mostBytes = windowBytes > mostWindow ? mostWindow : Number.POSITIVE_INFINITY;
  if (contentBytes !== undefined && contentBytes > mostBytes) throw windowTooLarge(mostWindow);

  await decoder.push(plainHeader(Math.min(windowBytes, mostWindow)), false);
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
      if (length > mostBytes) throw windowTooLarge(mostWindow);
      if (hasChecksum) hash.update(block);
      yield block;
    }
  }
  const isRight = !hasChecksum || (await readNumber(input, 4)) === Number(BigInt.asUintN(32, hash.digest()));
  return isRight && length === (contentBytes ?? length);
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

/** The header of a frame that states its window and nothing else. */
function plainHeader(windowBytes: number): Buffer {
  const exponent = Math.max(Math.ceil(Math.log2(windowBytes)) - MIN_WINDOW_LOG, 0);
  return Buffer.from(`${MAGIC}\0${String.fromCharCode(exponent << 3)}`, 'latin1');
}

/** With its header: one bit for "last", two for the type, and the rest for the size. */
async function readBlock(input: Input): Promise<Buffer> {
  const header = await input.demand(BLOCK_HEADER_BYTES, 'zstd');
  const bits = header.readUIntLE(0, BLOCK_HEADER_BYTES);
  const size = bits >> 3;
  if (size > MAX_BLOCK_BYTES) throw corrupt('zstd', 'a block has an impossible size');
  return Buffer.concat([header, await input.demand(((bits >> 1) & 3) === RUN_BLOCK ? 1 : size, 'zstd')]);
}

async function readNumber(input: Input, length: number): Promise<number> {
  return (await input.demand(length, 'zstd')).reduceRight((number, byte) => number * 256 + byte, 0);
}

function windowTooLarge(mostBytes: number): Damage {
  return unsupported(`a zstd window of more than ${formatBytes(mostBytes)}`, 'zstd -d --long=31');
}
