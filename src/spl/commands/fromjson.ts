import { fieldText, isJsonNull, parseJson } from '../eval/documents/json-tree.js';
import { TEXT } from '../parse/arguments.js';
import { fromValues, textOf } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { extracting } from './shared/builders.js';

export const fromjson: CommandDefinition = {
  name: 'fromjson',
  syntax: 'fromjson FIELD [prefix=TEXT]',
  summary: 'Makes a field of each member of a JSON object. An array becomes a multivalue, and an object stays JSON.',
  example: '* | fromjson payload prefix=payload_',
  parse(args) {
    const options = args.options({ prefix: TEXT });
    const input = args.required('a field');
    args.end();
    const { prefix = '' } = options;
    return extracting(input, (value) => {
      const json = parseJson(textOf(value));
      const members = json instanceof Map ? [...json].filter(([, member]) => !isJsonNull(member)) : [];
      return members.map(([key, member]) => [prefix + key, fromValues([member].flat().map(fieldText))]);
    });
  },
};
