/** Stops a command that would keep more in memory than a search may, rather than letting the process die. */

import { LogidxError } from '../base/errors.js';
import { formatBytes } from '../base/text.js';
import { keepRow, type Pages, type Row } from './row.js';

/** Half of what a whole search may take. The rest is for reading buckets, and for garbage not yet collected. */
export const MAX_COMMAND_BYTES = 256 * 1024 * 1024;

export const FEWER_ROWS = 'Narrow the search, or keep only the fields that you need with "| table" before it.';

export class MemoryBudget {
  private bytes = 0;

  /** `advice` is the remedy of the error, as whole sentences. */
  constructor(
    private readonly command: string,
    private readonly advice: string,
  ) {}

  /** A negative number gives memory back. */
  add(bytes: number): void {
    this.bytes += bytes;
    if (this.bytes <= MAX_COMMAND_BYTES) return;
    throw new LogidxError('LIMIT_EXCEEDED', {
      message: `${this.command} needs more than the ${formatBytes(MAX_COMMAND_BYTES)} of memory that one command may use.`,
      remedy: this.advice,
    });
  }
}

/** All of the rows, for a command that must see the last before it gives the first. */
export async function holdRows(input: Pages, command: string): Promise<Row[]> {
  const budget = new MemoryBudget(command, FEWER_ROWS);
  const rows: Row[] = [];
  for await (const page of input) {
    for (const row of page) {
      budget.add(keepRow(row));
      rows.push(row);
    }
  }
  return rows;
}
