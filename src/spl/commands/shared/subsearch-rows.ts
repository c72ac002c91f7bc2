/** Runs the subsearch of `append`, `appendcols` or `join`, whose rows are used as rows and not as a clause. */

import type { Columns, Environment, Output, Pipeline, SequentialCommand } from '../../command.js';
import { COUNT, TEXT } from '../../parse/arguments.js';
import { joinColumns } from '../../rows/columns.js';
import type { RequiredFields } from '../../rows/required-fields.js';
import type { Pages } from '../../rows/row.js';
import { RowBuffer } from '../../runtime/row-buffer.js';
import { firstRows, outputOf } from '../../runtime/run.js';

/** `maxtime` and `timeout` are accepted but have no effect, because a subsearch has no time limit. */
export const SUBSEARCH_OPTIONS = { maxout: COUNT, maxtime: TEXT, timeout: TEXT };

export function runSubsearch(
  pipeline: Pipeline,
  environment: Environment,
  maxout: number | undefined,
  wanted?: RequiredFields,
): Output {
  const output = environment.run(pipeline, wanted);
  return outputOf(firstRows(output, maxout || Number.POSITIVE_INFINITY), output.columns);
}

/** Buffers a subsearch and combines it with the input. It runs first, since the first page needs its columns. */
export function appending(
  pipeline: Pipeline,
  options: { readonly maxout?: number },
  combine: (input: Pages, added: RowBuffer) => Pages,
  keepsColumn = (_name: string): boolean => true,
): SequentialCommand {
  return {
    kind: 'sequential',
    requiredFields: (after) => after,
    start(environment) {
      let added: Columns;
      return {
        columns: (before) => joinColumns(before, added),
        run(input) {
          const output = runSubsearch(pipeline, environment, options.maxout, environment.requiredAfter);
          return RowBuffer.over(output, environment.memory, (buffer) => {
            added = output.columns()?.filter(keepsColumn);
            return combine(input, buffer);
          });
        },
      };
    },
  };
}
