/**
 * gzip (RFC 1952), a member at a time. Node's own gunzip drops text before trailing bytes or a bad checksum, and
 * drops the members after zero padding.
 */

import { crc32 } from 'node:zlib';
import { concatenatedStreams } from './concatenated.js';
import { inflate } from './inflate.js';
import type { Input } from './input.js';

const HEADER_BYTES = 10;
const TRAILER_BYTES = 8;
const FLAG = { headerChecksum: 2, extra: 4, name: 8, comment: 16 };

export const gzip = concatenatedStreams({ name: 'gzip', magics: ['\x1f\x8b\x08'], open: async () => decodeMember });

async function* decodeMember(input: Input): AsyncGenerator<Buffer, boolean> {
  await skipHeader(input);
  let checksum = 0;
  let length = 0;
  for await (const chunk of inflate(input, 'gzip')) {
    checksum = crc32(chunk, checksum);
    length += chunk.length;
    yield chunk;
  }
  const trailer = await input.takeExactly(TRAILER_BYTES, 'gzip');
  return trailer.readUInt32LE(0) === checksum && trailer.readUInt32LE(4) === length % 2 ** 32;
}

/** A header that is cut short is not reported here, because inflating then fails with that error. */
async function skipHeader(input: Input): Promise<void> {
  const flags = (await input.take(HEADER_BYTES))[3] ?? 0;
  if (flags & FLAG.extra) {
    const [low = 0, high = 0] = await input.take(2);
    await input.skip(low + high * 256);
  }
  if (flags & FLAG.name) await skipString(input);
  if (flags & FLAG.comment) await skipString(input);
  if (flags & FLAG.headerChecksum) await input.skip(2);
}

async function skipString(input: Input): Promise<void> {
  for await (const chunk of input) {
    const end = chunk.indexOf(0);
    if (end >= 0) return input.unread(chunk.subarray(end + 1));
  }
}
