import { requiring } from '../rows/required-fields.js';
import type { Row } from '../rows/row.js';
import { expandFields } from '../rows/wildcards.js';
import { PAGE_ROWS } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';

export const table: CommandDefinition = {
  name: 'table',
  syntax: 'table FIELD...',
  summary: 'Keeps only these fields, as columns in this order. Names may hold wildcards.',
  example: 'error | table _time host user*',
  parse(args) {
    const patterns = args.someFields();
    const fixed = patterns.some((pattern) => pattern.includes('*')) ? undefined : [...new Set(patterns)];
    return {
      kind: 'sequential',
      view: 'table',
      grouping: fixed && { fields: fixed },
      picks: patterns,
      requiredFields: () => requiring(patterns),
      start: ({ warn }) => ({
        columns: (before) => fixed ?? (before && expandFields(patterns, before)),
        async *run(input) {
          // If every row is empty there are no results, so empty rows are only counted until a non-empty one arrives.
          let waiting = 0;
          let hasValues = false;
          for await (const page of input) {
            const rows = page.map((row) => pick(row, fixed ?? expandFields(patterns, row.keys())));
            hasValues ||= rows.some((row) => row.size > 0);
            if (!hasValues) {
              waiting += rows.length;
              continue;
            }
            for (; waiting > 0; waiting -= PAGE_ROWS)
              yield Array.from({ length: Math.min(waiting, PAGE_ROWS) }, () => new Map());
            yield rows;
          }
          if (waiting > 0)
            warn(
              `table gave no rows, because none had any of its fields: ${patterns.join(', ')}. Case counts in a name.`,
            );
        },
      }),
    };
  },
};

function pick(row: Row, names: readonly string[]): Row {
  const picked: Row = new Map();
  for (const name of names) {
    const value = row.get(name);
    if (value !== undefined) picked.set(name, value);
  }
  return picked;
}
