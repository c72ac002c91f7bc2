import { mapTexts } from '../eval/operand.js';
import { setField } from '../rows/row.js';
import { type FieldPattern, fieldPattern, fillPattern, ordinaryPattern, wildcardCount } from '../rows/wildcards.js';
import type { CommandDefinition } from './definition.js';
import { editing } from './shared/builders.js';

export const replace: CommandDefinition = {
  name: 'replace',
  syntax: 'replace VALUE WITH VALUE [, VALUE WITH VALUE]... [IN FIELD...]',
  summary: 'Replaces whole values, by the first pair that fits. Wildcards carry over, and case counts.',
  example: '* | replace 127.0.0.1 WITH localhost, 10.* WITH "internal 10.*" IN clientip',
  parse(args) {
    const pairs: { from: FieldPattern; to: string }[] = [];
    do {
      const from = args.required('a value');
      if (!args.keyword('with')) args.fail(`WITH and a new value must follow "${from}".`);
      const start = args.next();
      const to = args.required('a new value');
      if (from.includes('*') && to.includes('*') && wildcardCount(from) !== wildcardCount(to))
        args.fail('The new value must have no wildcards, or as many as the old one.', start);
      pairs.push({ from: fieldPattern(from), to });
    } while (!args.atEnd() && !args.sees('in'));
    const names = args.keyword('in') ? args.someFields() : ['*'];
    const fields = names.map(ordinaryPattern);
    const replaced = (text: string): string => {
      const pair = pairs.find(({ from }) => from.test(text));
      if (!pair) return text;
      return pair.from.isLiteral ? pair.to : fillPattern(pair.to, pair.from.captures(text) ?? []);
    };
    return editing(names, (row) => {
      for (const [name, value] of row)
        if (fields.some(({ test }) => test(name))) setField(row, name, mapTexts(value, replaced));
    });
  },
};
