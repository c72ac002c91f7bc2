/**
 * The `tsidx` of layout 2, whose postings list units. A block's units are its skeletons, each part of each column, and
 * last its decodings. They are numbered through the bucket.
 *
 * The slice table's section starts with three u32: the size of the postings, the number of slots, and their Rice width.
 * The table has a further column, of each block's units. The slots of `id-slots.ts` follow the postings.
 *
 * Each posting is a varint: 4 times the units skipped since the last, plus 0 if its block has further ones. Otherwise
 * it is plus the number of the block's events that have the term, or plus 3 if that number less 3 follows as a varint.
 */

import { ByteReader } from '../../base/bytes.js';
import type { Place } from '../columns.js';
import { LexiconFile, type Sections, sliceTableBytes } from '../common/lexicon-file.js';
import type { StoredPosting } from '../common/reader-kernel.js';
import { readSliceTable } from '../common/slice-table.js';
import type { SliceInfo, UnitLexicon } from '../reader.js';
import { IdSlots } from './id-slots.js';

export const VERSION = 2;

export class Tsidx extends LexiconFile implements UnitLexicon {
  readonly posts = 'units';

  /** `firstUnits` has each block's first unit, and then the number of units. */
  private constructor(
    sections: Sections,
    private readonly infos: readonly SliceInfo[],
    readonly firstUnits: readonly number[],
    private readonly postingsBytes: number,
    private readonly slots: IdSlots,
  ) {
    super(sections);
  }

  static async open(sections: Sections): Promise<Tsidx> {
    const { file, postingsAt, sliceCount } = sections;
    const section = new ByteReader(await sliceTableBytes(sections));
    const [postingsBytes, slotCount, riceBits] = [section.u32(), section.u32(), section.u32()];
    const table = readSliceTable(section.bytes.subarray(section.position), sliceCount, 1);
    const firstUnits = [0];
    for (let block = 0; block < sliceCount; block++) firstUnits.push(firstUnits[block] + table.more[0][block]);
    const slots = new IdSlots(file, postingsAt + postingsBytes, slotCount, riceBits, firstUnits[sliceCount]);
    return new Tsidx(sections, table.slices(), firstUnits, postingsBytes, slots);
  }

  async slices(): Promise<readonly SliceInfo[]> {
    return this.infos;
  }

  /** All the entries and then all the postings, as they are stored. */
  async storedTerms(): Promise<{ bytes: Buffer; entriesBytes: number }> {
    const { file, blocksAt, postingsAt } = this.sections;
    const entriesBytes = postingsAt - blocksAt;
    return { bytes: await file.read(blocksAt, entriesBytes + this.postingsBytes), entriesBytes };
  }

  async countsBySlice(posting: StoredPosting): Promise<ArrayLike<number>> {
    const counts = this.infos.map(() => 0);
    for (const { block, count } of (await this.placesOf([posting]))[0]) counts[block] = count as number;
    return counts;
  }

  async placesOf(postings: readonly StoredPosting[]): Promise<Place[][]> {
    const found = new Map<StoredPosting, Place[]>();
    await this.readPostings(postings, (bytes, start, run) => {
      for (const posting of run)
        found.set(posting, this.decode(new ByteReader(bytes, posting.at - start), posting.bytes));
    });
    return postings.map((posting) => found.get(posting) ?? [this.addUnit([], posting.at, 1)]);
  }

  async placesOfId(start: string): Promise<Place[]> {
    const places: Place[] = [];
    for (const unit of await this.slots.unitsOf(start)) this.addUnit(places, unit, undefined);
    return places;
  }

  private decode(reader: ByteReader, bytes: number): Place[] {
    const places: Place[] = [];
    for (let unit = 0, end = reader.position + bytes; reader.position < end; unit++) {
      const entry = reader.varint();
      unit += entry >>> 2;
      this.addUnit(places, unit, (entry & 3) === 3 ? 3 + reader.varint() : entry & 3);
    }
    return places;
  }

  /** Units must come in order. */
  private addUnit(places: Place[], unit: number, count: number | undefined): Place {
    const { firstUnits } = this;
    let place = places[places.length - 1];
    let block = place ? place.block : 0;
    while (firstUnits[block + 1] <= unit) block++;
    if (place?.block !== block) {
      place = { block, units: [], isHidden: false, count };
      places.push(place);
    }
    if (unit === firstUnits[block + 1] - 1) place.isHidden = true;
    else place.units.push(unit - firstUnits[block]);
    place.count = count;
    return place;
  }
}
