/**
 * Reads an index's catalog file, and sums its numbered commits. Reading takes no lock.
 *
 * Invariant: a catalog that has lost an acknowledged commit is refused. Reading what is left would give a short
 * answer in silence, and a writer would delete the buckets that it no longer names.
 */

import { join } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import { unlessMissing } from '../../base/file-system.js';
import { storeError } from '../../base/store-error.js';
import type { Bucket } from '../../bucket/bucket.js';
import { ManifestReader } from '../manifests/manifest-reader.js';
import type { IndexFolder } from '../store-folder.js';
import { CatalogState, type CatalogView, type Change, type CheckpointChanges } from './catalog.js';
import { decodeHeader, decodeRecord, HEADER_BYTES } from './catalog-file.js';
import type { EntryTest } from './entry.js';

export const CATALOG = 'catalog';
/** A second copy, which only a repair reads. It is kept because checkpoints cannot be rebuilt from the buckets. */
export const SPARE_CATALOG = 'catalog.spare';
/** The key of a checkpoint that a repair sets if other checkpoints may have been lost. */
export const LOSS_MARK = 'lost';

export class CatalogReader extends CatalogState implements CatalogView {
  lastCommit = 0;
  readonly manifests: ManifestReader;
  protected firstCommit = -1;
  /** Where the last whole record ends; 0 if there is no file. */
  protected validBytes = 0;
  protected firstRecordBytes = 0;
  protected readonly path: string;

  /** Checkpoints are parsed only on request, since they can be most of the file and a search does not use them. */
  constructor(
    readonly index: IndexFolder,
    private readonly wantsCheckpoints = false,
    name = CATALOG,
  ) {
    super();
    this.path = join(index.path, name);
    this.manifests = new ManifestReader(index);
  }

  buckets(isWanted?: EntryTest): Promise<Bucket[]> {
    return this.manifests.buckets(this.entries, isWanted);
  }

  bucket(id: string): Promise<Bucket | undefined> {
    return this.manifests.find(this.entries, id);
  }

  refresh(): this {
    try {
      // The catalog is made before any bucket, so if there are buckets, a second look finds one that was just made.
      if (this.readFile() || this.index.files.list(this.index.buckets).length === 0 || this.readFile()) return this;
    } catch (error) {
      throw storeError(error, 'read', this.index.path);
    }
    throw this.damage('is missing');
  }

  private readFile(): boolean {
    const file = unlessMissing(() => this.index.files.open(this.path, 'read'));
    if (!file) return false;
    try {
      // The header is read before the size, so the file is at least as long as the header says.
      const header = decodeHeader(file.read(0, HEADER_BYTES));
      if (!header) throw this.damage('has no intact header');
      if (header.firstCommit !== this.firstCommit) this.startOver(header.firstCommit);
      this.applyRecords(file.read(this.validBytes, Math.max(file.size() - this.validBytes, 0)));
      if (this.validBytes < header.syncedBytes) throw this.damage(`is damaged or cut short at byte ${this.validBytes}`);
      return true;
    } finally {
      file.close();
    }
  }

  private startOver(firstCommit: number): void {
    this.reset();
    this.firstCommit = firstCommit;
    this.lastCommit = firstCommit - 1;
    this.validBytes = HEADER_BYTES;
  }

  private applyRecords(bytes: Buffer): void {
    for (let at = 0, record = decodeRecord(bytes, at); record; record = decodeRecord(bytes, at)) {
      const change: Change & { commit: number } = JSON.parse(record.change.toString());
      if (change.commit !== this.lastCommit + 1)
        throw this.damage(`has commit ${change.commit} after commit ${this.lastCommit}`);
      this.advance(change, this.wantsCheckpoints ? JSON.parse(record.checkpoints.toString()) : [], record.bytes);
      at += record.bytes;
    }
  }

  protected advance(change: Change, checkpoints: CheckpointChanges, recordBytes: number): void {
    this.apply(change, checkpoints);
    if (++this.lastCommit === this.firstCommit) this.firstRecordBytes = recordBytes;
    this.validBytes += recordBytes;
  }

  private damage(problem: string): CatalogCorruption {
    return new CatalogCorruption(`The catalog of index ${this.index.name}, ${this.path}, ${problem}.`);
  }
}

export class CatalogCorruption extends LogidxError {
  /** `problem` leaves out "Nothing was changed", for callers that go on to repair the catalog. */
  constructor(readonly problem: string) {
    super('CATALOG_DAMAGED', {
      message: `${problem} Nothing was changed or deleted.`,
      remedy: 'Run "logidx fsck --repair" to rebuild it.',
    });
  }
}
