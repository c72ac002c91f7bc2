/** The memory budget that a search shares with its subsearches. A search that exceeds it spills to disk or fails. */

import { LogidxError } from '../../base/errors.js';
import { formatBytes } from '../../base/text.js';
import { keepRow, type Pages, type Row } from '../rows/row.js';
import { heapLimit, trackAllocation } from './heap-guard.js';

/** Leaves enough of a 512 MiB heap for reading buckets, and for garbage that is not yet collected. */
export const MAX_SEARCH_BYTES = 320 * 1024 * 1024;
/** The budget's share of a smaller heap. The rest is headroom, since a growing `Map` allocates a lot at once. */
const SHARE_OF_HEAP = 5 / 8;
/** A search that uses less than this never asks for the heap's size, because asking slows its start. */
const SMALL_BYTES = 8 * 1024 * 1024;

export const FEWER_ROWS = 'Narrow the search, or keep only the fields that you need with "| table" before it.';

function searchLimit(): number {
  return Math.min(MAX_SEARCH_BYTES, heapLimit() * SHARE_OF_HEAP);
}

interface Usage {
  bytes: number;
  readonly accounts: Set<MemoryAccount>;
}

/** One command's view of the search's budget. Its accounts are released together when the command ends. */
export class MemoryScope {
  private readonly accounts: MemoryAccount[] = [];

  constructor(private readonly usage: Usage = { bytes: 0, accounts: new Set() }) {}

  /** The bytes that the whole search holds. */
  get searchBytes(): number {
    return this.usage.bytes;
  }

  /** Whether the search can hold this many more bytes within its budget. */
  canHold(bytes: number): boolean {
    const total = this.usage.bytes + bytes;
    return total <= SMALL_BYTES || total <= searchLimit();
  }

  /** Creates another scope that shares this budget. */
  fork(): MemoryScope {
    return new MemoryScope(this.usage);
  }

  /** Opens an account. If it is the largest when the budget runs out, the error names `holder` and gives `advice`. */
  account(holder: string, advice = FEWER_ROWS): MemoryAccount {
    const account = new MemoryAccount(this.usage, holder, advice);
    this.accounts.push(account);
    this.usage.accounts.add(account);
    return account;
  }

  /** Returns the memory of all this scope's accounts to the budget. */
  release(): void {
    for (const account of this.accounts.splice(0)) {
      account.clear();
      this.usage.accounts.delete(account);
    }
  }
}

/** The memory that one command has charged to the search's budget. */
export class MemoryAccount {
  bytes = 0;

  constructor(
    private readonly usage: Usage,
    readonly holder: string,
    readonly advice: string,
  ) {}

  /** Charges bytes, and throws if the search is then over budget. A negative number releases memory. */
  add(bytes: number): void {
    this.bytes += bytes;
    this.usage.bytes += bytes;
    if (bytes <= 0) return;
    trackAllocation(bytes);
    if (this.usage.bytes <= SMALL_BYTES || this.usage.bytes <= searchLimit()) return;
    const { holder, advice } = [...this.usage.accounts].reduce((a, b) => (b.bytes > a.bytes ? b : a), this);
    throw new LogidxError('LIMIT_EXCEEDED', {
      message: `The search needs more than the ${formatBytes(searchLimit())} of memory that one search may use, and ${holder} holds the most.`,
      remedy: advice,
    });
  }

  clear(): void {
    this.add(-this.bytes);
  }
}

/** Reads all rows into memory, for a command that must see the last row before it emits the first. */
export async function holdRows(input: Pages, memory: MemoryAccount): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const page of input) {
    for (const row of page) {
      memory.add(keepRow(row));
      rows.push(row);
    }
  }
  return rows;
}
