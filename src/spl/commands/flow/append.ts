import { BOOLEAN } from '../../arguments.js';
import { joinColumns } from '../../columns.js';
import type { Columns, CommandDefinition } from '../../command.js';
import { pagesOf } from '../../run.js';
import { runSubsearch } from '../../subsearch.js';
import { limitOf, SUBSEARCH_OPTIONS } from './added-search.js';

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
      needs: (after) => after,
      start(environment) {
        let added: Columns;
        return {
          columns: (before) => joinColumns(before, added),
          async *run(input) {
            // It runs first, since the columns must be known with the first page.
            const { rows, columns } = await runSubsearch(pipeline, environment, limitOf('append', options.maxout));
            added = columns;
            yield* input;
            yield* pagesOf(rows);
          },
        };
      },
    };
  },
};
