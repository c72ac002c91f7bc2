/**
 * Makes one tsidx and one Bloom filter for a journal that is several buckets' journals in a row. Their lexicons are
 * merged as they are, with the time markers, and only the ids are found again. No event is encoded twice.
 */

import { DEFAULT_FALSE_POSITIVE_RATE } from '../../bloom/split-block.js';
import { ANY_ID_KEY } from '../../terms/key-kinds.js';
import type { Bucket, LexiconSummary } from '../bucket.js';
import type { Place } from '../columns.js';
import { BLOOM, encodeFilter } from '../common/filter-file.js';
import { cutOrDamaged } from '../common/journal.js';
import { readSections, TSIDX } from '../common/lexicon-file.js';
import type { StoredPosting } from '../common/reader-kernel.js';
import { type Contents, memoryReader, type RangeReader } from '../files.js';
import { intactHead, JOURNAL } from './block-slice.js';
import { encodeTsidx, halvesOf, type IndexedBlock, summaryOf } from './index-files.js';
import { JoinerKernel } from './joiner-kernel.js';
import { rescanIds } from './rescan-ids.js';
import { Tsidx, VERSION } from './tsidx.js';

const TERMS_PER_CALL = 4096;
/** Each word, and each id in each unit, added at least this much to its bucket's `buildBytes`. */
const MIN_BUILD_BYTES_PER_KEY = 32;

export interface IndexedPart {
  readonly bucket: Bucket;
  readonly tsidx: Buffer;
}

interface Block extends IndexedBlock {
  readonly firstUnit: number;
  /** Its units that have ids, if any has. */
  readonly idPlace: Place | undefined;
}

export async function joinIndexes(
  id: string,
  parts: readonly IndexedPart[],
  journal: RangeReader,
): Promise<{ lexicon: LexiconSummary; contents: Contents }> {
  const kernel = new JoinerKernel();
  const { exports } = kernel;
  const buildBytes = parts.reduce((sum, { bucket }) => sum + (bucket.lexicon?.buildBytes ?? 0), 0);
  exports.expectKeys(buildBytes / MIN_BUILD_BYTES_PER_KEY);
  const blocks: Block[] = [];
  for (const { bucket, tsidx } of parts)
    await addPart(
      kernel,
      await Tsidx.open(await readSections(memoryReader(tsidx, journal), bucket.id, VERSION)),
      blocks,
    );
  exports.startTerms();
  while (exports.joinTerms(TERMS_PER_CALL));
  const words = kernel.section('hashes').length / 8;

  for (const { offset, bytes, idPlace, firstUnit } of blocks) {
    if (!idPlace) continue;
    const head = intactHead(await journal.read(JOURNAL.file, offset, bytes));
    if (!head) throw cutOrDamaged(journal, JOURNAL.file, offset);
    rescanIds(kernel, head, idPlace, firstUnit);
  }
  const ids = exports.countDistinctIds(Math.random() * 2 ** 31);
  const filter = encodeFilter(id, halvesOf(kernel.section('hashes')), DEFAULT_FALSE_POSITIVE_RATE, words + ids);
  exports.joinSlots(ids, unitsIn(blocks));
  const tsidx = encodeTsidx(id, blocks, (name) => kernel.section(name), exports);
  const contents = [
    { ...TSIDX, bytes: tsidx },
    { ...BLOOM, bytes: filter.file },
  ];
  return { lexicon: summaryOf(filter, tsidx, buildBytes), contents };
}

/** Gives the kernel a part's lexicon, and appends its blocks to those of the parts before. */
async function addPart(kernel: JoinerKernel, tsidx: Tsidx, blocks: Block[]): Promise<void> {
  const { bytes, entriesBytes } = await tsidx.storedTerms();
  const at = kernel.exports.addLexicon(entriesBytes, bytes.length - entriesBytes, unitsIn(blocks));
  kernel.memory.set(bytes, at);
  const [anyId] = await tsidx.findAll([Buffer.of(ANY_ID_KEY)]);
  const [places] = anyId ? await tsidx.placesOf([anyId as StoredPosting]) : [[]];
  const idPlaces = new Map(places.map((place) => [place.block, place]));
  for (const [i, info] of (await tsidx.slices()).entries()) {
    const last = blocks.at(-1);
    blocks.push({
      ...info,
      offset: last ? last.offset + last.bytes : 0,
      firstEvent: last ? last.firstEvent + last.events : 0,
      units: tsidx.firstUnits[i + 1] - tsidx.firstUnits[i],
      firstUnit: unitsIn(blocks),
      idPlace: idPlaces.get(i),
    });
  }
}

function unitsIn(blocks: readonly Block[]): number {
  const last = blocks.at(-1);
  return last ? last.firstUnit + last.units : 0;
}
