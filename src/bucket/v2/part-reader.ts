/** Reads the head and the parts of one block, and verifies each. */

import { closeRuns } from '../common/close-runs.js';
import { cutOrDamaged } from '../common/journal.js';
import { type RangeReader, readVerified } from '../files.js';
import type { SliceInfo } from '../reader.js';
import { acceptPart, type BlockHead, blockSize, headEnd, type Part, verifiedHead } from './block-head.js';
import { JOURNAL } from './block-slice.js';

/** Most heads fit in this much. */
const FIRST_READ_BYTES = 4096;

export class PartReader {
  constructor(
    private readonly source: RangeReader,
    private readonly info: SliceInfo,
  ) {}

  async head(): Promise<BlockHead> {
    const { offset, bytes } = this.info;
    let head: BlockHead | undefined;
    const accept = (start: Buffer): boolean => {
      head = verifiedHead(start, bytes);
      return head !== undefined;
    };
    const start = await this.source.read(JOURNAL.file, offset, Math.min(bytes, FIRST_READ_BYTES));
    if (accept(start)) return head as BlockHead;
    const isLonger = blockSize(start) === bytes && headEnd(start) > start.length;
    await this.read(0, isLonger ? Math.min(headEnd(start), bytes) : bytes, accept);
    return head as BlockHead;
  }

  /** Reads those of the parts that have not been read. */
  async load(parts: readonly Part[]): Promise<void> {
    const unread = parts.filter(({ stored }) => !stored);
    const runs = closeRuns(
      unread,
      ({ offset }) => offset,
      ({ storedSize }) => storedSize,
    );
    const reads = runs.map(({ start, end, items }) =>
      this.read(start, end, (bytes) => items.every((part) => acceptPart(part, bytes, start))),
    );
    await (reads.length === 1 ? reads[0] : Promise.all(reads));
  }

  private read(start: number, end: number, accept: (bytes: Buffer) => boolean): Promise<Buffer> {
    const { source, info } = this;
    return readVerified(source, [JOURNAL.file, info.offset + start, end - start], (bytes) => {
      if (!accept(bytes)) throw cutOrDamaged(source, JOURNAL.file, info.offset);
      return bytes;
    });
  }
}
