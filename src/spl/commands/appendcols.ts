import { BOOLEAN } from '../parse/arguments.js';
import { isInternal, type Pages, type Row } from '../rows/row.js';
import type { RowBuffer } from '../runtime/row-buffer.js';
import { pagesOf } from '../runtime/run.js';
import { visibleFields } from '../runtime/search-text.js';
import type { CommandDefinition } from './definition.js';
import { appending, SUBSEARCH_OPTIONS } from './shared/subsearch-rows.js';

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
    async function* merged(input: Pages, added: RowBuffer): Pages {
      const others = added.rows();
      for await (const page of input) yield page.map((row) => merge(row, others.next().value));
      for await (const page of pagesOf(others)) yield page.map((other) => merge(new Map(), other));
    }
    return appending(pipeline, options, merged, (name) => !isInternal(name));
  },
};
