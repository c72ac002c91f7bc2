import { BOOLEAN } from '../../arguments.js';
import { joinColumns } from '../../columns.js';
import type { Columns, CommandDefinition } from '../../command.js';
import { isInternal, type Row } from '../../row.js';
import { pagesOf } from '../../run.js';
import { visibleFields } from '../../search-text.js';
import { runSubsearch } from '../../subsearch.js';
import { limitOf, SUBSEARCH_OPTIONS } from './added-search.js';

export const appendcols: CommandDefinition = {
  name: 'appendcols',
  syntax: 'appendcols [override=BOOL] [maxout=N] [SUBSEARCH]',
  summary: 'Adds the fields of a subsearch: its first row to the first row, its second to the second, and so on.',
  example: 'error | stats count as errors | appendcols [search * | stats count as total]',
  parse(args) {
    const options = args.options({ ...SUBSEARCH_OPTIONS, override: BOOLEAN });
    const pipeline = args.subsearch();
    const merge = (row: Row, other: Row | undefined): Row => {
      for (const [name, value] of other ? visibleFields(other) : [])
        if (options.override || !row.has(name)) row.set(name, value);
      return row;
    };
    return {
      kind: 'sequential',
      needs: (after) => after,
      start(environment) {
        let added: Columns;
        return {
          columns: (before) => joinColumns(before, added),
          async *run(input) {
            const { rows, columns } = await runSubsearch(pipeline, environment, limitOf('appendcols', options.maxout));
            added = columns?.filter((name) => !isInternal(name));
            let next = 0;
            for await (const page of input) yield page.map((row) => merge(row, rows[next++]));
            yield* pagesOf(rows.slice(next).map((other) => merge(new Map(), other)));
          },
        };
      },
    };
  },
};
