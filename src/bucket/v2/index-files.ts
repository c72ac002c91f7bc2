/** Puts a kernel's outputs together as the tsidx of layout 2, and sums them up for the catalog. */

import { ByteWriter } from '../../base/bytes.js';
import { TERM_RULES_VERSION } from '../../terms/tokenizer.js';
import type { LexiconSummary } from '../bucket.js';
import type { EncodedFilter } from '../common/filter-file.js';
import { DIRECTORY_ROW_BYTES } from '../common/layout.js';
import { tsidxIdentity } from '../common/lexicon-file.js';
import { encodeSliceTable } from '../common/slice-table.js';
import { toPages } from '../pages.js';
import type { SliceInfo } from '../reader.js';
import { VERSION } from './tsidx.js';

// biome-ignore format: a table
export const INDEX_SECTIONS = [
  'directoryRows', 'firstKeys', 'blocks', 'postings', 'groupOffsets', 'groups', 'hashes',
] as const;
export type IndexSection = (typeof INDEX_SECTIONS)[number];

export interface SlotSizes {
  readonly slotCount: { readonly value: number };
  readonly riceBits: { readonly value: number };
}

export interface IndexedBlock extends SliceInfo {
  readonly units: number;
}

export function halvesOf({ buffer, byteOffset, length }: Buffer): Uint32Array {
  return new Uint32Array(buffer, byteOffset, length / 4);
}

export function summaryOf(filter: EncodedFilter, tsidx: Buffer, buildBytes: number): LexiconSummary {
  return {
    rules: TERM_RULES_VERSION,
    terms: filter.terms,
    filterBlocks: filter.blocks,
    filterBytes: filter.file.length,
    tsidxBytes: tsidx.length,
    buildBytes,
  };
}

export function encodeTsidx(
  id: string,
  blocks: readonly IndexedBlock[],
  section: (name: IndexSection) => Buffer,
  { slotCount, riceBits }: SlotSizes,
): Buffer {
  const [rows, firstKeys, entries, postings, groupOffsets, groups] = INDEX_SECTIONS.map(section);
  const table = new ByteWriter();
  for (const value of [postings.length, slotCount.value, riceBits.value]) table.u32(value);
  table.append(encodeSliceTable(blocks, [blocks.map(({ units }) => units)]));
  const header = new ByteWriter();
  const entryBlocks = rows.length / DIRECTORY_ROW_BYTES - 1;
  for (const value of [
    VERSION,
    blocks.length,
    entryBlocks,
    rows.length + firstKeys.length,
    table.length,
    entries.length,
  ])
    header.u32(value);
  const parts = [header.view(), rows, firstKeys, table.view(), entries, postings, groupOffsets, groups];
  return toPages(parts, tsidxIdentity(id));
}
