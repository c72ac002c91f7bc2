/** The fixed inputs of a search. They are plain data, so that its worker threads and other nodes get the same. */

import type { TimeRange } from '../spl/context.js';
import type { Direction } from './scan/order.js';

export interface SearchSettings {
  /** Microseconds. */
  readonly now: number;
  readonly zoneName: string | undefined;
  /** The time range given outside the query, as by `--earliest`. */
  readonly requested: TimeRange;
  readonly direction: Direction;
  /** Ignores filters and lexicons. */
  readonly scan: boolean;
  /** Every match must have one of these terms. They do not apply to subsearches. */
  readonly terms?: readonly string[];
  /** Keeps `_origin` in rows, so that their neighbours can be found. */
  readonly keepsOrigin?: boolean;
  /** Reads frozen buckets in their archives, and remote ones without the cache. */
  readonly isDirect?: boolean;
  /** Whether `requested` counts from `newest` or `oldest`. */
  readonly countsFromData?: boolean;
  /** Any few matches will do, so files need not all be read to find the first in order. */
  readonly isSample?: boolean;
  /** Fixes the number of worker threads. */
  readonly workers?: number;
  readonly maxWaitingBytes?: number;
}

/** What the holder of a token may search. `StoreView` enforces it. */
export interface Scope {
  /** Absent means all indexes. */
  readonly indexes?: readonly string[];
  /** Absent means all lookups. */
  readonly lookups?: readonly string[];
  readonly mayWrite: boolean;
}
