/** A block that a search has opened. It reads the parts that each request needs, and hands the work to its decoder. */

import { groupBy } from '../../base/group-by.js';
import type { Stream } from '../../event/events.js';
import type { Skeleton } from '../../event/skeleton.js';
import { type ColumnBlock, type Groups, idsAt, type Needle, type RowIds, SKELETONS } from '../columns.js';
import { allEvents, countEvents, type EventSet, intersect, noEvents, unite } from '../event-set.js';
import type { RangeReader } from '../files.js';
import type { Slice, SliceInfo } from '../reader.js';
import type { BlockHead, Page, Part } from './block-head.js';
import { BlockSlice } from './block-slice.js';
import { TIME_COLUMN } from './codes.js';
import { Decoder } from './decoder.js';
import { hasNeedle, pickValues } from './needle.js';
import { PartReader } from './part-reader.js';
import { skeletonsOf } from './skeleton-list.js';
import { stringsOf } from './value-strings.js';

const NO_TEXT = { text: new Uint8Array(), offsets: new Uint32Array() };

export async function openBlock(source: RangeReader, info: SliceInfo): Promise<ColumnBlock> {
  const parts = new PartReader(source, info);
  return new Block(await parts.head(), parts);
}

class KernelIds implements RowIds {
  constructor(
    private readonly decoder: Decoder,
    readonly at: number,
    readonly size: number,
  ) {}

  view(): Int32Array {
    return new Int32Array(this.decoder.kernel.memory.buffer, this.at, this.decoder.head.rows);
  }
}

class Block implements ColumnBlock {
  readonly count: number;
  readonly skeletonCount: number;
  private readonly decoder: Decoder;
  private readonly table: Slice;
  private knownSkeletons: Skeleton[] | undefined;
  private unitColumns: number[] | undefined;
  private streamIds: RowIds | undefined;

  constructor(
    private readonly head: BlockHead,
    private readonly parts: PartReader,
  ) {
    this.count = head.rows;
    this.skeletonCount = head.skeletonCount;
    this.decoder = new Decoder(head);
    this.decoder.open();
    this.table = new BlockSlice(head, this.decoder, NO_TEXT);
  }

  get skeletons(): Skeleton[] {
    this.knownSkeletons ??= skeletonsOf(this.head);
    return this.knownSkeletons;
  }

  get inflatedBytes(): number {
    return Math.min(this.decoder.inflatedBytes, this.head.rawBytes);
  }

  async skeletonIds(): Promise<RowIds> {
    await this.load([]);
    return new KernelIds(this.decoder, this.decoder.skeletonIds(), this.head.skeletonCount);
  }

  async streams(): Promise<{ streams: readonly Stream[]; ids: RowIds }> {
    await this.load([this.head.streams, this.head.numbers.streamNumbers]);
    const { streams } = this.table;
    this.streamIds ??= new KernelIds(this.decoder, this.decoder.streamIds(streams.length), streams.length);
    return { streams, ids: this.streamIds };
  }

  async columnIds(column: number): Promise<RowIds> {
    const { ids, values } = this.head.columns[column];
    await this.load([ids]);
    return new KernelIds(this.decoder, this.decoder.rowIds(column), values);
  }

  async valuesAt(column: number, rows?: ArrayLike<number>): Promise<string[]> {
    const { exports, kernel } = this.decoder;
    const { pages, values } = this.head.columns[column];
    const ids = rows && idsAt(await this.columnIds(column), rows);
    const used = !ids || pages.length === 1 ? pages : pages.filter(({ from, to }) => hasIdWithin(ids, from, to));
    await this.load([this.head.columns[column].ids, ...this.partsOfText(column, used)]);
    this.decoder.openText(column, used);
    const offsets = new Uint32Array(kernel.memory.buffer, exports.offsetsOf(column), values + 1);
    return stringsOf(kernel.memory.subarray(exports.textOf(column)), offsets, used, ids);
  }

  async find(needle: Needle, units: readonly number[]): Promise<EventSet> {
    const { decoder } = this;
    const wanted = Array.from(
      groupBy(units, (unit) => this.columnOf(unit)),
      ([number, own]) => {
        const column = this.head.columns[number];
        return { number, pages: column ? own.map((unit) => column.pages[unit - column.firstUnit]) : [] };
      },
    ).filter(({ pages }) => pages.length > 0);
    await this.load(wanted.flatMap(({ number, pages }) => this.partsOfText(number, pages)));
    const rows = units.includes(0) ? await this.findInSkeletons(needle) : noEvents(this.count);
    for (const { number, pages } of wanted) {
      if (!pickValues(decoder, number, pages, needle)) continue;
      await this.load([this.head.columns[number].ids]);
      decoder.exports.pickRows(decoder.rowIds(number), decoder.exports.PICKS.value);
      unite(rows, decoder.takeSet());
    }
    return rows;
  }

  columnOf(unit: number): number {
    this.unitColumns ??= [SKELETONS, ...this.head.columns.flatMap(({ pages }, number) => pages.map(() => number))];
    return this.unitColumns[unit];
  }

  rowsWhere(among: EventSet, ids: RowIds, isPicked: (id: number) => boolean): EventSet {
    const { exports } = this.decoder;
    const picks = exports.allocate(ids.size + 1) + 1;
    const { memory } = this.decoder.kernel;
    memory[picks - 1] = 0;
    for (let id = 0; id < ids.size; id++) memory[picks + id] = isPicked(id) ? 1 : 0;
    exports.pickRows((ids as KernelIds).at, picks);
    exports.freeFrom(picks - 1);
    const rows = this.decoder.takeSet();
    intersect(rows, among);
    return rows;
  }

  group(rows: EventSet, keys: readonly RowIds[], after?: RowIds): Groups {
    const { decoder } = this;
    const { exports, kernel } = decoder;
    decoder.putSet(rows);
    exports.startGroups();
    for (const key of keys) if (key.size > 1) exports.splitGroups((key as KernelIds).at, key.size);
    const at = after ? (after as KernelIds).at : exports.noIds();
    const count = exports.endGroups(at, after?.size ?? 0);
    const copy = (from: number): Uint32Array => new Uint32Array(kernel.memory.buffer, from, count).slice();
    const ids = new KernelIds(decoder, at, (after?.size ?? 0) + count);
    return { ids, firsts: copy(exports.FIRSTS.value), weights: copy(exports.WEIGHTS.value) };
  }

  async events(rows?: EventSet): Promise<Slice> {
    const { head, decoder } = this;
    const numbers = [head.streams, ...Object.values(head.numbers)];
    if (!rows) {
      await this.load(numbers);
      return this.table;
    }
    const columns = await this.columnsOf(rows);
    const partsOf = (column: number): Part[] => [
      head.columns[column].ids,
      ...this.partsOfText(column, head.columns[column].pages),
    ];
    await this.load([...numbers, ...columns.flatMap(partsOf)]);
    return new BlockSlice(head, decoder, decoder.rebuild(rows, columns, countEvents(rows) === this.count));
  }

  close(): void {
    this.decoder.close();
  }

  private async load(parts: readonly Part[]): Promise<void> {
    const { skeletons } = this.head.numbers;
    if (!skeletons.stored || parts.some(({ stored }) => !stored))
      await this.parts.load([...new Set([skeletons, ...parts])]);
  }

  private partsOfText(column: number, pages: readonly Page[]): Part[] {
    const { type, extra } = this.head.columns[column];
    const { times, zones } = this.head.numbers;
    return [extra, ...pages.map(({ part }) => part), ...(type === TIME_COLUMN ? [times, zones] : [])];
  }

  private async findInSkeletons(needle: Needle): Promise<EventSet> {
    const has = this.skeletons.map(
      ({ holes, end }) => hasNeedle(end, needle) || holes.some(({ before }) => hasNeedle(before, needle)),
    );
    return has.includes(true)
      ? this.rowsWhere(allEvents(this.count), await this.skeletonIds(), (id) => has[id])
      : noEvents(this.count);
  }

  private async columnsOf(rows: EventSet): Promise<number[]> {
    // Many rows are likely to use every column, and the skeletons then need no parsing.
    if (this.skeletonCount === 1 || countEvents(rows) * 4 > this.count) return [...this.head.columns.keys()];
    const ids = await this.skeletonIds();
    const { firsts } = this.group(rows, [ids]);
    const used = Array.from(idsAt(ids, firsts), (id) => this.skeletons[id].holes);
    return [...new Set(used.flatMap((holes) => holes.map(({ column }) => column)))];
  }
}

function hasIdWithin(ids: Int32Array, from: number, to: number): boolean {
  for (let i = 0; i < ids.length; i++) if (ids[i] >= from && ids[i] < to) return true;
  return false;
}
