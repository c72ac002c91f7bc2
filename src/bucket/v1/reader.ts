/** Layout 1: a journal of gzipped slices. Hot and frozen buckets have it, and so do the warm ones of store format 1. */

import { readSections } from '../common/lexicon-file.js';
import { filesOf, RolledReader } from '../common/rolled-reader.js';
import type { BucketLayout, Lexicon } from '../reader.js';
import { JOURNAL } from './slice.js';
import { Tsidx } from './tsidx.js';

const VERSION = 1;

class Reader extends RolledReader {
  async openLexicon(): Promise<Lexicon> {
    return new Tsidx(await readSections(this.source, this.bucket.id, VERSION));
  }
}

export const layout1: BucketLayout = {
  version: VERSION,
  ...filesOf(JOURNAL),
  open: (source, bucket) => new Reader(source, bucket, JOURNAL),
};
