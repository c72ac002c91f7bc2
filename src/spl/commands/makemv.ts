import { BOOLEAN, TEXT } from '../parse/arguments.js';
import { matchesOf, type Pattern } from '../regex/index.js';
import { fromValues, setField, valuesOf } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { editing } from './shared/builders.js';
import { regexArgument } from './shared/regex-argument.js';

export const makemv: CommandDefinition = {
  name: 'makemv',
  syntax: 'makemv [delim="TEXT" | tokenizer="REGEX"] [allowempty=BOOL] FIELD',
  summary:
    "Cuts a field into a multivalue: at a delimiter, by default a space, or into the first groups of a regex's matches.",
  example: '* | makemv delim="," tags',
  parse(args) {
    const options = args.options({ delim: TEXT, allowempty: BOOLEAN, setsv: BOOLEAN });
    const parseTokenizer = (): Pattern | undefined =>
      !args.atEnd() && args.cursor.match(/tokenizer\s*=/iy) ? regexArgument(args, 'g') : undefined;
    const leading = parseTokenizer();
    const field = args.required('a field');
    const tokenizer = leading ?? parseTokenizer();
    args.end();
    const { delim = ' ', allowempty: allowsEmpty } = options;
    const cut = (text: string): string[] => {
      if (!tokenizer) return delim === '' ? [...text] : text.split(delim);
      return matchesOf(tokenizer.regex, text).map((match) => match[tokenizer.group(match, 1) ?? 0]);
    };
    return editing([field], (row) => {
      const parts = valuesOf(row.get(field)).flatMap(cut);
      setField(row, field, fromValues(allowsEmpty ? parts : parts.filter((part) => part !== '')));
    });
  },
};
