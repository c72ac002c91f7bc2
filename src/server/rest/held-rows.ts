/** The results of a search, kept to be read in any order. All but the first few wait on disk. */

import { Spill } from '../../base/spill.js';
import type { Columns } from '../../spl/command.js';
import { textOf } from '../../spl/row.js';
import { MAX_COLUMNS } from '../limits.js';
import type { PlainRow } from '../searching/searcher.js';

const MAX_BYTES_IN_MEMORY = 64 * 1024;
const FIELD_BYTES = 12;

export class HeldRows {
  count = 0;
  bytes = 0;
  /** Those that the search's commands have set, if any have. */
  columns: Columns;
  private readonly names = new Set<string>();
  private readonly pages: { readonly first: number; readonly count: number; load(): readonly PlainRow[] }[] = [];
  private spill: Spill | undefined;
  /** Whoever made it, and each reader. */
  private holders = 1;

  /** If there are more than a table can have, not all are listed. */
  get fields(): readonly string[] {
    return this.columns ?? [...this.names].sort();
  }

  add(rows: readonly PlainRow[]): void {
    for (const row of rows) {
      for (const [name, value] of row) {
        if (this.names.size <= MAX_COLUMNS) this.names.add(name);
        this.bytes += FIELD_BYTES + name.length + textOf(value).length;
      }
    }
    if (this.bytes > MAX_BYTES_IN_MEMORY) this.spill ??= new Spill();
    this.pages.push({
      first: this.count,
      count: rows.length,
      load: this.spill ? this.spill.put(rows) : constant(rows),
    });
    this.count += rows.length;
  }

  *read(from: number, to: number): Generator<readonly PlainRow[]> {
    for (const { first, count, load } of this.pages)
      if (first < to && first + count > from) yield load().slice(Math.max(from - first, 0), to - first);
  }

  /** Keeps the rows, even if their job is deleted meanwhile. */
  async whileHeld(use: () => Promise<void>): Promise<void> {
    this.holders++;
    await use().finally(() => this.release());
  }

  release(): void {
    if (--this.holders === 0) this.spill?.close();
  }
}

/** Apart from `add`, whose closures would keep spilled rows in memory too. */
function constant(rows: readonly PlainRow[]): () => readonly PlainRow[] {
  return () => rows;
}
