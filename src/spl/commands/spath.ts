import { documentFields, pathReader } from '../eval/documents/index.js';
import { TEXT } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { fromValues, type Value, valuesOf } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { changing, extracting } from './shared/builders.js';

export const spath: CommandDefinition = {
  name: 'spath',
  syntax: 'spath [input=FIELD] [output=FIELD] [[path=]PATH]',
  summary: 'Extracts one path, or all of them, from JSON or XML. {} is every item of an array, and {0} the first.',
  example: '* | spath output=first_item path=order.items{0}.name',
  parse(args) {
    const options = args.options({ input: TEXT, output: TEXT, path: TEXT });
    const bare = options.path !== undefined || args.atEnd() ? undefined : args.required('a path');
    args.end();
    const { input = '_raw', path = bare, output = path } = options;
    if (path === undefined || output === undefined) {
      if (output !== undefined) args.fail('output needs a path to read.');
      return extracting(input, allFields);
    }
    const read = pathReader(path);
    return changing(
      (after) => requiring([input], after),
      (row) => {
        const value = read(row.get(input));
        if (value !== undefined) row.set(output, value);
      },
      adding([output]),
    );
  },
};

/** Extracts every field of every document in a value. Fields with the same name are merged into a multivalue. */
function allFields(documents: Value): Iterable<readonly [string, Value | undefined]> {
  const pooled = new Map<string, (readonly string[])[]>();
  for (const text of valuesOf(documents)) {
    for (const [name, value] of documentFields(text))
      pooled.get(name)?.push(valuesOf(value)) ?? pooled.set(name, [valuesOf(value)]);
  }
  return Array.from(pooled, ([name, lists]) => [name, fromValues(lists.length === 1 ? lists[0] : lists.flat())]);
}
