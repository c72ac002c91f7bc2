/** The `tsidx` of layout 1, whose postings list events. Its slice table is each slice's size, events and bounds. */

import { LexiconFile, sliceTableBytes } from '../common/lexicon-file.js';
import { countParts, readPostings, type StoredPosting } from '../common/reader-kernel.js';
import { readSliceTable, type SliceTable } from '../common/slice-table.js';
import { addEvent, type EventSet, noEvents } from '../event-set.js';
import type { CountPushdown, EventLexicon, SliceInfo } from '../reader.js';

export class Tsidx extends LexiconFile implements EventLexicon {
  readonly posts = 'events';
  private knownTable: SliceTable | undefined;

  async slices(holding?: EventSet, pushdown?: CountPushdown): Promise<SliceInfo[]> {
    const table = await this.table();
    const held = holding ? countParts(holding, table.events) : table.events.slice();
    if (pushdown) offer(pushdown, table.earliest, table.latest, held);
    return table.slices((slice) => held[slice] > 0);
  }

  async countsBySlice(posting: StoredPosting): Promise<ArrayLike<number>> {
    const { events } = await this.table();
    const set = noEvents(events.reduce((sum, count) => sum + count, 0));
    await this.addEvents([posting], set);
    return countParts(set, events);
  }

  async addEvents(postings: readonly StoredPosting[], into: EventSet): Promise<void> {
    for (const { count, at } of postings) if (count === 1) addEvent(into, at);
    await this.readPostings(postings, (bytes, start, run) => readPostings(bytes, start, run, into));
  }

  private async table(): Promise<SliceTable> {
    this.knownTable ??= readSliceTable(await sliceTableBytes(this.sections), this.sections.sliceCount);
    return this.knownTable;
  }
}

/** Offers the count of all the slices, and then of each half in turn. The counts of accepted slices become 0. */
function offer(pushdown: CountPushdown, earliest: Float64Array, latest: Float64Array, counts: Float64Array): void {
  let least = earliest[0];
  let most = latest[0];
  let count = 0;
  for (let i = 0; i < counts.length; i++) {
    if (earliest[i] < least) least = earliest[i];
    if (latest[i] > most) most = latest[i];
    count += counts[i];
  }
  if (count === 0 || pushdown(least, most, count)) counts.fill(0);
  else if (counts.length > 1) {
    const half = counts.length >> 1;
    offer(pushdown, earliest.subarray(0, half), latest.subarray(0, half), counts.subarray(0, half));
    offer(pushdown, earliest.subarray(half), latest.subarray(half), counts.subarray(half));
  }
}
