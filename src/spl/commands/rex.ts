import type { StreamingCommand } from '../command.js';
import { withErrorAt } from '../eval/error-position.js';
import { mapTexts } from '../eval/operand.js';
import { COUNT, oneOf, TEXT } from '../parse/arguments.js';
import { compilePattern, matchesOf, type Pattern } from '../regex/index.js';
import { regexWords } from '../regex/literals.js';
import { compileSed } from '../regex/sed.js';
import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { fromValues, setField, valuesOf } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { changing, editing } from './shared/builders.js';
import { regexText } from './shared/regex-argument.js';

export const rex: CommandDefinition = {
  name: 'rex',
  syntax:
    'rex [field=FIELD] [max_match=N] [offset_field=FIELD] "REGEX", or rex [field=FIELD] mode=sed "s/REGEX/TEXT/g"',
  summary: 'Makes fields of the named groups of a regex, or edits a field as sed does. max_match=0 takes every match.',
  example: '* | rex "user=(?<user>\\w+) port=(?<port>\\d+)"',
  parse(args) {
    const options = args.options({ field: TEXT, max_match: COUNT, offset_field: TEXT, mode: oneOf('sed') });
    const start = args.next();
    // The regex is compiled later, because options such as mode=sed may follow it.
    const text = regexText(args);
    args.end();
    const { field = '_raw', max_match: limit = 1, offset_field: offsetField, mode } = options;
    if (mode === 'sed') {
      const edit = withErrorAt(args.cursor, start, () => compileSed(text));
      return editing([field], (row) => setField(row, field, mapTexts(row.get(field), edit)));
    }
    const pattern = withErrorAt(args.cursor, start, () => compilePattern(text, offsetField ? 'gd' : 'g'));
    if (pattern.names.length === 0)
      args.fail('The regex has no named group, so it would make no field.', start, 'Name one, as in (?<user>\\w+). ');
    const command = extraction(field, pattern, limit || Number.POSITIVE_INFINITY, offsetField);
    return field === '_raw' && !offsetField ? { ...command, rawRegex: regexWords(pattern) } : command;
  },
};

/** Extracts the named groups from each of a field's values. A group that does not match leaves its field alone. */
function extraction(field: string, pattern: Pattern, limit: number, offsetField: string | undefined): StreamingCommand {
  const { regex, names } = pattern;
  return changing(
    (after) => requiring([field], after),
    (row) => {
      const texts = valuesOf(row.get(field));
      const matches =
        texts.length === 1 ? matchesOf(regex, texts[0], limit) : texts.flatMap((text) => matchesOf(regex, text, limit));
      if (matches.length === 0) return;
      for (const name of names) {
        const values: string[] = [];
        for (const match of matches) {
          const group = pattern.group(match, name);
          if (group !== undefined) values.push(match[group]);
        }
        if (values.length > 0) setField(row, name, fromValues(values));
      }
      if (offsetField) row.set(offsetField, matches.flatMap((match) => offsets(pattern, match)).join('&'));
    },
    adding(offsetField ? [...names, offsetField] : names),
  );
}

/** Formats each group's position as `name=first-last`, counting from 0. */
function offsets(pattern: Pattern, match: RegExpExecArray): string[] {
  return pattern.names.flatMap((name) => {
    const span = match.indices?.[pattern.group(match, name) ?? -1];
    return span ? `${name}=${span[0]}-${span[1] - 1}` : [];
  });
}
