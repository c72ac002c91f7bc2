/** How `context-groups.ts` asks for the neighbours of matches, from a store or from files. */

import type { Origin } from '../../fields/computed-fields.js';
import type { Row } from '../../spl/rows/row.js';

export interface Match {
  readonly row: Row;
  readonly origin: Origin;
  /** Its position among the results. */
  readonly rank: number;
  /** Set once it is in a group. */
  isPlaced?: boolean;
}

/** Consecutive events of one source, in its order. */
export interface RowGroup {
  /** That of its first match among the results. */
  readonly rank: number;
  pages(): AsyncIterable<Row[]> | Iterable<Row[]>;
}

export interface GroupFinder {
  /** The groups are valid until the next call. */
  groupsOf(bySource: ReadonlyMap<string, readonly Match[]>): Promise<RowGroup[]>;
  close?(): void;
}
