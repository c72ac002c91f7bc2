/** What the catalog knows of a bucket, and the small interface through which its files are read. */

import { LogidxError, reasonOf, systemCode } from '../base/errors.js';
import type { FileSystem, OpenFile } from '../base/file-system.js';
import type { Bounds } from '../event/bounds.js';

export const JOURNAL = 'journal.gz';
export const TSIDX = 'tsidx';
export const BLOOM = 'bloom';
export type BucketFileName = typeof JOURNAL | typeof TSIDX | typeof BLOOM;

/** Anything else among the buckets' folders was put there by someone else, and is left alone. */
export const BUCKET_ID = /^[0-9a-z]{9}-[0-9a-f]{10}$/;

/** Milliseconds, by the clock of the machine that made it. */
export function madeAt(bucketId: string): number {
  return Number.parseInt(bucketId, 36);
}

export type BucketState = 'hot' | 'warm' | 'cold' | 'remote' | 'frozen';

export interface Bucket extends Bounds {
  readonly id: string;
  readonly state: BucketState;
  readonly events: number;
  readonly slices: number;
  readonly rawBytes: number;
  /** Of a hot bucket, how much is committed. Whatever follows is a write in progress, or a torn one. */
  readonly journalBytes: number;
  /** The kind of writer that appends to a hot bucket. Only another of that kind may take it over. */
  readonly owner?: string;
  /** Absent until the roll. */
  readonly lexicon?: LexiconSummary;
  /** The number of the commit that brought its last event. A rewrite keeps it. */
  readonly arrived?: number;
  /** Where all but its filter has gone: a folder if it is cold, an archive if frozen, an `s3://` URL if remote. */
  readonly home?: string;
  /** It was thawed, so no setting moves or merges it. */
  readonly isThawed?: boolean;
  /** It is another store's, so its remote files are only ever read. */
  readonly isAttached?: boolean;
  /** It is a cluster's, so its filter is remote too, and a store has no folder for it. */
  readonly inCluster?: boolean;
}

/** What it takes on this machine's disks, less any archive. */
export function diskBytesOf({ state, journalBytes, lexicon, inCluster }: Bucket): number {
  if (inCluster) return 0;
  const isAway = state === 'remote' || state === 'frozen';
  return (lexicon?.filterBytes ?? 0) + (isAway ? 0 : journalBytes + (lexicon?.tsidxBytes ?? 0));
}

export function isMergeable({ state, isThawed, inCluster }: Bucket): boolean {
  return inCluster === true || (state === 'warm' && !isThawed);
}

/** The order in which buckets' events were read. Each source's lines rise along it. */
export function byArrival(a: Bucket, b: Bucket): number {
  return (a.arrived ?? 0) - (b.arrived ?? 0) || a.minWriter - b.minWriter || a.minSequence - b.minSequence;
}

export interface LexiconSummary {
  /** The version of the term rules that built it. */
  readonly rules: number;
  readonly terms: number;
  readonly filterBlocks: number;
  readonly filterBytes: number;
  readonly tsidxBytes: number;
  /** The memory that its terms took while it was built. */
  readonly buildBytes: number;
}

/** Past this a bucket is closed early, so that text made only of ids takes no more memory than any. */
export const MAX_BUILD_BYTES = 80 * 1024 * 1024;

export interface RemoteTraffic {
  requests: number;
  bytes: number;
}

export interface RangeReader {
  /** Shorter than asked only at the end of the file. */
  read(file: BucketFileName, position: number, length: number): Promise<Buffer>;
  /** Where the file is, for messages. */
  pathOf(file: BucketFileName): string;
  readonly bytesRead: number;
  readonly traffic?: RemoteTraffic;
  /** Fetches afresh a range that failed its checksum, if it may have been garbled on its way here. */
  reread?(file: BucketFileName, position: number, length: number): Promise<Buffer> | undefined;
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
      throw unreadable(this, name, error);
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

/** `verify` throws on damage, which counts only if a fresh copy of the range has it too. */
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

export function damaged(reader: RangeReader, file: BucketFileName, fault: string, cause?: unknown): LogidxError {
  return new LogidxError('BUCKET_DAMAGED', {
    message: `${reader.pathOf(file)} ${fault}.`,
    remedy: file === JOURNAL ? REMEDY_FOR_JOURNAL : REMEDY_FOR_INDEX,
    cause,
  });
}

/** A file that is not there at all, which may only mean that its bucket has moved or been replaced. */
export class MissingFile extends LogidxError {
  constructor(reader: RangeReader, file: BucketFileName, fault = 'is missing') {
    const { message, remedy } = damaged(reader, file, fault);
    // Only the filter never leaves the store. When a lexicon is away, its journal is likely to be too.
    super('BUCKET_DAMAGED', { message, remedy: file === BLOOM ? remedy : REMEDY_FOR_ABSENCE });
  }
}

/** Words a failed system call. Any other error is returned as it is. */
export function unreadable(reader: RangeReader, file: BucketFileName, error: unknown): unknown {
  const code = systemCode(error);
  if (code === 'ENOENT') return new MissingFile(reader, file);
  return code ? damaged(reader, file, `cannot be read (${reasonOf(error)})`, error) : error;
}

/** Whether a bucket's bytes cannot be had, so that what they would have told is unknown. */
export function isUnreadable(error: unknown): error is LogidxError {
  return error instanceof LogidxError && (error.code === 'BUCKET_DAMAGED' || error.code === 'REMOTE_FAILED');
}
