/**
 * A manifest's copy of its buckets' Bloom filters, laid out so that one read answers a term for all of them.
 *
 * A hash picks a filter's block by its place in the range of hashes, whatever the filter's size. So that range is cut
 * into *stripes*, and a stripe holds the few blocks of each filter that its hashes can pick. It starts with a u32 for
 * each bucket: the number of blocks in its filter, or 0 if that could not be copied.
 */

import { BLOCK_BYTES, blockMayContain, blockOf } from '../../bloom/split-block.js';
import type { BucketFile, Contents, RangeReader } from '../../bucket/files.js';
import { PagedFile, toPages } from '../../bucket/pages.js';
import type { Hash } from '../../terms/kernel.js';
import type { StripeLayout } from '../catalog/entry.js';

/** Each filter repeats a block or two in each stripe. This many keeps that to a tenth, and a stripe to 140 KiB. */
const BLOCKS_PER_STRIPE = 16;
/** Bounds the memory of sealing, since a file is built whole. */
const MAX_FILE_BYTES = 16 * 1024 * 1024;
const COUNT_BYTES = 4;

/** Gives some blocks of a bucket's filter, or undefined if they are damaged. */
export type BlockReader = (bucket: number, first: number, count: number) => Promise<Buffer | undefined>;

const firstBlockOf = (stripe: number, stripes: number, blocks: number): number =>
  Math.floor((stripe * blocks) / stripes);

/** One more than its share, because a stripe's edge can fall within a block. */
const bytesInStripe = (stripes: number, blocks: number): number =>
  blocks > 0 ? (Math.ceil(blocks / stripes) + 1) * BLOCK_BYTES : 0;

const fileOf = (number: number): BucketFile => ({ name: `filters.${number}`, role: 'filter' });

export const fileCountOf = ({ stripes, stripesPerFile }: StripeLayout): number => Math.ceil(stripes / stripesPerFile);

/** `blockCounts` has the size of each bucket's filter. */
export function layoutFor(blockCounts: readonly number[], maxFileBytes = MAX_FILE_BYTES): StripeLayout {
  const blocks = blockCounts.reduce((sum, count) => sum + count, 0);
  const stripes = Math.max(Math.round(blocks / blockCounts.length / BLOCKS_PER_STRIPE), 1);
  const stripeBytes = blockCounts.reduce((sum, count) => sum + COUNT_BYTES + bytesInStripe(stripes, count), 0);
  return { stripes, stripeBytes, stripesPerFile: Math.max(Math.floor(maxFileBytes / stripeBytes), 1) };
}

export async function encodeFile(
  id: string,
  layout: StripeLayout,
  number: number,
  blockCounts: readonly number[],
  read: BlockReader,
): Promise<Contents[number]> {
  const { stripes, stripeBytes, stripesPerFile } = layout;
  const from = number * stripesPerFile;
  const to = Math.min(from + stripesPerFile, stripes);
  const parts = await Promise.all(
    blockCounts.map((blocks, bucket) => {
      const first = firstBlockOf(from, stripes, blocks);
      return read(bucket, first, Math.min(firstBlockOf(to, stripes, blocks) + 1, blocks) - first);
    }),
  );
  const content = Buffer.alloc((to - from) * stripeBytes);
  let offset = blockCounts.length * COUNT_BYTES;
  for (const [bucket, part] of parts.entries()) {
    if (!part) continue;
    const blocks = blockCounts[bucket];
    const width = bytesInStripe(stripes, blocks);
    for (let stripe = from; stripe < to; stripe++) {
      const start = (firstBlockOf(stripe, stripes, blocks) - firstBlockOf(from, stripes, blocks)) * BLOCK_BYTES;
      content.writeUInt32LE(blocks, (stripe - from) * stripeBytes + bucket * COUNT_BYTES);
      part.copy(content, (stripe - from) * stripeBytes + offset, start, start + width);
    }
    offset += width;
  }
  const file = fileOf(number);
  return { ...file, bytes: toPages([content], `${id}/${file.name}`) };
}

export class FilterStripes {
  private last: { readonly stripe: number; readonly bytes: Buffer } | undefined;

  constructor(
    private readonly source: RangeReader,
    private readonly id: string,
    private readonly layout: StripeLayout,
    private readonly buckets: number,
  ) {}

  /** For each bucket, false only if its filter rules the hash out. Neighbouring hashes share a read if asked in turn. */
  async mayContain({ high, low }: Hash): Promise<boolean[]> {
    const { stripes } = this.layout;
    const stripe = blockOf(high, stripes);
    if (this.last?.stripe !== stripe) this.last = { stripe, bytes: await this.read(stripe, 1) };
    const { bytes } = this.last;
    const answers: boolean[] = [];
    for (let bucket = 0, offset = this.buckets * COUNT_BYTES; bucket < this.buckets; bucket++) {
      const blocks = bytes.readUInt32LE(bucket * COUNT_BYTES);
      const block = blockOf(high, blocks) - firstBlockOf(stripe, stripes, blocks);
      answers.push(blocks === 0 || blockMayContain(bytes, offset + block * BLOCK_BYTES, low));
      offset += bytesInStripe(stripes, blocks);
    }
    return answers;
  }

  /** Throws unless every file is intact. */
  async verify(): Promise<void> {
    const { stripes, stripesPerFile } = this.layout;
    for (let first = 0; first < stripes; first += stripesPerFile)
      await this.read(first, Math.min(stripesPerFile, stripes - first));
  }

  private read(first: number, count: number): Promise<Buffer> {
    const { stripeBytes, stripesPerFile } = this.layout;
    const file = fileOf(Math.floor(first / stripesPerFile));
    const pages = new PagedFile(this.source, file, `${this.id}/${file.name}`);
    return pages.read((first % stripesPerFile) * stripeBytes, count * stripeBytes);
  }
}
