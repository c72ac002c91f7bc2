/** What `append`, `appendcols` and `join` share: a subsearch whose rows are used as they are. */

import type { Environment, Output, Pipeline } from '../../environment.js';
import { COUNT, TEXT } from '../../parse/arguments.js';
import { firstRows, outputOf } from '../../runtime/run.js';

/** A subsearch here has no time limit, so the last two are accepted and do nothing. */
export const SUBSEARCH_OPTIONS = { maxout: COUNT, maxtime: TEXT, timeout: TEXT };

export function runAdded(pipeline: Pipeline, environment: Environment, maxout: number | undefined): Output {
  const output = environment.run(pipeline);
  return outputOf(firstRows(output, maxout || Number.POSITIVE_INFINITY), output.columns);
}
