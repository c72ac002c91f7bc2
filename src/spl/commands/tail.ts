import { COUNT } from '../parse/arguments.js';
import { keepRow, type Row } from '../rows/row.js';
import { pagesOf } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';
import { DEFAULT_ROWS } from './head.js';

export const tail: CommandDefinition = {
  name: 'tail',
  syntax: 'tail [N]',
  summary: 'Keeps the last N rows, 10 by default, in reverse order. Of events, those are the oldest.',
  example: 'error | tail 5',
  parse(args) {
    const options = args.options({ limit: COUNT });
    const limit = args.count() ?? options.limit ?? DEFAULT_ROWS;
    return {
      kind: 'sequential',
      requiredFields: (after) => after,
      start: ({ memory }) => ({
        async *run(input) {
          const budget = memory.account('tail');
          const ring: Row[] = [];
          const sizes: number[] = [];
          let next = 0;
          for await (const page of input) {
            for (const row of page.slice(Math.max(page.length - limit, 0))) {
              const bytes = keepRow(row);
              budget.add(bytes - (sizes[next] ?? 0));
              ring[next] = row;
              sizes[next] = bytes;
              next = (next + 1) % limit;
            }
          }
          yield* pagesOf([...ring.slice(next), ...ring.slice(0, next)].reverse());
        },
      }),
    };
  },
};
