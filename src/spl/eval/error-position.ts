/** Runs `work`, and points any error from a nested regex, format or query at `offset` in the outer query. */

import { LogidxError } from '../../base/errors.js';
import type { QueryCursor } from '../../match/cursor.js';

export function withErrorAt<T>(cursor: QueryCursor, offset: number, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof LogidxError) || error.location?.query === cursor.text) throw error;
    return cursor.fail(error.message, error.remedy, offset);
  }
}
