/**
 * The `tsidx` file: which slices a bucket has, and which events hold each term. Its content, in pages:
 *
 *   u32 x 6  version, slice count, block count, and the sizes of the next three sections
 *            directory, slice table, lexicon blocks
 *            postings
 */

import { ByteReader, ByteWriter } from '../../base/bytes.js';
import { addEvent, type EventSet } from '../event-set.js';
import { type BucketFile, damaged, type RangeReader } from '../files.js';
import type { CountPushdown, Lexicon, Posting, SliceInfo, Term, TokenShape } from '../reader.js';
import type { EncodedTerms } from './indexer.js';
import { Directory, LexiconCursor } from './lexicon.js';
import { PagedFile, toPages } from './pages.js';
import { readPostings, type StoredPosting } from './reader-kernel.js';
import { encodeSliceTable, listSlices } from './slice-table.js';

export const TSIDX: BucketFile = { name: 'tsidx', role: 'index' };

const VERSION = 1;
const HEADER_BYTES = 24;

/** Postings closer together than this are fetched in one read. */
const MAX_GAP_BYTES = 16 * 1024;

export const tsidxIdentity = (bucketId: string): string => `${bucketId}/tsidx`;

export function encodeTsidx(bucketId: string, slices: readonly SliceInfo[], terms: EncodedTerms): Buffer {
  const table = encodeSliceTable(slices);
  const { blockCount, directory, blocks, postings } = terms;
  const directoryBytes = directory.reduce((sum, part) => sum + part.length, 0);
  const header = new ByteWriter(HEADER_BYTES);
  for (const value of [VERSION, slices.length, blockCount, directoryBytes, table.length, blocks.length])
    header.u32(value);
  return toPages([header.view(), ...directory, table, blocks, postings], tsidxIdentity(bucketId));
}

/** Every look-up reads a few small ranges, and each is verified. */
export class Tsidx implements Lexicon {
  private directory: Directory | undefined;

  private constructor(
    private readonly file: PagedFile,
    private readonly sliceCount: number,
    private readonly blockCount: number,
    private readonly tableAt: number,
    private readonly blocksAt: number,
    private readonly postingsAt: number,
  ) {}

  static async open(reader: RangeReader, bucketId: string): Promise<Tsidx> {
    const file = new PagedFile(reader, TSIDX, tsidxIdentity(bucketId));
    const header = new ByteReader(await file.read(0, HEADER_BYTES));
    if (header.u32() !== VERSION) throw damaged(reader, TSIDX, 'is of a version that this logidx does not know');
    const [sliceCount, blockCount] = [header.u32(), header.u32()];
    const tableAt = HEADER_BYTES + header.u32();
    const blocksAt = tableAt + header.u32();
    return new Tsidx(file, sliceCount, blockCount, tableAt, blocksAt, blocksAt + header.u32());
  }

  async slices(holding?: EventSet, pushdown?: CountPushdown): Promise<SliceInfo[]> {
    const table = await this.file.read(this.tableAt, this.blocksAt - this.tableAt);
    return listSlices(table, this.sliceCount, holding, pushdown);
  }

  /** Each block is read once, however many keys it has. */
  async findAll(keys: readonly Buffer[]): Promise<Posting[]> {
    if (keys.length === 0) return [];
    const directory = await this.loadDirectory();
    const found: Posting[] = [];
    let block = -1;
    let cursor: LexiconCursor | undefined;
    for (const key of keys.toSorted(Buffer.compare)) {
      const wanted = directory.blockFor(key);
      if (wanted !== block) {
        block = wanted;
        cursor = new LexiconCursor(await this.blocks(directory, block, block + 1), directory.postingsAt(block));
      }
      const posting = cursor?.find(key);
      if (posting) found.push(posting);
    }
    return found;
  }

  async walk(
    first: Uint8Array,
    lastPrefix: Uint8Array,
    visit: (term: Term) => void,
    shape?: TokenShape,
  ): Promise<void> {
    const directory = await this.loadDirectory();
    // Only an address or a packed id can hold 0xff, and neither is this long.
    const afterLast = Buffer.concat([lastPrefix, Buffer.alloc(80, 0xff)]);
    const block = directory.blockFor(first);
    const blocks = await this.blocks(directory, block, directory.blockFor(afterLast) + 1);
    for (const term of new LexiconCursor(blocks, directory.postingsAt(block)).terms(first, shape)) {
      if (afterLast.compare(term.key) < 0) break;
      visit(term);
    }
  }

  async addEvents(postings: readonly StoredPosting[], into: EventSet): Promise<void> {
    for (const { count, at } of postings) if (count === 1) addEvent(into, at);
    const stored = postings.filter(({ count }) => count > 1).sort((a, b) => a.at - b.at);
    const endOf = ({ at, bytes }: StoredPosting): number => at + bytes;
    for (let first = 0, after = 1; first < stored.length; first = after++) {
      while (after < stored.length && stored[after].at - endOf(stored[after - 1]) < MAX_GAP_BYTES) after++;
      const start = stored[first].at;
      const bytes = await this.file.read(this.postingsAt + start, endOf(stored[after - 1]) - start);
      readPostings(bytes, start, stored.slice(first, after), into);
    }
  }

  private async loadDirectory(): Promise<Directory> {
    this.directory ??= new Directory(await this.file.read(HEADER_BYTES, this.tableAt - HEADER_BYTES), this.blockCount);
    return this.directory;
  }

  private blocks(directory: Directory, first: number, end: number): Promise<Buffer> {
    const start = directory.entriesAt(first);
    return this.file.read(this.blocksAt + start, directory.entriesAt(end) - start);
  }
}
