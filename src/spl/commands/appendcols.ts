import type { Columns, CommandDefinition } from '../command.js';
import { BOOLEAN } from '../parse/arguments.js';
import { joinColumns } from '../rows/columns.js';
import { isInternal, type Pages, type Row } from '../rows/row.js';
import { RowBuffer } from '../runtime/row-buffer.js';
import { pagesOf } from '../runtime/run.js';
import { visibleFields } from '../runtime/search-text.js';
import { runAdded, SUBSEARCH_OPTIONS } from './shared/added-search.js';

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
      requiredFields: (after) => after,
      start(environment) {
        let added: Columns;
        return {
          columns: (before) => joinColumns(before, added),
          run(input) {
            const output = runAdded(pipeline, environment, options.maxout);
            async function* merged(buffer: RowBuffer): Pages {
              added = output.columns()?.filter((name) => !isInternal(name));
              const others = buffer.rows();
              for await (const page of input) yield page.map((row) => merge(row, others.next().value));
              for await (const page of pagesOf(others)) yield page.map((other) => merge(new Map(), other));
            }
            return RowBuffer.over(output, merged, environment.memory);
          },
        };
      },
    };
  },
};
