/** The two files that index a journal, and what the catalog says of them. */

import { TERM_RULES_VERSION } from '../../terms/tokenizer.js';
import type { LexiconSummary } from '../bucket.js';
import { encodeFilter } from './filter-file.js';
import type { EncodedTerms } from './indexer.js';
import type { SlicePlace } from './journal.js';
import { encodeTsidx } from './tsidx.js';

export interface IndexFiles {
  readonly tsidx: Buffer;
  readonly bloom: Buffer;
  readonly lexicon: LexiconSummary;
}

export function encodeIndexFiles(
  bucketId: string,
  slices: readonly SlicePlace[],
  terms: EncodedTerms,
  falsePositiveRate: number,
): IndexFiles {
  const tsidx = encodeTsidx(bucketId, slices, terms);
  const { blocks, file: bloom } = encodeFilter(bucketId, terms.hashes, falsePositiveRate);
  const lexicon = {
    rules: TERM_RULES_VERSION,
    terms: terms.count,
    filterBlocks: blocks,
    filterBytes: bloom.length,
    tsidxBytes: tsidx.length,
    buildBytes: terms.buildBytes,
  };
  return { tsidx, bloom, lexicon };
}
