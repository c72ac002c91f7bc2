/**
 * Lets XZ Embedded read a stream whose check is SHA-256, which it refuses. Each block is given to it as a stream of
 * its own with no check, and the hash is compared here.
 *
 *   stream  header (12 bytes), blocks, index, footer (12 bytes)
 *   block   header, LZMA2 chunks, a zero byte, padding to four bytes, check
 *   index   a zero byte, the count of blocks, two sizes for each, padding to four bytes, CRC-32
 */

import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { ByteWriter } from '../../base/bytes.js';
import { corrupt } from './errors.js';
import type { Input } from './input.js';

export const XZ_MAGIC = '\xfd7zXZ\0';
export const STREAM_HEADER_BYTES = 12;

const SHA256_FLAGS = '\0\x0a';
const SHA256_BYTES = 32;
const NO_CHECK = Buffer.alloc(2);
const CRC_AND_FOOTER_BYTES = 16;
/** Thresholds for an LZMA2 chunk's first byte: the chunk is compressed, and it also has a properties byte. */
const CHUNK = { compressed: 0x80, withProperties: 0xc0 };

export function hasSha256(header: Buffer): boolean {
  return header.toString('latin1').startsWith(XZ_MAGIC + SHA256_FLAGS);
}

/** Decodes one stream, and returns whether its hashes are right. */
export async function* decodeWithSha256(
  input: Input,
  decode: (bytes: Buffer) => Iterable<Buffer>,
): AsyncGenerator<Buffer, boolean> {
  await input.takeExactly(STREAM_HEADER_BYTES, 'xz');
  let isValid = true;
  let blocks = 0;
  for (let [first] = await input.takeExactly(1, 'xz'); first !== 0; [first] = await input.takeExactly(1, 'xz')) {
    const hash = createHash('sha256');
    let packedBytes = 0;
    let textBytes = 0;
    yield* decode(Buffer.concat([Buffer.from(XZ_MAGIC, 'latin1'), NO_CHECK, uint32(crc32(NO_CHECK))]));
    for await (const part of blockParts(input, first)) {
      packedBytes += part.length;
      for (const chunk of decode(part)) {
        hash.update(chunk);
        textBytes += chunk.length;
        yield chunk;
      }
    }
    yield* decode(Buffer.concat([await input.takeExactly(-packedBytes & 3, 'xz'), streamEnd(packedBytes, textBytes)]));
    if (!hash.digest().equals(await input.takeExactly(SHA256_BYTES, 'xz'))) isValid = false;
    blocks++;
  }
  let indexBytes = 1;
  for (let numbers = 1 + 2 * blocks; numbers > 0; indexBytes++)
    if ((await input.takeExactly(1, 'xz'))[0] < 0x80) numbers--;
  const end = await input.takeExactly((-indexBytes & 3) + CRC_AND_FOOTER_BYTES, 'xz');
  if (!end.toString('latin1').endsWith(`${SHA256_FLAGS}YZ`)) throw corrupt('xz', 'its index is not valid');
  return isValid;
}

/** A chunk states its size, so the end of a block is found without decoding it. */
async function* blockParts(input: Input, first: number): AsyncGenerator<Buffer> {
  yield Buffer.concat([Buffer.of(first), await input.takeExactly(first * 4 + 3, 'xz')]);
  for (let [kind] = await input.takeExactly(1, 'xz'); kind !== 0; [kind] = await input.takeExactly(1, 'xz')) {
    const sizes = await input.takeExactly(kind >= CHUNK.compressed ? 4 : 2, 'xz');
    const length = sizes.readUInt16BE(sizes.length - 2) + 1 + Number(kind >= CHUNK.withProperties);
    yield Buffer.concat([Buffer.of(kind), sizes, await input.take(length)]);
  }
  yield Buffer.of(0);
}

/** Builds the index and footer of a stream that has one block. */
function streamEnd(packedBytes: number, textBytes: number): Buffer {
  const records = new ByteWriter();
  for (const number of [0, 1, packedBytes, textBytes]) records.varint(number);
  const index = Buffer.concat([records.view(), Buffer.alloc(-records.length & 3)]);
  const footer = Buffer.concat([uint32(index.length / 4), NO_CHECK]);
  return Buffer.concat([index, uint32(crc32(index)), uint32(crc32(footer)), footer, Buffer.from('YZ')]);
}

function uint32(number: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(number);
  return bytes;
}
