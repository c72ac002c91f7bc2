/**
 * zip, read through the central directory at its end, which yauzl parses. If the directory is lost, or the zip is
 * neither seekable nor small enough to hold in memory, it is walked from the front instead.
 */

import type * as Yauzl from 'yauzl';
import { systemCode } from '../../base/errors.js';
import { CHUNK_BYTES, type OpenFile, readAt } from '../decode/source-bytes.js';
import { MAX_TRAILER_BYTES, trailingBytes, UnpackError } from './errors.js';
import { type Archive, type Member, type SkippedMember, startsWith } from './format.js';
import { BoundedInput, Input } from './input.js';
import { type Budget, bomb, MAX_HELD_ZIP_BYTES, MAX_MEMBERS, tooManyMembers } from './limits.js';
import { entryOf, LOCAL_HEADER_BYTES, MAGIC, memberOf, readLocalHeader, yauzl, type ZipEntry } from './zip-entry.js';
import { walkZip } from './zip-walk.js';

interface Seekable {
  readonly size: number;
  read(position: number, length: number): Buffer;
}

interface DirectoryEntry extends ZipEntry {
  readonly offset: number;
}

/** A zip with no members is only the record that ends the directory. */
const EMPTY_MAGIC = 'PK\x05\x06\0\0\0\0';
/** The record that ends the directory: its magic, and the offsets of its fields. */
const END = { magic: 'PK\x05\x06', directoryBytes: 12, directoryOffset: 16, commentBytes: 20, bytes: 22 };
/** In a zip64, the locator comes right before that record. */
const ZIP64_LOCATOR = { magic: 'PK\x06\x07', bytes: 20 };
/** How far from the end to look for that record: enough for the longest comment, and padding to a tape block. */
const END_SEARCH_BYTES = 2 * 1024 * 1024;
/** Room for the name and extra fields of a usual header, so that a small member takes one read. */
const TYPICAL_HEADER_BYTES = 1024;

export const zip: Archive = {
  matches: (head) =>
    ['', ...MAGIC.splitMarks].some((mark) => startsWith(head, mark + MAGIC.localHeader)) ||
    startsWith(head, EMPTY_MAGIC),

  async *members(input, budget, file) {
    if (file) return yield* readSeekable(seekableFile(file), input, budget);
    const held = await hold(input, MAX_HELD_ZIP_BYTES - budget.heldZipBytes);
    if (!held) return yield* walkZip(input, budget);
    budget.heldZipBytes += held.size;
    try {
      yield* readSeekable(held, input, budget);
    } finally {
      budget.heldZipBytes -= held.size;
    }
  },
};

function seekableFile(file: OpenFile): Seekable {
  return { size: file.size, read: (position, length) => readAt(file, position, Buffer.allocUnsafe(length)) };
}

/** Buffers the whole input if it fits in `maxBytes`. Either way, the input's position does not change. */
async function hold(input: Input, maxBytes: number): Promise<Seekable | undefined> {
  const chunks = await input.takeChunks(maxBytes + 1);
  const size = chunks.reduce((total, chunk) => total + chunk.length, 0);
  if (size > maxBytes) {
    for (const chunk of chunks.reverse()) input.unread(chunk);
    return undefined;
  }
  const bytes = Buffer.concat(chunks);
  input.unread(bytes);
  return { size, read: (position, length) => bytes.subarray(position, position + length) };
}

async function* readSeekable(source: Seekable, input: Input, budget: Budget): AsyncGenerator<Member | SkippedMember> {
  const after = bytesAfterEnd(source);
  const entries = await readDirectory({ ...source, size: source.size - after.length });
  if (!entries) {
    yield* walkZip(input, budget);
    if (input.isDamaged) return;
    throw new UnpackError(
      "The zip's directory is damaged or cut short, so its members were found without it; check that none is missing.",
    );
  }
  for (const entry of entries) {
    yield memberOf(entry, bodyOf(entry, source), budget);
    // The input's bytes are not needed, but the caller counts its progress by them.
    await input.skip(LOCAL_HEADER_BYTES + entry.packedBytes);
  }
  if (after.some((byte) => byte !== 0)) throw trailingBytes('zip', after.length <= MAX_TRAILER_BYTES);
}

/** Returns the padding or other bytes after the zip. unzip ignores them, but yauzl rejects them. */
function bytesAfterEnd(source: Seekable): Buffer {
  const from = Math.max(source.size - END_SEARCH_BYTES, 0);
  const tail = source.read(from, source.size - from);
  const at = tail.length < END.bytes ? -1 : tail.lastIndexOf(END.magic, -END.bytes, 'latin1');
  // The record must be this zip's, and not that of a member which is a zip too.
  const isOwn =
    at >= 0 &&
    (tail.readUInt32LE(at + END.directoryOffset) + tail.readUInt32LE(at + END.directoryBytes) === from + at ||
      (at >= ZIP64_LOCATOR.bytes && startsWith(tail, ZIP64_LOCATOR.magic, at - ZIP64_LOCATOR.bytes)));
  return tail.subarray(isOwn ? at + END.bytes + tail.readUInt16LE(at + END.commentBytes) : tail.length);
}

/** Lists the entries in the order of their data. Undefined if the directory cannot be trusted. */
async function readDirectory(source: Seekable): Promise<DirectoryEntry[] | undefined> {
  const entries: DirectoryEntry[] = [];
  try {
    const options = { autoClose: false, decodeStrings: false, validateEntrySizes: false };
    const directory = await yauzl().fromRandomAccessReaderPromise(readerOf(source), source.size, options);
    if (directory.entryCount > MAX_MEMBERS) throw tooManyMembers();
    for await (const entry of directory.eachEntry()) {
      entries.push({ ...entryOf(entry), offset: entry.relativeOffsetOfLocalHeader });
    }
    // Some tools let the count wrap at 65,536.
    if (startsWith(source.read(Number(directory.readEntryCursor), MAGIC.directory.length), MAGIC.directory))
      return undefined;
  } catch (error) {
    if (error instanceof UnpackError || systemCode(error)) throw error;
    return undefined;
  }

  entries.sort((a, b) => a.offset - b.offset);
  let end = 0;
  for (const { offset, packedBytes } of entries) {
    const previousEnd = end;
    end = offset + LOCAL_HEADER_BYTES + packedBytes;
    if (end > source.size) return undefined;
    if (offset < previousEnd) throw bomb('its members overlap');
  }
  return entries;
}

function readerOf(source: Seekable): Yauzl.RandomAccessReader {
  const reader: Yauzl.RandomAccessReader = Reflect.construct(yauzl().RandomAccessReader, []);
  reader.read = (buffer, offset, length, position, done: (error: Error | null, bytesRead?: number) => void): void => {
    Promise.resolve()
      .then(() => source.read(position, length).copy(buffer, offset))
      .then((bytesRead) => done(null, bytesRead), done);
  };
  return reader;
}

async function* bodyOf({ offset, packedBytes }: DirectoryEntry, source: Seekable): AsyncGenerator<Buffer> {
  async function* chunks(): AsyncGenerator<Buffer> {
    const length = Math.min(packedBytes + TYPICAL_HEADER_BYTES, CHUNK_BYTES);
    for (let position = offset; position < source.size; position += length) yield source.read(position, length);
  }
  const input = new Input(chunks(), { mayWait: false });
  await readLocalHeader(input);
  yield* new BoundedInput(input, packedBytes, 'zip');
}
