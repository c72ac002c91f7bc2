/** Layout 1: a journal of gzipped slices, a tsidx and a Bloom filter. docs/format.md describes their bytes. */

import type { LogidxError } from '../../base/errors.js';
import type { Hash } from '../../terms/kernel.js';
import { type Bucket, ignoreUnreadable } from '../bucket.js';
import type { Contents, FileRole, RangeReader, RemoteTraffic } from '../files.js';
import { damaged, memoryReader, readVerified } from '../files.js';
import type { BucketLayout, BucketReader, FilterFigures, Lexicon, Slice, SliceInfo } from '../reader.js';
import { BLOOM, FilterFile, filterIdentity } from './filter-file.js';
import { JOURNAL, readJournal, readSlices } from './journal.js';
import { PagedFile } from './pages.js';
import { intactSlices } from './slice.js';
import { TSIDX, Tsidx, tsidxIdentity } from './tsidx.js';

export const layout1: BucketLayout = {
  version: 1,
  files: [JOURNAL, TSIDX, BLOOM],
  open: (source, bucket) => new Reader(source, bucket),
  intactSlices,
};

class Reader implements BucketReader {
  constructor(
    private readonly source: RangeReader,
    readonly bucket: Bucket,
  ) {}

  get bytesRead(): number {
    return this.source.bytesRead;
  }

  get traffic(): RemoteTraffic | undefined {
    return this.source.traffic;
  }

  mayContain(hashes: readonly Hash[]): Promise<boolean[]> {
    return this.filter().mayContain(hashes);
  }

  async filterFigures(): Promise<FilterFigures | undefined> {
    const { lexicon } = this.bucket;
    return lexicon && this.filter().figures(lexicon.terms).catch(ignoreUnreadable);
  }

  openLexicon(): Promise<Lexicon> {
    return Tsidx.open(this.source, this.bucket.id);
  }

  readSlices(slices: readonly SliceInfo[]): Promise<(Slice | LogidxError)[]> {
    return readSlices(this.source, slices);
  }

  allSlices(): ReturnType<BucketReader['allSlices']> {
    return readJournal(this.source, this.bucket.journalBytes);
  }

  async *allSlicesCounted(): AsyncGenerator<Slice> {
    const { events } = this.bucket;
    let found = 0;
    for await (const { slice } of this.allSlices()) {
      found += slice.count;
      yield slice;
    }
    if (found !== events) throw damaged(this.source, JOURNAL, `has ${found} events, not ${events}`);
  }

  async verify(role: FileRole): Promise<Contents> {
    if (role === 'journal') return [{ ...JOURNAL, bytes: await this.verifyJournal() }];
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
    return this.source.read(JOURNAL, 0, this.bucket.journalBytes);
  }

  /** The encoder is loaded on demand, since a search never needs it. */
  async reindex(journal: Buffer): ReturnType<BucketReader['reindex']> {
    return (await import('./encode.js')).reindex(this.inMemory(journal));
  }

  private verifyJournal(): Promise<Buffer> {
    return readVerified(this.source, [JOURNAL, 0, this.bucket.journalBytes], async (bytes) => {
      for await (const _slice of this.inMemory(bytes).allSlicesCounted());
      return bytes;
    });
  }

  private inMemory(journal: Buffer): Reader {
    return new Reader(memoryReader(journal, this.source), this.bucket);
  }

  private filter(): FilterFile {
    return new FilterFile(this.source, this.bucket.id, this.bucket.lexicon?.filterBlocks ?? 0);
  }
}
