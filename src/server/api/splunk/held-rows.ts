/** The results of a search, kept to be read in any order. All but the last few wait on disk. */

import { LogidxError } from '../../../base/errors.js';
import { Spill } from '../../../base/spill.js';
import { formatBytes } from '../../../base/text.js';
import type { Columns } from '../../../spl/command.js';
import { MAX_COLUMNS, MAX_FIELD_NAME_BYTES, MAX_JOB_BYTES } from '../../limits.js';
import { sizeOf } from '../../searching/result-size.js';
import type { PlainRow, Rows } from '../../searching/searcher.js';

const MAX_BYTES_IN_MEMORY = 64 * 1024;

interface Page {
  readonly first: number;
  readonly count: number;
  readonly bytes: number;
  load(): readonly PlainRow[];
}

export class HeldRows {
  count = 0;
  bytes = 0;
  private columns: Columns;
  private columnBytes = 0;
  private readonly names = new Set<string>();
  private nameBytes = 0;
  private readonly spilled: Page[] = [];
  private recent: PlainRow[] = [];
  private recentBytes = 0;
  private spill: Spill | undefined;
  /** Whoever made it, and each reader. */
  private holders = 1;

  /** If there are more than a table can have, not all are listed. */
  get fields(): readonly string[] {
    return this.columns ?? [...this.names].sort();
  }

  get bytesInMemory(): number {
    return this.recentBytes + this.nameBytes + this.columnBytes;
  }

  /** Those that the search's commands have set, if any have. */
  setColumns(columns: Columns): void {
    this.columnBytes = checkedNameBytes(sizeOf(columns));
    this.columns = columns;
  }

  add({ rows, bytes, columns }: Rows): void {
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

  /** The pages that hold these rows now. Rows that are added later are not among them. */
  read(from: number, to: number): { readonly sizes: readonly number[]; readonly pages: Iterable<readonly PlainRow[]> } {
    const wanted = [...this.spilled, this.recentPage()].filter(
      ({ first, count }) => count > 0 && first < to && first + count > from,
    );
    function* pages(): Generator<readonly PlainRow[]> {
      for (const { first, count, load } of wanted)
        yield load().slice(Math.max(from - first, 0), Math.min(to - first, count));
    }
    return { sizes: wanted.map(({ bytes }) => bytes), pages: pages() };
  }

  /** Keeps the rows, even if their job is deleted meanwhile. */
  async whileHeld(use: () => Promise<void>): Promise<void> {
    this.holders++;
    await use().finally(() => this.release());
  }

  release(): void {
    if (--this.holders === 0) this.spill?.close();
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
