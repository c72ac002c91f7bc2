/** The fields of a table's row that come from one of its columns. */

import type { TableLayout } from '../../event/events.js';
import type { Skeleton } from '../../event/skeleton.js';
import { QUOTED, TABLE } from '../../event/skeleton-codes.js';
import type { CellProof, Proof } from '../proof.js';
import { columnsOf } from './columns.js';

/** By whether the cell is quoted, and whether an empty one shows that the row lacks the field. */
const READERS = [false, true].map((isQuoted) =>
  [undefined, null].map(
    (ifEmpty): CellProof['read'] =>
      (value) =>
        (isQuoted ? value.replaceAll('""', '"') : value).trim() || ifEmpty,
  ),
);

export function cellProofs({ grammar, holes }: Skeleton, name: string, table: TableLayout): Proof[] {
  const columns = columnsOf(table);
  const hole = grammar === TABLE && name !== '_level' ? columns.named(name) : -1;
  if (hole < 0 || hole >= holes.length) return [];
  // A row's message may give the field instead, and so may a line of text among the rows.
  const hasNoOther = columns.roles.message < 0 && holes.length * 2 > table.columns.length && name !== 'level';
  return [{ hole, read: READERS[Number(holes[hole].role === QUOTED)][Number(hasNoOther)] }];
}
