/** One member of a zip: parses the local header before its data, and decodes the data. */

import { isUtf8 } from 'node:buffer';
import { crc32 } from 'node:zlib';
import type * as Yauzl from 'yauzl';
import { requirePackage } from '../../base/package.js';
import { bzip2 } from './bzip2.js';
import { badChecksum, corrupt, TruncatedError, unsupported } from './errors.js';
import { type Compression, type Member, type SkippedMember, skippedKind, startsWith } from './format.js';
import { inflate } from './inflate.js';
import { drain, Input } from './input.js';
import type { Budget } from './limits.js';
import { xz } from './xz.js';
import { zstd } from './zstd.js';

export interface ZipEntry {
  readonly path: string;
  readonly modifiedMilliseconds: number;
  readonly flags: number;
  readonly method: number;
  readonly packedBytes: number;
  readonly isLink: boolean;
  /** Mutable, because a streamed zip gives the checksum after the data. */
  checksum: number;
}

/** A zip starts with one of the `splitMarks` if it was written for splitting, but fitted in one part. */
export const MAGIC = { localHeader: 'PK\x03\x04', directory: 'PK\x01\x02', splitMarks: ['PK\x07\x08', 'PK00'] };
export const LOCAL_HEADER_BYTES = 30;
export const FLAG = { encrypted: 1, sizesFollow: 8, utf8: 0x800 };

const ZIP64_FIELD = 1;
const UNIX_MODE = { kind: 0o170000, link: 0o120000 };
const STORED = 0;
const METHODS = new Map<number, Compression['decompress']>([
  [8, (input) => inflate(input, 'zip')],
  [12, bzip2.decompress],
  [93, zstd.decompress],
  [95, xz.decompress],
]);
const OTHER_METHODS = new Map([
  [9, 'Deflate64'],
  [14, 'LZMA'],
  [98, 'PPMd'],
]);

let library: typeof Yauzl | undefined;

export function yauzl(): typeof Yauzl {
  library ??= requirePackage<typeof Yauzl>('yauzl');
  return library;
}

export function entryOf(entry: Yauzl.Entry): ZipEntry {
  const flags = entry.generalPurposeBitFlag;
  // Many tools write UTF-8 names without saying so.
  const nameFlags = isUtf8(entry.fileNameRaw) ? flags | FLAG.utf8 : flags;
  return {
    path: yauzl().getFileNameLowLevel(nameFlags, entry.fileNameRaw, entry.extraFields, false),
    modifiedMilliseconds: entry.lastModFileDate === 0 ? 0 : entry.getLastModDate().getTime(),
    flags,
    method: entry.compressionMethod,
    packedBytes: entry.compressedSize,
    isLink: ((entry.externalFileAttributes >>> 16) & UNIX_MODE.kind) === UNIX_MODE.link,
    checksum: entry.crc32,
  };
}

/**
 * Little-endian, after the magic:
 *
 *   6 u16 flags    8 u16 method    10 u16 time    12 u16 date    14 u32 CRC-32
 *   18 u32 packed size    22 u32 size    26 u16 name length    28 u16 extra length    30 name, extra fields
 */
export async function readLocalHeader(input: Input): Promise<ZipEntry> {
  const header = await input.takeExactly(LOCAL_HEADER_BYTES, 'zip');
  if (!startsWith(header, MAGIC.localHeader)) throw corrupt('zip', "a member's header is not valid");
  const fileNameRaw = await input.takeExactly(header.readUInt16LE(26), 'zip');
  const extraFields = extraFieldsOf(await input.takeExactly(header.readUInt16LE(28), 'zip'));
  const wideSizes = extraFields.find(({ id, data }) => id === ZIP64_FIELD && data.length >= 16)?.data;
  return entryOf(
    Object.assign(new (yauzl().Entry)(), {
      generalPurposeBitFlag: header.readUInt16LE(6),
      compressionMethod: header.readUInt16LE(8),
      lastModFileTime: header.readUInt16LE(10),
      lastModFileDate: header.readUInt16LE(12),
      crc32: header.readUInt32LE(14),
      compressedSize: wideSizes ? Number(wideSizes.readBigUInt64LE(8)) : header.readUInt32LE(18),
      fileNameRaw,
      extraFields,
    }),
  );
}

function extraFieldsOf(bytes: Buffer): Yauzl.ExtraField[] {
  try {
    return yauzl().parseExtraFields(bytes);
  } catch {
    // Tools that align members put plain padding here.
    return [];
  }
}

export function memberOf(entry: ZipEntry, body: AsyncIterable<Buffer>, budget: Budget): Member | SkippedMember {
  const { path, modifiedMilliseconds, method } = entry;
  const unreadable = (message: string): SkippedMember => ({ path, notice: { level: 'problem', message } });
  if (path.endsWith('/')) return { path };
  if (entry.isLink) return skippedKind(path, 'a symbolic link');
  if (entry.flags & FLAG.encrypted) {
    return unreadable('Not read: it is encrypted; unzip it with its password and ingest the result.');
  }
  if (method !== STORED && !METHODS.has(method)) {
    return unreadable(unsupported(`the zip method ${OTHER_METHODS.get(method) ?? method}`, '7z x').message);
  }
  return { path, modifiedMilliseconds, chunks: budget.metered(decode(entry, body, budget)) };
}

async function* decode(entry: ZipEntry, body: AsyncIterable<Buffer>, budget: Budget): AsyncGenerator<Buffer> {
  let failure: Error | undefined;
  const onError = (error: Error): void => {
    failure = error;
  };
  const packed = new Input(body, { mayWait: false, onError });
  // An empty file may have no data at all, whatever its method.
  const decompress = (await packed.peek(1)).length > 0 ? METHODS.get(entry.method) : undefined;
  let checksum = 0;
  try {
    for await (const chunk of decompress?.(packed, budget) ?? packed) {
      // Given a buffer with no memory behind it, crc32 starts again from zero.
      if (chunk.length > 0) checksum = crc32(chunk, checksum);
      yield chunk;
    }
    await drain(packed);
  } catch (error) {
    if (!(error instanceof TruncatedError)) throw error;
    failure ??= corrupt('zip', "a member's data ends too soon");
  } finally {
    await packed.close();
  }
  if (failure) throw failure;
  if (checksum !== entry.checksum) throw badChecksum('zip');
}
