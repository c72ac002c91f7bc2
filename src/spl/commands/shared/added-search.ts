/** Runs the subsearch of `append`, `appendcols` or `join`, whose rows are used as rows and not as a clause. */

import type { Environment, Output, Pipeline } from '../../environment.js';
import { COUNT, TEXT } from '../../parse/arguments.js';
import { firstRows, outputOf } from '../../runtime/run.js';

/** `maxtime` and `timeout` are accepted but have no effect, because a subsearch has no time limit. */
export const SUBSEARCH_OPTIONS = { maxout: COUNT, maxtime: TEXT, timeout: TEXT };

export function runAdded(pipeline: Pipeline, environment: Environment, maxout: number | undefined): Output {
  const output = environment.run(pipeline);
  return outputOf(firstRows(output, maxout || Number.POSITIVE_INFINITY), output.columns);
}
