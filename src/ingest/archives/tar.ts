/**
 * tar. tar-stream decodes each entry's headers, in all their dialects. The bodies bypass it, because it drops its
 * buffered part of an entry when the archive is truncated, and stops at a sparse file.
 */

import type * as TarStream from 'tar-stream';
import { requirePackage } from '../../base/package.js';
import { corrupt, trailingBytes } from './errors.js';
import { type Archive, type Member, type SkippedMember, skippedKind } from './format.js';
import { BoundedInput, drain, Input } from './input.js';

const BLOCK_BYTES = 512;
const CHECKSUM = { start: 148, end: 156 };
const SIZE = { start: 124, end: 136 };
const TYPE_OFFSET = 156;
/** The offsets of the flag "another extension block follows", in a GNU sparse header and in an extension block. */
const SPARSE_MORE_OFFSET = { header: 482, extension: 504 };
/** The limit on the blocks of long names and pax records before one entry. */
const MAX_HEADER_BLOCKS = 16_384;
/** With a `highWaterMark` of 1, each block that does not complete a header causes a `drain` event. */
const EXTRACT_OPTIONS = { allowUnknownFormat: true, highWaterMark: 1 };

const KINDS = new Map([
  ['1', 'a hard link'],
  ['2', 'a symbolic link'],
  ['3', 'a device'],
  ['4', 'a device'],
  ['6', 'a FIFO'],
]);
/** The entry types that are skipped silently: folders, GNU's folder listings, volume labels and global pax headers. */
const STRUCTURE_TYPES = '5DVg';

interface Entry {
  readonly path: string;
  readonly modifiedMilliseconds: number;
  readonly size: number;
  readonly type: string;
  readonly hasSparseMap: boolean;
}

export const tar: Archive = {
  matches: isHeader,
  // This is lower than the default, because xz packs each of a valid tar's similar headers into two bytes.
  openingBytes: 4 * 1024,

  async *members(input) {
    for (let isAfterMarker = false; ; ) {
      const block = await input.peek(BLOCK_BYTES);
      // The end marker is optional, as it is for tar itself.
      if (block.length === 0) return;
      if (block.every((byte) => byte === 0)) {
        // Another archive may follow. Reading to the end also verifies the checksum of any outer compression.
        if (!(await input.skipZeros())) return;
        isAfterMarker = true;
        continue;
      }
      if (isAfterMarker && !isHeader(block)) throw trailingBytes('tar', await input.isNearEnd());
      isAfterMarker = false;

      const entry = isGlobalHeader(block) ? await readGlobalHeader(input) : await readEntry(input);
      const body = new BoundedInput(input, entry.size, 'tar');
      yield memberOf(entry, entry.hasSparseMap ? skipSparseMap(body) : body);
      await drain(body);
      await input.takeExactly(-entry.size & (BLOCK_BYTES - 1), 'tar');
    }
  },
};

/** Pre-POSIX headers have no magic, so a header is recognised by its checksum and by a NUL, which text lacks. */
function isHeader(head: Buffer): boolean {
  const block = head.subarray(0, BLOCK_BYTES);
  const stated = /^ *([0-7]+)[\0 ]*$/.exec(block.toString('latin1', CHECKSUM.start, CHECKSUM.end));
  if (!stated || block.length < BLOCK_BYTES || !block.includes(0)) return false;
  const sum = block.reduce((total, byte, i) => total + (i >= CHECKSUM.start && i < CHECKSUM.end ? 0x20 : byte), 0);
  return sum === Number.parseInt(stated[1], 8);
}

function isGlobalHeader(block: Buffer): boolean {
  return block[TYPE_OFFSET] === 0x67 && isHeader(block);
}

/** Skips a global pax header. tar-stream would wait for an entry after it, and `git archive` may write none. */
async function readGlobalHeader(input: Input): Promise<Entry> {
  const block = await input.takeExactly(BLOCK_BYTES, 'tar');
  const size = Math.max(Number.parseInt(block.toString('latin1', SIZE.start, SIZE.end), 8) || 0, 0);
  return { path: '', modifiedMilliseconds: 0, size, type: 'g', hasSparseMap: false };
}

let library: typeof TarStream | undefined;

async function readEntry(input: Input): Promise<Entry> {
  library ??= requirePackage<typeof TarStream>('tar-stream');
  const extract = library.extract(EXTRACT_OPTIONS);
  let onOutcome: (outcome?: TarStream.Header | Error) => void;
  extract.on('entry', (header) => onOutcome(header));
  extract.on('error', (error) => onOutcome(error));
  extract.on('drain', () => onOutcome());
  try {
    for (let count = 0; count < MAX_HEADER_BLOCKS; count++) {
      const block = await input.takeExactly(BLOCK_BYTES, 'tar');
      const outcome = await new Promise<Parameters<typeof onOutcome>[0]>((resolve) => {
        onOutcome = resolve;
        extract.write(block);
      });
      if (outcome instanceof Error) break;
      if (outcome) return await entryOf(outcome, block, input);
    }
    throw corrupt('tar', 'a header is not valid');
  } finally {
    extract.destroy();
  }
}

async function entryOf(header: TarStream.Header, block: Buffer, input: Input): Promise<Entry> {
  const pax = (header.pax ?? {}) as Record<string, string | undefined>;
  // Before POSIX, only the trailing slash marked a folder.
  const isOldFolder = header.type === 'file' && header.size === 0 && header.name.endsWith('/');
  const type = isOldFolder ? '5' : String.fromCharCode(block[TYPE_OFFSET]);
  let hasMore = type === 'S' && block[SPARSE_MORE_OFFSET.header] > 0;
  while (hasMore) hasMore = (await input.take(BLOCK_BYTES))[SPARSE_MORE_OFFSET.extension] > 0;
  return {
    path: pax['GNU.sparse.name'] ?? header.name,
    modifiedMilliseconds: Number(pax.mtime) * 1000 || header.mtime.getTime(),
    size: type === '5' ? 0 : header.size,
    type,
    hasSparseMap: pax['GNU.sparse.major'] === '1',
  };
}

/** POSIX says to treat an unknown type as a file. A sparse file is read without its holes, since ingest skips NULs. */
function memberOf({ path, modifiedMilliseconds, type }: Entry, chunks: AsyncIterable<Buffer>): Member | SkippedMember {
  const kind = KINDS.get(type);
  if (kind) return skippedKind(path, kind);
  return STRUCTURE_TYPES.includes(type) ? { path } : { path, modifiedMilliseconds, chunks };
}

/** Skips a sparse file's map, which fills whole blocks: a line with the number of segments, then two lines for each. */
async function* skipSparseMap(body: BoundedInput): AsyncGenerator<Buffer> {
  const input = new Input(body, {
    mayWait: false,
    onError(error) {
      throw error;
    },
  });
  for (let lines = 0, wanted = 1; lines < wanted; ) {
    const text = (await input.takeExactly(BLOCK_BYTES, 'tar')).toString('latin1');
    if (lines === 0) wanted += 2 * Number.parseInt(text, 10);
    lines += text.split('\n').length - 1;
  }
  yield* input;
}
