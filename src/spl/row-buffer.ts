/** Keeps any number of rows for a command that must see them all first. Those that do not fit wait on disk. */

import { Spill } from '../base/spill.js';
import { keepRow, type Pages, type Row } from './row.js';
import { PAGE_ROWS } from './run.js';

export const MAX_BUFFERED_BYTES = 48 * 1024 * 1024;
/** Small, since a merge has one page of every run in memory. */
const MAX_PAGE_BYTES = 512 * 1024;

export class RowBuffer {
  /** Of every field that some row has, in the order that they were first seen. */
  readonly names = new Set<string>();
  private readonly loaders: (() => Row[])[] = [];
  private page: Row[] = [];
  private pageBytes = 0;
  private bytes = 0;
  private spill: Spill | undefined;

  constructor(private readonly maxBytes = MAX_BUFFERED_BYTES) {}

  /** Reads all of the input, and then gives what `use` makes of it. */
  static async *over(input: Pages, use: (buffer: RowBuffer) => Pages | Iterable<Row[]>): Pages {
    const buffer = new RowBuffer();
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
    for (const name of row.keys()) this.names.add(name);
    this.pageBytes += keepRow(row);
    if (this.page.push(row) === PAGE_ROWS || this.pageBytes > MAX_PAGE_BYTES) this.endPage();
  }

  /** Each reading gives copies of its own. */
  *pages(from = 0, to = this.pageCount): Generator<Row[]> {
    for (let i = from; i < to; i++) yield this.loaders[i]();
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
    this.bytes += this.pageBytes;
    if (this.bytes > this.maxBytes) this.spill ??= new Spill();
    this.loaders.push(this.spill ? this.spill.put(page) : copier(page));
    this.page = [];
    this.pageBytes = 0;
  }
}

function copier(page: readonly Row[]): () => Row[] {
  return () => page.map((row) => new Map(row));
}
