/** Layout 2: a journal of blocks, which keep events as columns. docs/format.md describes its bytes. */

import type { ColumnBlock } from '../columns.js';
import { readSections } from '../common/lexicon-file.js';
import { filesOf, RolledReader } from '../common/rolled-reader.js';
import type { BucketLayout, Lexicon, SliceInfo } from '../reader.js';
import { openBlock } from './block.js';
import { JOURNAL } from './block-slice.js';
import { Tsidx, VERSION } from './tsidx.js';

class Reader extends RolledReader {
  async openLexicon(): Promise<Lexicon> {
    return Tsidx.open(await readSections(this.source, this.bucket.id, VERSION));
  }

  openBlock(info: SliceInfo): Promise<ColumnBlock> {
    return openBlock(this.source, info);
  }
}

export const layout2: BucketLayout = {
  version: VERSION,
  ...filesOf(JOURNAL),
  open: (source, bucket) => new Reader(source, bucket, JOURNAL),
};
