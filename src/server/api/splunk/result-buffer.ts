/** Buffers the results of a search, so that any range can be read later. All but the last few are kept on disk. */

import { LogidxError } from '../../../base/errors.js';
import { Spill } from '../../../base/spill.js';
import { formatBytes } from '../../../base/text.js';
import type { RowsFrame } from '../../../search/api.js';
import type { Columns } from '../../../spl/command.js';
import type { Row } from '../../../spl/rows/row.js';
import { MAX_COLUMNS, MAX_FIELD_NAME_BYTES, MAX_JOB_BYTES } from '../../limits.js';
import { sizeOf } from '../../searching/result-size.js';

const MAX_BYTES_IN_MEMORY = 64 * 1024;

interface Page {
  readonly first: number;
  readonly count: number;
  readonly bytes: number;
  load(): readonly Row[];
}

export class ResultBuffer {
  count = 0;
  bytes = 0;
  private columns: Columns;
  private columnBytes = 0;
  private readonly names = new Set<string>();
  private nameBytes = 0;
  private readonly spilled: Page[] = [];
  private recent: Row[] = [];
  private recentBytes = 0;
  private spill: Spill | undefined;
  /** One reference for the buffer's creator, and one for each reader. */
  private references = 1;

  /** The results' field names. The list stops growing once it exceeds `MAX_COLUMNS`. */
  get fields(): readonly string[] {
    return this.columns ?? [...this.names].sort();
  }

  get bytesInMemory(): number {
    return this.recentBytes + this.nameBytes + this.columnBytes;
  }

  /** Sets the columns that the search's commands have fixed, if any have. */
  setColumns(columns: Columns): void {
    this.columnBytes = checkedNameBytes(sizeOf(columns));
    this.columns = columns;
  }

  add({ rows, bytes = 0, columns }: RowsFrame): void {
    if (this.bytes + bytes > MAX_JOB_BYTES) throw tooLarge();
    this.setColumns(columns);
    for (const row of rows) {
      for (const [name] of row) {
        if (this.names.size > MAX_COLUMNS || this.names.has(name)) continue;
        this.nameBytes = checkedNameBytes(this.nameBytes + sizeOf(name));
        this.names.add(name);
      }
      this.recent.push(row);
    }
    this.count += rows.length;
    this.bytes += bytes;
    this.recentBytes += bytes;
    if (this.recentBytes <= MAX_BYTES_IN_MEMORY) return;
    this.spill ??= new Spill();
    this.spilled.push({ ...this.recentPage(), load: this.spill.put(this.recent) });
    this.recent = [];
    this.recentBytes = 0;
  }

  /** A snapshot of the pages that hold this range of rows. Rows that are added later are not included. */
  read(from: number, to: number): { readonly sizes: readonly number[]; readonly pages: Iterable<readonly Row[]> } {
    const wanted = [...this.spilled, this.recentPage()].filter(
      ({ first, count }) => count > 0 && first < to && first + count > from,
    );
    function* pages(): Generator<readonly Row[]> {
      for (const { first, count, load } of wanted)
        yield load().slice(Math.max(from - first, 0), Math.min(to - first, count));
    }
    return { sizes: wanted.map(({ bytes }) => bytes), pages: pages() };
  }

  /** Keeps the rows until `use` has finished, even if their job is deleted meanwhile. */
  async retainDuring(use: () => Promise<void>): Promise<void> {
    this.references++;
    await use().finally(() => this.release());
  }

  release(): void {
    if (--this.references === 0) this.spill?.close();
  }

  private recentPage(): Page {
    const { recent } = this;
    return { first: this.count - recent.length, count: recent.length, bytes: this.recentBytes, load: () => recent };
  }
}

function tooLarge(): LogidxError {
  return new LogidxError('LIMIT_EXCEEDED', {
    message: `The results take more than the ${formatBytes(MAX_JOB_BYTES)} that the server holds for one search.`,
    remedy: 'Export them as json, or as csv with the fields named by "| table". Those are streamed, and have no limit.',
  });
}

function checkedNameBytes(bytes: number): number {
  if (bytes <= MAX_FIELD_NAME_BYTES) return bytes;
  throw new LogidxError('LIMIT_EXCEEDED', {
    message: `The names of the results' fields take more than ${formatBytes(MAX_FIELD_NAME_BYTES)}.`,
    remedy: 'Export the results as JSON, or name the fields with "| table".',
  });
}
