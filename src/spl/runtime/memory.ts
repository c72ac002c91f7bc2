/** The one budget for all that a search and its subsearches keep in memory. Past it, the search fails or spills. */

import { LogidxError } from '../../base/errors.js';
import { formatBytes } from '../../base/text.js';
import { keepRow, type Pages, type Row } from '../rows/row.js';
import { heapLimit, noteAllocation } from './heap-guard.js';

/** It leaves room in a heap of 512 MiB for reading buckets, and for garbage not yet collected. */
export const MAX_SEARCH_BYTES = 320 * 1024 * 1024;
/** A smaller heap leaves the same share, since a `Map` that grows takes a large piece at once. */
const SHARE_OF_HEAP = 5 / 8;
/** Below this the heap is not asked for its size, which takes time at a search's start. */
const SMALL_BYTES = 8 * 1024 * 1024;

export const FEWER_ROWS = 'Narrow the search, or keep only the fields that you need with "| table" before it.';

function searchLimit(): number {
  return Math.min(MAX_SEARCH_BYTES, heapLimit() * SHARE_OF_HEAP);
}

interface Usage {
  bytes: number;
  readonly accounts: Set<MemoryAccount>;
}

/** A search's budget, as one part of the search draws on it. */
export class MemoryScope {
  private readonly accounts: MemoryAccount[] = [];

  constructor(private readonly usage: Usage = { bytes: 0, accounts: new Set() }) {}

  /** What the whole search holds. */
  get searchBytes(): number {
    return this.usage.bytes;
  }

  /** Whether the search could hold this much more. */
  hasRoomFor(bytes: number): boolean {
    const total = this.usage.bytes + bytes;
    return total <= SMALL_BYTES || total <= searchLimit();
  }

  /** Another scope on the same budget. */
  fork(): MemoryScope {
    return new MemoryScope(this.usage);
  }

  /** `advice` is the remedy of the error, as whole sentences. */
  account(holder: string, advice = FEWER_ROWS): MemoryAccount {
    const account = new MemoryAccount(this.usage, holder, advice);
    this.accounts.push(account);
    this.usage.accounts.add(account);
    return account;
  }

  /** Gives back all that its accounts hold. */
  release(): void {
    for (const account of this.accounts.splice(0)) {
      account.clear();
      this.usage.accounts.delete(account);
    }
  }
}

/** What one command holds. */
export class MemoryAccount {
  bytes = 0;

  constructor(
    private readonly usage: Usage,
    readonly holder: string,
    readonly advice: string,
  ) {}

  /** A negative number gives memory back. */
  add(bytes: number): void {
    this.bytes += bytes;
    this.usage.bytes += bytes;
    if (bytes <= 0) return;
    noteAllocation(bytes);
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

/** All of the rows, for a command that must see the last before it gives the first. */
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
