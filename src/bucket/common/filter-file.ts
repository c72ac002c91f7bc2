/** The `bloom` file: the filter's blocks, in pages. Its number of blocks is in the catalog, so a probe is one read. */

import {
  BLOCK_BYTES,
  blockMayContain,
  blockOf,
  blocksFor,
  falsePositiveRate,
  fillOf,
  filterOf,
} from '../../bloom/split-block.js';
import type { Hash } from '../../terms/kernel.js';
import type { BucketFile, RangeReader } from '../files.js';
import { PAGE_CONTENT_BYTES, PagedFile, toPages } from '../pages.js';
import type { FilterFigures } from '../reader.js';

export const BLOOM: BucketFile = { name: 'bloom', role: 'filter' };

/** The checksum covers the number of blocks, since with a wrong number every hash would pick the wrong block. */
export const filterIdentity = (bucketId: string, blocks: number): string => `${bucketId}/bloom/${blocks}`;

export interface EncodedFilter {
  readonly terms: number;
  readonly blocks: number;
  readonly file: Buffer;
}

/** `hashes` holds the low and then the high half of each term's hash. Give `terms` if some of them repeat. */
export function encodeFilter(
  bucketId: string,
  hashes: Uint32Array,
  rate: number,
  terms = hashes.length / 2,
): EncodedFilter {
  const blocks = blocksFor(terms, rate);
  return { terms, blocks, file: toPages([filterOf(hashes, blocks)], filterIdentity(bucketId, blocks)) };
}

export class FilterFile {
  private readonly file: PagedFile;

  constructor(
    reader: RangeReader,
    bucketId: string,
    private readonly blocks: number,
  ) {
    this.file = new PagedFile(reader, BLOOM, filterIdentity(bucketId, blocks));
  }

  async mayContain(hashes: readonly Hash[]): Promise<boolean[]> {
    const offsetOf = ({ high }: Hash): number => blockOf(high, this.blocks) * BLOCK_BYTES;
    const probesReadItAll = hashes.length * PAGE_CONTENT_BYTES >= this.blocks * BLOCK_BYTES;
    if (probesReadItAll) {
      const filter = await this.whole();
      return hashes.map((hash) => blockMayContain(filter, offsetOf(hash), hash.low));
    }
    const answers: boolean[] = [];
    for (const hash of hashes)
      answers.push(blockMayContain(await this.file.read(offsetOf(hash), BLOCK_BYTES), 0, hash.low));
    return answers;
  }

  async figures(terms: number): Promise<FilterFigures> {
    return {
      bitsPerTerm: (this.blocks * BLOCK_BYTES * 8) / terms,
      fill: fillOf(new Int32Array(Uint8Array.from(await this.whole()).buffer)),
      falsePositiveRate: falsePositiveRate(terms, this.blocks),
    };
  }

  readBlocks(first: number, count: number): Promise<Buffer> {
    return this.file.read(first * BLOCK_BYTES, count * BLOCK_BYTES);
  }

  private whole(): Promise<Buffer> {
    return this.readBlocks(0, this.blocks);
  }
}
