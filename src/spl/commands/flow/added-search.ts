/** What `append`, `appendcols` and `join` share: a subsearch whose rows are used as they are. */

import { COUNT, TEXT } from '../../arguments.js';
import { MAX_SUBSEARCH_ROWS, type SubsearchLimit } from '../../subsearch.js';

/** A subsearch here has no time limit, so the last two are accepted and do nothing. */
export const SUBSEARCH_OPTIONS = { maxout: COUNT, maxtime: TEXT, timeout: TEXT };

export function limitOf(command: string, maxout: number | undefined): SubsearchLimit {
  return {
    subject: `The subsearch of ${command}`,
    rows: maxout === 0 ? Number.POSITIVE_INFINITY : (maxout ?? MAX_SUBSEARCH_ROWS),
    advice: `Narrow it, or write "${command} maxout=0" for all.`,
  };
}
