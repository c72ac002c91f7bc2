import type { Columns, CommandDefinition } from '../command.js';
import { BOOLEAN } from '../parse/arguments.js';
import { joinColumns } from '../rows/columns.js';
import type { Pages } from '../rows/row.js';
import { RowBuffer } from '../runtime/row-buffer.js';
import { runAdded, SUBSEARCH_OPTIONS } from './shared/added-search.js';

export const append: CommandDefinition = {
  name: 'append',
  syntax: 'append [maxout=N] [SUBSEARCH]',
  summary: 'Adds the rows of a subsearch at the end.',
  example: 'error | stats count | append [search warning | stats count]',
  parse(args) {
    const options = args.options({ ...SUBSEARCH_OPTIONS, extendtimerange: BOOLEAN });
    const pipeline = args.subsearch();
    return {
      kind: 'sequential',
      requiredFields: (after) => after,
      start(environment) {
        let added: Columns;
        return {
          columns: (before) => joinColumns(before, added),
          run(input) {
            // It runs first, since the columns must be known with the first page.
            const output = runAdded(pipeline, environment, options.maxout);
            async function* both(buffer: RowBuffer): Pages {
              added = output.columns();
              yield* input;
              yield* buffer.pages();
            }
            return RowBuffer.over(output, both, environment.memory);
          },
        };
      },
    };
  },
};
