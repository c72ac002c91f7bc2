import type * as Crypto from 'node:crypto';
import { requirePackage } from '../../base/package.js';
import { BOOLEAN } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import type { Row } from '../rows/row.js';
import { rowKey } from '../rows/row-key.js';
import type { MemoryAccount } from '../runtime/memory.js';
import type { CommandDefinition } from './definition.js';
import { RowOrder } from './shared/row-order.js';
import { sortAll } from './shared/sort-all.js';

const ENTRY_BYTES = 120;
/** A longer key is remembered by its SHA-256, so that `dedup _raw` does not keep every event's text. */
const MAX_KEY_LENGTH = 64;
const ADVICE = 'Narrow the search, or use "sort" on the same fields and then "dedup consecutive=true".';

export const dedup: CommandDefinition = {
  name: 'dedup',
  syntax: 'dedup [N] FIELD... [keepempty=BOOL] [keepevents=BOOL] [consecutive=BOOL] [sortby [-|+]FIELD...]',
  summary: 'Keeps the first N rows, 1 by default, of each combination of values. Drops rows that lack a field.',
  example: 'login | dedup user',
  parse(args) {
    const options = args.options({ keepempty: BOOLEAN, keepevents: BOOLEAN, consecutive: BOOLEAN });
    const countAt = args.next();
    const limit = args.count() ?? 1;
    if (limit === 0) args.fail('dedup must keep at least 1 row of each combination.', countAt);
    const fields = args.someFields('sortby');
    const order = args.keyword('sortby') ? RowOrder.parse(args) : undefined;
    return {
      kind: 'sequential',
      requiredFields: (after) => requiring([...fields, ...(order?.fields ?? [])], after),
      start: ({ memory }) => ({
        async *run(input) {
          const countOf = options.consecutive ? countInSuccession() : countInAll(memory.account('dedup', ADVICE));
          const keeps = (row: Row): boolean => {
            const key = rowKey(row, fields);
            if (key === undefined) return Boolean(options.keepempty || options.keepevents);
            if (countOf(key) <= limit) return true;
            if (options.keepevents) for (const field of fields) row.delete(field);
            return options.keepevents ?? false;
          };
          for await (const page of order ? sortAll(input, order, memory) : input) yield page.filter(keeps);
        },
      }),
    };
  },
};

/** Returns a function that counts how many times a key has occurred, including this time. */
function countInAll(budget: MemoryAccount): (key: string) => number {
  const counts = new Map<string, number>();
  const { hash } = requirePackage<typeof Crypto>('node:crypto');
  return (text) => {
    const key = text.length > MAX_KEY_LENGTH ? hash('sha256', text, 'base64') : text;
    const count = (counts.get(key) ?? 0) + 1;
    if (count === 1) budget.add(ENTRY_BYTES + key.length);
    counts.set(key, count);
    return count;
  };
}

function countInSuccession(): (key: string) => number {
  let previous: string | undefined;
  let count = 0;
  return (key) => {
    count = key === previous ? count + 1 : 1;
    previous = key;
    return count;
  };
}
