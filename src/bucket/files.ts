/** A bucket's files as plain bytes: their roles, the interface that hides where they are, and their errors. */

import { LogidxError, reasonOf, systemCode } from '../base/errors.js';
import type { FileSystem, OpenFile } from '../base/file-system.js';
import { isUnreadable } from './bucket.js';

/**
 * - `journal`: the events. A bucket has exactly one, and its other files can be rebuilt from it.
 * - `index`: moves with the journal, but is left out of an archive.
 * - `filter`: stays in the store wherever the bucket moves, so that a search can skip the bucket cheaply.
 */
export type FileRole = 'journal' | 'index' | 'filter';

export interface BucketFile {
  readonly name: string;
  readonly role: FileRole;
}

/** Whole files in memory. If the journal is among them, it comes first. */
export type Contents = readonly (BucketFile & { readonly bytes: Buffer })[];

export function withRole<File extends BucketFile>(files: readonly File[], ...roles: FileRole[]): File[] {
  return roles.flatMap((role) => files.filter((file) => file.role === role));
}

export interface RemoteTraffic {
  requests: number;
  bytes: number;
}

export interface ReadCounts {
  readonly bytesRead: number;
  readonly traffic?: RemoteTraffic;
}

export interface RangeReader extends ReadCounts {
  /** The result is shorter than `length` only at the end of the file. */
  read(file: BucketFile, position: number, length: number): Promise<Buffer>;
  /** Where the file is, for messages. */
  pathOf(file: BucketFile): string;
  /** Fetches a range that failed its checksum again, if a network or a cache may have garbled it. */
  reread?(file: BucketFile, position: number, length: number): Promise<Buffer> | undefined;
  close(): void;
}

export class FolderReader implements RangeReader {
  bytesRead = 0;
  private readonly opened = new Map<string, OpenFile>();

  constructor(
    private readonly files: FileSystem,
    private readonly folder: string,
  ) {}

  async read(file: BucketFile, position: number, length: number): Promise<Buffer> {
    try {
      const opened = this.opened.get(file.name) ?? this.files.open(this.pathOf(file), 'read');
      this.opened.set(file.name, opened);
      const bytes = opened.read(position, length);
      this.bytesRead += bytes.length;
      return bytes;
    } catch (error) {
      throw unreadable(this, file, error);
    }
  }

  pathOf({ name }: BucketFile): string {
    return `${this.folder}/${name}`;
  }

  close(): void {
    for (const file of this.opened.values()) file.close();
    this.opened.clear();
  }
}

/** Reads one file that is already in memory. Errors give the path that it has in `origin`. */
export function memoryReader(bytes: Buffer, origin: RangeReader): RangeReader {
  const read: RangeReader['read'] = async (_, position, length) => bytes.subarray(position, position + length);
  return { read, pathOf: (file) => origin.pathOf(file), bytesRead: 0, close() {} };
}

/** `verify` throws if the bytes are damaged. The range is then fetched once more, where that can help. */
export async function readVerified(
  reader: RangeReader,
  range: Parameters<RangeReader['read']>,
  verify: (bytes: Buffer) => Buffer | Promise<Buffer>,
): Promise<Buffer> {
  const bytes = await reader.read(...range);
  try {
    return await verify(bytes);
  } catch (error) {
    const again = isUnreadable(error) && (await reader.reread?.(...range));
    if (!again) throw error;
    return verify(again);
  }
}

const REMEDY_FOR_JOURNAL = 'Restore the file from a backup, or run "logidx fsck --repair" to save what is intact.';
const REMEDY_FOR_ABSENCE = 'If its disk or archive is away, bring it back. Otherwise run "logidx fsck --repair".';
const REMEDY_FOR_INDEX = 'Searches stay right but read more. Run "logidx fsck --repair" to rebuild it.';

export function damaged(reader: RangeReader, file: BucketFile, problem: string, cause?: unknown): LogidxError {
  const remedy = file.role === 'journal' ? REMEDY_FOR_JOURNAL : REMEDY_FOR_INDEX;
  return new LogidxError('BUCKET_DAMAGED', { message: `${reader.pathOf(file)} ${problem}.`, remedy, cause });
}

/** A file that is not there at all, which may only mean that its bucket has moved or been replaced. */
export class MissingFile extends LogidxError {
  constructor(reader: RangeReader, file: BucketFile, problem = 'is missing') {
    const { message, remedy } = damaged(reader, file, problem);
    // Only the filter never leaves the store. If an index file's disk is away, so is the journal's.
    super('BUCKET_DAMAGED', { message, remedy: file.role === 'filter' ? remedy : REMEDY_FOR_ABSENCE });
  }
}

/** Turns a failed system call into an error with a remedy. Any other error is returned as it is. */
export function unreadable(reader: RangeReader, file: BucketFile, error: unknown): unknown {
  const code = systemCode(error);
  if (code === 'ENOENT') return new MissingFile(reader, file);
  return code ? damaged(reader, file, `cannot be read (${reasonOf(error)})`, error) : error;
}
