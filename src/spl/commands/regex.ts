import { EVERYTHING } from '../../match/clause.js';
import { unescapeQuery } from '../../match/cursor.js';
import { anyText } from '../eval/operand.js';
import { regexClause, regexWords } from '../regex/literals.js';
import type { Row } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { filtering } from './shared/builders.js';
import { regexArgument } from './shared/regex-argument.js';

const SUBJECT = /(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"=!|\\()[\]]+))\s*(!?=)/y;

export const regex: CommandDefinition = {
  name: 'regex',
  syntax: 'regex [FIELD=|FIELD!=]"REGEX"',
  summary: 'Keeps the rows whose field, by default _raw, matches. With != it keeps the others, and those without it.',
  example: '* | regex "order \\d{7} after 8\\d\\d ms"',
  parse(args) {
    const [, doubleQuoted, singleQuoted, bare = '_raw', sign = '='] = args.cursor.match(SUBJECT) ?? [];
    const field = unescapeQuery(doubleQuoted ?? singleQuoted ?? bare);
    const pattern = regexArgument(args);
    const words = field === '_raw' ? regexWords(pattern) : undefined;
    const matches = (row: Row): boolean | undefined => anyText(row.get(field), pattern.test);
    if (sign !== '=') return { ...filtering([field], EVERYTHING, (row) => !matches(row)), rawRegex: words };
    // The implied clause looks for the required words, so the columns need not be searched for one again.
    const rawRegex = words && { ...words, required: undefined };
    return { ...filtering([field], regexClause(pattern, field), matches), rawRegex };
  },
};
