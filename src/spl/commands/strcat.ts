import { checkedText } from '../eval/limits.js';
import { BOOLEAN } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { textOf } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { changing } from './shared/builders.js';

export const strcat: CommandDefinition = {
  name: 'strcat',
  syntax: 'strcat [allrequired=BOOL] FIELD|"TEXT"... NAME',
  summary: 'Joins fields and quoted text into the field named last. A missing field is empty, unless allrequired=true.',
  example: '* | strcat host ":" port address',
  parse(args) {
    const options = args.options({ allrequired: BOOLEAN });
    const parts: { isField: boolean; text: string }[] = [];
    while (!args.atEnd())
      parts.push({ isField: args.cursor.peek() !== '"', text: args.required('a field or quoted text') });
    const target = parts.pop()?.text;
    if (target === undefined || parts.length === 0)
      return args.fail('strcat needs what to join, and then a name for the result.');
    const fields = parts.filter(({ isField }) => isField).map(({ text }) => text);
    return changing(
      (after) => requiring(fields, after),
      (row) => {
        if (options.allrequired && !fields.every((field) => row.has(field))) return;
        let joined = '';
        for (const { isField, text } of parts)
          joined = checkedText(joined + (isField ? textOf(row.get(text) ?? '') : text));
        row.set(target, joined);
      },
      adding([target]),
    );
  },
};
