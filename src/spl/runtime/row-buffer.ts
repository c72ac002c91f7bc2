/** Buffers any number of rows for a command that must see them all first. Rows that do not fit spill to disk. */

import { Spill } from '../../base/spill.js';
import { detached } from '../../base/text.js';
import { keepRow, type Pages, type Row } from '../rows/row.js';
import { trackAllocation } from './heap-guard.js';
import type { MemoryAccount, MemoryScope } from './memory.js';
import { PAGE_ROWS } from './run.js';

/** A buffer starts to spill once the whole search holds more than this. */
export const MAX_BUFFERED_BYTES = 48 * 1024 * 1024;
/** Pages are small because a merge sort keeps one page of every run in memory. */
export const MAX_PAGE_BYTES = 128 * 1024;
const NAME_BYTES = 80;

export class RowBuffer {
  /** The name of every field in any row, in the order first seen. */
  readonly names = new Set<string>();
  private readonly loaders: (() => Row[])[] = [];
  private page: Row[] = [];
  private pageBytes = 0;
  private readonly held: MemoryAccount;
  private spill: Spill | undefined;

  constructor(
    private readonly memory: MemoryScope,
    private readonly maxBytes = MAX_BUFFERED_BYTES,
  ) {
    this.held = memory.account('a command that waits for its last row');
  }

  /** Buffers all of the input, yields the pages that `use` makes from the buffer, and then closes the buffer. */
  static async *over(input: Pages, memory: MemoryScope, use: (buffer: RowBuffer) => Pages | Iterable<Row[]>): Pages {
    const buffer = new RowBuffer(memory);
    try {
      for await (const page of input) for (const row of page) buffer.add(row);
      yield* use(buffer);
    } finally {
      buffer.close();
    }
  }

  get pageCount(): number {
    this.endPage();
    return this.loaders.length;
  }

  add(row: Row): void {
    for (const name of row.keys()) {
      if (this.names.has(name)) continue;
      this.held.add(NAME_BYTES + name.length);
      this.names.add(detached(name));
    }
    this.pageBytes += keepRow(row);
    if (this.page.push(row) === PAGE_ROWS || this.pageBytes > MAX_PAGE_BYTES) this.endPage();
  }

  /** Yields fresh copies of the rows, so a caller may change them and read the buffer again. */
  *pages(from = 0, to = this.pageCount): Generator<Row[]> {
    for (let i = from; i < to; i++) yield this.loaders[i]();
  }

  *rows(from?: number, to?: number): Generator<Row, undefined> {
    for (const page of this.pages(from, to)) yield* page;
  }

  *pagesReversed(): Generator<Row[]> {
    for (let i = this.pageCount - 1; i >= 0; i--) yield this.loaders[i]().reverse();
  }

  close(): void {
    this.spill?.close();
  }

  private endPage(): void {
    const { page } = this;
    if (page.length === 0) return;
    const wanted = this.memory.searchBytes + this.pageBytes;
    // `canHold` adds to the current use, so this spills at half the budget. The rest is for commands that cannot.
    if (wanted > this.maxBytes || !this.memory.canHold(wanted)) this.spill ??= new Spill();
    if (!this.spill) this.held.add(this.pageBytes);
    this.loaders.push(this.spill ? tracking(this.spill.put(page), this.pageBytes) : copier(page));
    this.page = [];
    this.pageBytes = 0;
  }
}

function tracking(load: () => Row[], bytes: number): () => Row[] {
  return () => {
    trackAllocation(bytes);
    return load();
  };
}

function copier(page: readonly Row[]): () => Row[] {
  return () => page.map((row) => new Map(row));
}
