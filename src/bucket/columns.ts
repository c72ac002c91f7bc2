/**
 * How a search reads a *block*: a slice that keeps its events as skeletons and columns. Each method reads and decodes only
 * what it needs, and throws an error that passes `isUnreadable` if that is damaged.
 */

import type { Stream } from '../event/events.js';
import type { Skeleton } from '../event/skeleton.js';
import type { EventSet } from './event-set.js';
import type { Slice } from './slice.js';

export const SKELETONS = -1;

/** Sets of rows are numbered from the block's first event. */
export interface ColumnBlock {
  readonly count: number;
  readonly skeletonCount: number;
  readonly skeletons: readonly Skeleton[];
  /** How much of the events' text has been decoded, for the search statistics. */
  readonly inflatedBytes: number;

  skeletonIds(): Promise<RowIds>;
  streams(): Promise<{ readonly streams: readonly Stream[]; readonly ids: RowIds }>;
  /** Two rows with the same id have the same value. A row whose skeleton lacks the column has no id. */
  columnIds(column: number): Promise<RowIds>;
  /**
   * The values of these rows, which must have the column, or by default the value of each id. The strings share memory
   * with their neighbours, so copy any that you keep.
   */
  valuesAt(column: number, rows?: ArrayLike<number>): Promise<string[]>;

  /** The rows that have the needle within one literal or value, of these units. */
  find(needle: Needle, units: readonly number[]): Promise<EventSet>;
  /** The column that a unit is part of, or `SKELETONS`. */
  columnOf(unit: number): number;

  rowsWhere(among: EventSet, ids: RowIds, isPicked: (id: number) => boolean): EventSet;
  /** Makes a group of the rows that have the same id in every key. With `after`, it adds to earlier groups of other rows. */
  group(rows: EventSet, keys: readonly RowIds[], after?: RowIds): Groups;

  /** The block's events, of which only `rows` have any text. The result is usable until `close`. */
  events(rows?: EventSet): Promise<Slice>;
  close(): void;
}

/** A number below `size` for each row, or -1. It is usable until its block is closed. */
export interface RowIds {
  readonly size: number;
  /** Valid only until the block is next used. */
  view(): Int32Array;
}

export interface Groups {
  /** Each row's group. The new groups have the highest numbers. */
  readonly ids: RowIds;
  /** Each new group's first row, and its number of rows. */
  readonly firsts: Uint32Array;
  readonly weights: Uint32Array;
}

/** Text to look for. It must cut no token at either end, unless that end is open. */
export interface Needle {
  /** In lower case, unless `matchCase` is set. */
  readonly text: string;
  readonly isOpenBefore?: boolean;
  readonly isOpenAfter?: boolean;
  readonly matchCase?: boolean;
  /** The size in bytes of the token that the text starts. */
  readonly size?: number;
  /** An address need only be clear of ASCII letters and digits. Others may be found too. */
  readonly isAddress?: boolean;
}

/** Where one block has a term. It is plain data, so it can be sent to a worker. */
export interface Place {
  /** The block's number in its bucket. */
  readonly block: number;
  /** Numbers for `ColumnBlock.find`. A unit is the block's skeletons, or a part of one column. */
  readonly units: number[];
  /** Whether some event has the term only in a decoding. */
  isHidden: boolean;
  /** How many events have the term, if that is known. */
  count: number | undefined;
}

export function idsAt(ids: RowIds, rows: ArrayLike<number>): Int32Array {
  const all = ids.view();
  const found = new Int32Array(rows.length);
  for (let i = 0; i < found.length; i++) found[i] = all[rows[i]];
  return found;
}
