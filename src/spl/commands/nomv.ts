import { textOf } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { editing } from './shared/builders.js';

export const nomv: CommandDefinition = {
  name: 'nomv',
  syntax: 'nomv FIELD',
  summary: 'Makes a multivalue one value, with a line for each of those that it had.',
  example: '* | stats values(user) as users by host | nomv users',
  parse(args) {
    const field = args.required('a field');
    return editing([field], (row) => {
      const values = row.get(field);
      if (typeof values === 'object') row.set(field, textOf(values));
    });
  },
};
