/** Stands in for `_raw` where only one regex reads it, with a shorter text in which the regex finds the same. */

import type { Skeleton } from '../event/skeleton.js';
import { MESSAGE } from '../event/skeleton-codes.js';
import type { ColumnField, Reading, StreamKind } from './column-fields.js';

/** Each is ASCII letters and digits, in any case. */
export interface RegexWords {
  /** Every match has this. */
  readonly required: string | undefined;
  /** Every match starts with this, and depends on no text before it. */
  readonly opening: string | undefined;
}

export function regexSubject({ required, opening }: RegexWords): ColumnField {
  const noMatch: Reading[] = required
    ? [{ columns: [], isCostly: false, unlessHas: required, read: () => undefined }]
    : [];
  const byColumn: Reading[] = [];
  const inMessage = (column: number): Reading => {
    byColumn[column] ??= {
      columns: [column],
      isCostly: true,
      unlessHas: opening,
      exceptIn: column,
      read: ([text]) => text,
    };
    return byColumn[column];
  };
  const kind: StreamKind = {
    readingsOf({ holes, end }: Skeleton) {
      const last = holes.at(-1);
      return opening && last?.role === MESSAGE && end === '' ? [...noMatch, inMessage(last.column)] : noMatch;
    },
  };
  return { valueOf: () => undefined, kindOf: () => kind };
}
