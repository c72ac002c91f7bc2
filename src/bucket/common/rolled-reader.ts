/** The part of a bucket's reader that every layout shares: the Bloom filter, and the checks of whole files. */

import type { LogidxError } from '../../base/errors.js';
import type { Hash } from '../../terms/kernel.js';
import { type Bucket, ignoreUnreadable } from '../bucket.js';
import type { BucketFile, Contents, FileRole, RangeReader, RemoteTraffic } from '../files.js';
import { damaged, memoryReader, readVerified } from '../files.js';
import { PagedFile } from '../pages.js';
import type { BucketReader, FilterFigures, Lexicon, Slice, SliceInfo } from '../reader.js';
import { BLOOM, FilterFile, filterIdentity } from './filter-file.js';
import { intactSlicesIn, type JournalFormat, readJournal, readSlices } from './journal.js';
import { TSIDX, tsidxIdentity } from './lexicon-file.js';

export abstract class RolledReader implements BucketReader {
  constructor(
    protected readonly source: RangeReader,
    readonly bucket: Bucket,
    private readonly journal: JournalFormat,
  ) {}

  abstract openLexicon(): Promise<Lexicon>;

  get bytesRead(): number {
    return this.source.bytesRead;
  }

  get traffic(): RemoteTraffic | undefined {
    return this.source.traffic;
  }

  mayContain(hashes: readonly Hash[]): Promise<boolean[]> {
    return this.filter().mayContain(hashes);
  }

  filterBlocks(first: number, count: number): Promise<Buffer> {
    return this.filter().readBlocks(first, count);
  }

  async filterFigures(): Promise<FilterFigures | undefined> {
    const { lexicon } = this.bucket;
    return lexicon && this.filter().figures(lexicon.terms).catch(ignoreUnreadable);
  }

  readSlices(slices: readonly SliceInfo[]): Promise<(Slice | LogidxError)[]> {
    return readSlices(this.journal, this.source, slices);
  }

  allSlices(): ReturnType<BucketReader['allSlices']> {
    return readJournal(this.journal, this.source, this.bucket.journalBytes);
  }

  allSlicesCounted(): AsyncGenerator<Slice> {
    return this.countedIn(this.source);
  }

  async verify(role: FileRole): Promise<Contents> {
    if (role === 'journal') return [{ ...this.journal.file, bytes: await this.verifyJournal() }];
    const { source, bucket } = this;
    const { id, lexicon } = bucket;
    const file = role === 'filter' ? BLOOM : TSIDX;
    if (!lexicon) throw damaged(source, file, 'is not in the catalog');
    const size = file === BLOOM ? lexicon.filterBytes : lexicon.tsidxBytes;
    const identity = file === BLOOM ? filterIdentity(id, lexicon.filterBlocks) : tsidxIdentity(id);
    const bytes = await readVerified(source, [file, 0, size + 1], async (bytes) => {
      if (bytes.length !== size) throw damaged(source, file, bytes.length < size ? 'is cut short' : 'is too long');
      await new PagedFile(memoryReader(bytes, source), file, identity).verify(size);
      return bytes;
    });
    return [{ ...file, bytes }];
  }

  rawJournal(): Promise<Buffer> {
    return this.source.read(this.journal.file, 0, this.bucket.journalBytes);
  }

  private async *countedIn(source: RangeReader): AsyncGenerator<Slice> {
    const { events, journalBytes } = this.bucket;
    let found = 0;
    for await (const { slice } of readJournal(this.journal, source, journalBytes)) {
      found += slice.count;
      yield slice;
    }
    if (found !== events) throw damaged(source, this.journal.file, `has ${found} events, not ${events}`);
  }

  private verifyJournal(): Promise<Buffer> {
    return readVerified(this.source, [this.journal.file, 0, this.bucket.journalBytes], async (bytes) => {
      for await (const _slice of this.countedIn(memoryReader(bytes, this.source)));
      return bytes;
    });
  }

  private filter(): FilterFile {
    return new FilterFile(this.source, this.bucket.id, this.bucket.lexicon?.filterBlocks ?? 0);
  }
}

/** The parts of a `BucketLayout` that follow from its journal's format. */
export function filesOf(journal: JournalFormat): {
  files: BucketFile[];
  intactSlices(bytes: Buffer): Iterable<{ slice: Slice; end: number }>;
} {
  return { files: [journal.file, TSIDX, BLOOM], intactSlices: (bytes) => intactSlicesIn(journal, bytes) };
}
