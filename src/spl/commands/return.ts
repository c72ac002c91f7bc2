import type { Arguments } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import { type Row, valuesOf } from '../rows/row.js';
import { holdRows } from '../runtime/memory.js';
import { firstRows } from '../runtime/run.js';
import { fieldText, SEARCH_FIELD } from '../runtime/search-text.js';
import type { CommandDefinition } from './definition.js';

interface Item {
  readonly field: string;
  /** The field name to use in the search text. Absent for `$FIELD`, which gives the bare value. */
  readonly alias?: string;
}

export const returnCommand: CommandDefinition = {
  name: 'return',
  syntax: 'return [N] FIELD | ALIAS=FIELD | $FIELD...',
  summary: 'Makes the first N rows of a subsearch, 1 by default, into search text. $FIELD gives the bare value.',
  example: '[search error | top 1 user | return user] | head 20',
  parse(args) {
    const limit = args.count() ?? 1;
    const items = [parseItem(args)];
    while (!args.atEnd()) items.push(parseItem(args));
    const textsOf = (row: Row): readonly string[] =>
      items.flatMap(({ field, alias }) => {
        const value = row.get(field);
        return value === undefined || alias === undefined ? valuesOf(value) : fieldText(alias, value);
      });
    return {
      kind: 'sequential',
      view: 'table',
      requiredFields: () => requiring(items.map(({ field }) => field)),
      start: ({ memory }) => ({
        columns: () => [SEARCH_FIELD],
        async *run(input) {
          const rows = await holdRows(firstRows(input, limit), memory.account('return'));
          const texts = rows.map(textsOf).flatMap((parts) => (parts.length > 0 ? parts.join(' ') : []));
          if (texts.length > 0)
            yield [new Map([[SEARCH_FIELD, texts.length > 1 ? `(${texts.join(') OR (')})` : texts[0]]])];
        },
      }),
    };
  },
};

function parseItem(args: Arguments): Item {
  args.next();
  const isBare = args.cursor.take('$');
  const name = args.word() ?? args.fail('return needs a field here.');
  if (isBare) return { field: name };
  return { alias: name, field: args.cursor.take('=') ? args.required('a field').replace(/^\$/, '') : name };
}
