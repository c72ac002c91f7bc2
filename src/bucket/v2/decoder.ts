/** Decodes the parts of one block into a kernel's memory, each at most once. The caller must have read those parts. */

import type { EventSet } from '../event-set.js';
import { type BlockHead, contentOf, type NumbersName, type Page, type Part } from './block-head.js';
import { HEX_COLUMN, NUMBER_COLUMN, TEXT_COLUMN, TIME_COLUMN } from './codes.js';
import { borrowKernel, type DecoderExports, returnKernel } from './decoder-kernel.js';

/** Addresses in the kernel, of what has been decoded of a column. */
interface OpenColumn {
  ids: number;
  rowIds: number;
  lines: number;
  isTyped: boolean;
  /** The pages whose text is there. */
  readonly pages: Set<Page>;
}

export class Decoder {
  readonly kernel = borrowKernel();
  readonly exports: DecoderExports = this.kernel.exports;
  inflatedBytes = 0;
  /** The decoded pages that may have a byte outside ASCII. */
  readonly unicodePages = new Set<Page>();
  private readonly columns: OpenColumn[] = [];
  private readonly floats = new Map<NumbersName, number>();
  private rowSkeletons = 0;
  private isOpen = false;

  constructor(readonly head: BlockHead) {}

  close(): void {
    returnKernel(this.kernel);
  }

  /** Makes the kernel's sets and groups those of this block. Needs the part of the skeletons. */
  open(): void {
    const { exports, head } = this;
    if (!this.isOpen)
      exports.openBlock(head.rows, this.putPart(head.skeletons), head.skeletonCount, head.columns.length);
    this.isOpen = true;
  }

  put(bytes: Uint8Array): number {
    const at = this.exports.allocate(bytes.length);
    this.kernel.memory.set(bytes, at);
    return at;
  }

  /** Copies a set to where the kernel takes it. */
  putSet(rows: EventSet): number {
    const at = this.exports.SET.value;
    new Int32Array(this.kernel.memory.buffer, at, rows.length).set(rows);
    return at;
  }

  takeSet(): EventSet {
    return new Int32Array(this.kernel.memory.buffer, this.exports.SET.value, (this.head.rows + 31) >>> 5).slice();
  }

  /** A copy of one number for each row. */
  numbers(name: NumbersName): Float64Array {
    const at = this.floatsAt(name);
    return new Float64Array(this.kernel.memory.buffer.slice(at, at + this.head.rows * 8));
  }

  /** Needs the part of the skeletons' ids, as does every method that takes a column. */
  skeletonIds(): number {
    const { exports, head } = this;
    this.open();
    if (this.rowSkeletons === 0) {
      this.rowSkeletons = this.idsIn(head.numbers.skeletons, head.rows, 0);
      exports.setSkeletonIds(this.rowSkeletons);
    }
    return this.rowSkeletons;
  }

  streamIds(count: number): number {
    if (count === 1)
      return this.head.skeletonCount === 1 ? this.skeletonIds() : this.exports.evenIds(this.head.rows, 0);
    return this.exports.narrowIds(
      this.exports.readNumbers(this.putPart(this.head.numbers.streamNumbers), this.head.rows),
    );
  }

  /** Needs the column's ids. */
  rowIds(number: number): number {
    const column = this.withIds(number);
    if (this.head.columns[number].cells === this.head.rows) return column.ids;
    this.skeletonIds();
    column.rowIds ||= this.exports.rowIds(number);
    return column.rowIds;
  }

  /** Gives the column the text of these pages. Needs those and the column's extra, and for timestamps the times and zones. */
  openText(number: number, pages: readonly Page[]): void {
    const { type, values } = this.head.columns[number];
    const open = this.column(number);
    for (const page of pages) {
      if (open.pages.has(page)) continue;
      if (type === TEXT_COLUMN) {
        this.inflatePage(number, page);
      } else {
        this.openTyped(number);
        this.exports.printColumn(number, values);
        if (type === HEX_COLUMN) this.unicodePages.add(page);
        this.inflatedBytes += this.kernel.memory.readUInt32LE(this.exports.offsetsOf(number) + values * 4);
      }
      open.pages.add(page);
    }
  }

  /** The values of a typed column, each followed by a line feed. The view is valid until the kernel is next called. */
  printed(number: number): Buffer {
    const { exports, kernel } = this;
    const { pages, values } = this.head.columns[number];
    this.openText(number, pages);
    const start = exports.textOf(number);
    return kernel.memory.subarray(start, start + kernel.memory.readUInt32LE(exports.offsetsOf(number) + values * 4));
  }

  /** Gives the text of some rows, and no bytes for the others. `columns` are all that those rows have. */
  rebuild(rows: EventSet, columns: readonly number[], isWhole: boolean): { text: Buffer; offsets: Uint32Array } {
    const { exports, head, kernel } = this;
    this.skeletonIds();
    const marks = new Map<number, number>();
    for (const number of columns) {
      const { type, pages, values } = head.columns[number];
      this.withIds(number);
      if (type !== TEXT_COLUMN) this.openTyped(number);
      else if (isWhole || pages.length === 1) this.openText(number, pages);
      else marks.set(number, exports.watchColumn(number, values));
    }
    if (marks.size > 0) exports.markValues(this.putSet(rows));
    for (const [number, at] of marks) {
      const isUsed = ({ from, to }: Page): boolean => kernel.memory.subarray(at + from, at + to).includes(1);
      this.openText(number, head.columns[number].pages.filter(isUsed));
    }
    const offsetsAt = exports.allocate((head.rows + 1) * 4);
    const textAt = exports.allocate(head.rawBytes);
    exports.rebuild(this.putSet(rows), textAt, offsetsAt);
    const offsets = new Uint32Array(kernel.memory.buffer, offsetsAt, head.rows + 1).slice();
    const text = Buffer.allocUnsafeSlow(offsets[head.rows]);
    kernel.memory.copy(text, 0, textAt, textAt + text.length);
    exports.freeFrom(offsetsAt);
    this.inflatedBytes = Math.max(this.inflatedBytes, text.length);
    return { text, offsets };
  }

  private putPart(part: Part): number {
    return this.put(contentOf(part));
  }

  private floatsAt(name: NumbersName): number {
    const at = this.floats.get(name) ?? this.exports.readFloats(this.putPart(this.head.numbers[name]), this.head.rows);
    this.floats.set(name, at);
    return at;
  }

  private idsIn(part: Part, count: number, step: number): number {
    return part.size > 0 ? this.exports.readIds(this.putPart(part), count) : this.exports.evenIds(count, step);
  }

  private column(number: number): OpenColumn {
    this.open();
    this.columns[number] ??= { ids: 0, rowIds: 0, lines: 0, isTyped: false, pages: new Set() };
    return this.columns[number];
  }

  private withIds(number: number): OpenColumn {
    const column = this.column(number);
    const { ids, cells, values } = this.head.columns[number];
    column.ids ||= this.idsIn(ids, cells, values > 1 ? 1 : 0);
    this.exports.setIds(number, column.ids);
    return column;
  }

  private inflatePage(number: number, page: Page): void {
    const { from, to, textAt, part } = page;
    const { exports } = this;
    const column = this.column(number);
    if (column.pages.size === 0) {
      const { pages, values, extra } = this.head.columns[number];
      const last = pages[pages.length - 1];
      exports.setText(number, exports.allocate(last.textAt + last.part.size), exports.allocate((values + 1) * 4));
      if (extra.size > 0) column.lines = exports.readNumbers(this.putPart(extra), values);
    }
    this.kernel.memory.set(contentOf(part), exports.textOf(number) + textAt);
    if (exports.findOffsets(number, textAt, from, to, column.lines)) this.unicodePages.add(page);
    this.inflatedBytes += part.size;
  }

  private openTyped(number: number): void {
    const { exports } = this;
    const column = this.column(number);
    if (column.isTyped) return;
    column.isTyped = true;
    const { type, values, extra, pages } = this.head.columns[number];
    const stored = contentOf(pages[0].part);
    const at = this.put(stored);
    if (type === TIME_COLUMN) {
      const times = exports.wallTimes(this.rowIds(number), this.floatsAt('times'), this.floatsAt('zones'));
      const fineDigits = stored.length > 0 ? exports.readNumbers(at, values) : 0;
      exports.setTyped(number, type, this.putPart(extra), times, fineDigits);
    } else if (type === HEX_COLUMN) {
      const digitsAt = 2 + stored[0];
      exports.setTyped(number, type, at, at + digitsAt, (stored.length - digitsAt) / values);
    } else {
      exports.setTyped(number, type, at, exports.readNumbers(type === NUMBER_COLUMN ? at + 1 : at, values), 0);
    }
  }
}
