/** What the catalog knows of a bucket, and the small interface through which its files are read. */

import { LogidxError, reasonOf, systemCode } from '../base/errors.js';
import type { FileSystem, OpenFile } from '../base/file-system.js';
import type { Span } from '../events/span.js';

export const JOURNAL = 'journal.gz';
export const TSIDX = 'tsidx';
export const BLOOM = 'bloom';
export type BucketFileName = typeof JOURNAL | typeof TSIDX | typeof BLOOM;

export interface Bucket extends Span {
  readonly id: string;
  readonly state: 'hot' | 'warm';
  readonly events: number;
  readonly slices: number;
  readonly rawBytes: number;
  /** Of a hot bucket, how much is committed. Whatever follows is a write in progress, or a torn one. */
  readonly journalBytes: number;
  /** The kind of writer that appends to a hot bucket. Only another of that kind may take it over. */
  readonly owner?: string;
  /** Absent until the roll. */
  readonly lexicon?: LexiconSummary;
}

export interface LexiconSummary {
  /** The version of the term rules that built it. */
  readonly rules: number;
  readonly terms: number;
  readonly filterBlocks: number;
  readonly filterBytes: number;
  readonly tsidxBytes: number;
}

export interface RangeReader {
  /** Shorter than asked only at the end of the file. */
  read(file: BucketFileName, position: number, length: number): Promise<Buffer>;
  /** Where the file is, for messages. */
  pathOf(file: BucketFileName): string;
  readonly bytesRead: number;
  close(): void;
}

export class FolderReader implements RangeReader {
  bytesRead = 0;
  private readonly opened = new Map<BucketFileName, OpenFile>();

  constructor(
    private readonly files: FileSystem,
    private readonly folder: string,
  ) {}

  async read(name: BucketFileName, position: number, length: number): Promise<Buffer> {
    try {
      const file = this.opened.get(name) ?? this.files.open(this.pathOf(name), 'read');
      this.opened.set(name, file);
      const bytes = file.read(position, length);
      this.bytesRead += bytes.length;
      return bytes;
    } catch (error) {
      throw systemCode(error) ? damaged(this, name, `cannot be read (${reasonOf(error)})`, error) : error;
    }
  }

  pathOf(name: BucketFileName): string {
    return `${this.folder}/${name}`;
  }

  close(): void {
    for (const file of this.opened.values()) file.close();
    this.opened.clear();
  }
}

export function damaged(reader: RangeReader, file: BucketFileName, fault: string, cause?: unknown): LogidxError {
  return new LogidxError('BUCKET_DAMAGED', {
    message: `${reader.pathOf(file)} ${fault}.`,
    remedy:
      file === JOURNAL
        ? 'Restore the file from a backup, or ingest the logs again into a new store.'
        : 'Searches stay right but read more. Ingest the logs into a new store to make them fast again.',
    cause,
  });
}

export function isDamage(error: unknown): error is LogidxError {
  return error instanceof LogidxError && error.code === 'BUCKET_DAMAGED';
}
