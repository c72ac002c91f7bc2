import { BOOLEAN } from '../parse/arguments.js';
import type { CommandDefinition } from './definition.js';
import { appending, SUBSEARCH_OPTIONS } from './shared/subsearch-rows.js';

export const append: CommandDefinition = {
  name: 'append',
  syntax: 'append [maxout=N] [SUBSEARCH]',
  summary: 'Adds the rows of a subsearch at the end.',
  example: 'error | stats count | append [search warning | stats count]',
  parse(args) {
    const options = args.options({ ...SUBSEARCH_OPTIONS, extendtimerange: BOOLEAN });
    return appending(args.subsearch(), options, async function* (input, added) {
      yield* input;
      yield* added.pages();
    });
  },
};
