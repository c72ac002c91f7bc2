/**
 * The part of a `tsidx` file that every layout shares. Its content, in pages:
 *
 *   u32 x 6  version, slice count, block count, and the sizes of the next three sections
 *            directory, slice table, lexicon blocks
 *            postings
 */

import { ByteReader } from '../../base/bytes.js';
import { type BucketFile, damaged, type RangeReader } from '../files.js';
import { PagedFile } from '../pages.js';
import type { Posting, Term, TokenShape } from '../reader.js';
import { closeRuns } from './close-runs.js';
import { Directory, LexiconCursor } from './lexicon.js';
import type { StoredPosting } from './reader-kernel.js';

export const TSIDX: BucketFile = { name: 'tsidx', role: 'index' };

const HEADER_BYTES = 24;

export const tsidxIdentity = (bucketId: string): string => `${bucketId}/tsidx`;

export interface Sections {
  readonly file: PagedFile;
  readonly sliceCount: number;
  readonly blockCount: number;
  readonly tableAt: number;
  readonly blocksAt: number;
  readonly postingsAt: number;
}

export async function readSections(reader: RangeReader, bucketId: string, version: number): Promise<Sections> {
  const file = new PagedFile(reader, TSIDX, tsidxIdentity(bucketId));
  const header = new ByteReader(await file.read(0, HEADER_BYTES));
  if (header.u32() !== version) throw damaged(reader, TSIDX, 'is of a version that this logidx does not know');
  const [sliceCount, blockCount] = [header.u32(), header.u32()];
  const tableAt = HEADER_BYTES + header.u32();
  const blocksAt = tableAt + header.u32();
  return { file, sliceCount, blockCount, tableAt, blocksAt, postingsAt: blocksAt + header.u32() };
}

export function sliceTableBytes({ file, tableAt, blocksAt }: Sections): Promise<Buffer> {
  return file.read(tableAt, blocksAt - tableAt);
}

/** Every look-up reads a few small ranges, and each is verified. */
export class LexiconFile {
  private directory: Directory | undefined;

  constructor(protected readonly sections: Sections) {}

  /** Each block is read once, however many keys it has. */
  async findAll(keys: readonly Buffer[]): Promise<(Posting | undefined)[]> {
    if (keys.length === 0) return [];
    const directory = await this.loadDirectory();
    const found: (Posting | undefined)[] = keys.map(() => undefined);
    let block = -1;
    let cursor: LexiconCursor | undefined;
    for (const i of [...keys.keys()].sort((a, b) => keys[a].compare(keys[b]))) {
      const wanted = directory.blockFor(keys[i]);
      if (wanted !== block) {
        block = wanted;
        cursor = new LexiconCursor(await this.blocks(directory, block, block + 1), directory.postingsAt(block));
      }
      found[i] = cursor?.find(keys[i]);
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

  /** Reads the postings that are not inside their entries, a run of close ones at a time. `start` is the run's offset. */
  protected async readPostings(
    postings: readonly StoredPosting[],
    use: (bytes: Buffer, start: number, run: readonly StoredPosting[]) => void,
  ): Promise<void> {
    const { file, postingsAt } = this.sections;
    const stored = postings.filter(({ bytes }) => bytes > 0);
    const runs = closeRuns(
      stored,
      ({ at }) => at,
      ({ bytes }) => bytes,
    );
    for (const { start, end, items } of runs) use(await file.read(postingsAt + start, end - start), start, items);
  }

  private async loadDirectory(): Promise<Directory> {
    const { file, tableAt, blockCount } = this.sections;
    this.directory ??= new Directory(await file.read(HEADER_BYTES, tableAt - HEADER_BYTES), blockCount);
    return this.directory;
  }

  private blocks(directory: Directory, first: number, end: number): Promise<Buffer> {
    const start = directory.entriesAt(first);
    return this.sections.file.read(this.sections.blocksAt + start, directory.entriesAt(end) - start);
  }
}
