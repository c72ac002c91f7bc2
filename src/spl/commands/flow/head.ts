import { COUNT } from '../../arguments.js';
import type { CommandDefinition } from '../../command.js';

export const head: CommandDefinition = {
  name: 'head',
  syntax: 'head [N]',
  summary: 'Keeps the first N rows, 10 by default, and stops the search there.',
  example: 'error | head 5',
  parse(args) {
    const options = args.options({ limit: COUNT });
    const count = args.count();
    args.end();
    const limit = count ?? options.limit ?? 10;
    return {
      kind: 'sequential',
      needs: (after) => after,
      start: () => ({
        async *run(input) {
          let left = limit;
          if (left === 0) return;
          for await (const page of input) {
            yield page.slice(0, left);
            left -= page.length;
            if (left <= 0) return;
          }
        },
      }),
    };
  },
};
