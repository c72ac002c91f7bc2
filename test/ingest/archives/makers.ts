/** Writes archives byte by byte, so that a test can make ones that no tool would. */

import { readFileSync } from 'node:fs';
import { crc32, deflateRawSync, gzipSync } from 'node:zlib';

export const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

export const logText = (lines) =>
  Array.from({ length: lines }, (_, i) => `2026-03-14T09:26:53Z level=info user=ann request=${i} done\n`).join('');

/** What each `text.*` fixture holds: enough for two blocks in each format. */
export const TEXT = logText(2500);

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

export const COMPRESSED = {
  gzip: gzipSync(TEXT),
  zstd: fixture('text.zst'),
  bzip2: fixture('text.bz2'),
  xz: fixture('text.xz'),
};

export function withByteFlipped(bytes, at) {
  const copy = Buffer.from(bytes);
  copy[at < 0 ? copy.length + at : at] ^= 0xff;
  return copy;
}

export const MODIFIED = Date.UTC(2026, 2, 14, 9, 26, 52);
export const TAR_END = Buffer.alloc(1024);

export function tarEntry(path, body = '', { type = '0', magic = 'ustar\x0000', edit = (_header) => {} } = {}) {
  const size = Buffer.byteLength(body);
  const header = Buffer.alloc(512);
  header.write(path, 0);
  header.write(size.toString(8).padStart(11, '0'), 124);
  header.write((MODIFIED / 1000).toString(8), 136);
  header.write(`        ${type}`, 148);
  header.write(magic, 257);
  edit(header);
  const sum = header.reduce((total, byte) => total + byte, 0);
  header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
  return join(header, body, Buffer.alloc(-size & 511));
}

export function paxEntry(records) {
  const lines = Object.entries(records).map(([key, value]) => {
    const rest = ` ${key}=${value}\n`;
    return `${String(Buffer.byteLength(rest) + 3).padStart(3, '0')}${rest}`;
  });
  return tarEntry('PaxHeader', lines.join(''), { type: 'x' });
}

export const tarOf = (files) => join(...Object.entries(files).map(([path, body]) => tarEntry(path, body)), TAR_END);

/** Little-endian numbers, each given with its width in bytes. */
export function numbers(...fields) {
  return join(
    ...fields.map(([width, value]) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt(value));
      return bytes.subarray(0, width);
    }),
  );
}

const u16 = (...values) => numbers(...values.map((value) => [2, value]));
const u32 = (...values) => numbers(...values.map((value) => [4, value]));
const DOS_DATE = ((2026 - 1980) << 9) | (3 << 5) | 14;

/** `descriptor` is the width of sizes that follow the data. `sameAs` points the entry at an earlier member's data. */
export function zipWith(members, { count = members.length } = {}) {
  const locals = [];
  const directory = [];
  const offsets = [];
  let offset = 0;
  for (const { path, body = '', method = 8, flags = 0, mode = 0, descriptor, sameAs, ...given } of members) {
    const name = Buffer.from(path);
    const { packed = method === 8 ? deflateRawSync(body) : Buffer.from(body), checksum = crc32(body) } = given;
    const size = Buffer.byteLength(body);
    const start = u16(20, flags | (descriptor ? 8 : 0), method, 0, DOS_DATE);
    const sizes = u32(checksum, packed.length, size);
    const after = descriptor
      ? join('PK\x07\x08', numbers([4, checksum], [descriptor, packed.length], [descriptor, size]))
      : '';
    const local = join(
      'PK\x03\x04',
      start,
      descriptor ? u32(0, 0, 0) : sizes,
      u16(name.length, 0),
      name,
      packed,
      after,
    );
    offsets.push(offsets[sameAs] ?? offset);
    directory.push(
      join('PK\x01\x02', u16(0x314), start, sizes, u16(name.length, 0, 0, 0, 0, 0, mode), u32(offsets.at(-1)), name),
    );
    if (sameAs !== undefined) continue;
    locals.push(local);
    offset += local.length;
  }
  const listing = Buffer.concat(directory);
  return join(
    Buffer.concat(locals),
    listing,
    'PK\x05\x06',
    u16(0, 0, count, count),
    u32(listing.length, offset),
    u16(0),
  );
}

export const zipOf = (files, options = {}) =>
  zipWith(Object.entries(files).map(([path, body]) => ({ path, body, ...options })));

/** A zstd frame of blocks that each repeat one byte 131,072 times. */
export function zstdRuns(bytes, { window = 0x38 } = {}) {
  const blocks = bytes.map((byte, i) => numbers([3, (131_072 << 3) | 2 | Number(i === bytes.length - 1)], [1, byte]));
  return join([0x28, 0xb5, 0x2f, 0xfd, 0, window], Buffer.concat(blocks));
}
