import { compareText, parseNumber } from '../../base/text.js';
import {
  JSON_NULL,
  JSON_NUMBER,
  type Json,
  type JsonObject,
  jsonText,
  parseJson,
} from '../eval/documents/json-tree.js';
import { checkedText } from '../eval/limits.js';
import { type Arguments, BOOLEAN, oneOf, TEXT } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { isInternal, type Row, setField, type Value } from '../rows/row.js';
import { fieldPattern } from '../rows/wildcards.js';
import type { CommandDefinition } from './definition.js';
import { changing } from './shared/builders.js';

/** Each gives undefined for a text that is not of its type. Only `num` rewrites a number, so an id keeps its zeros. */
const TYPES = {
  none: (text) => (JSON_NUMBER.test(text) ? { literal: text } : text),
  auto(text) {
    const json = parseJson(text);
    return json === undefined || typeof json === 'string' ? text : json;
  },
  str: (text) => text,
  num(text) {
    const number = parseNumber(text);
    return number === undefined ? undefined : { literal: JSON_NUMBER.test(text) ? text : String(number) };
  },
  bool(text) {
    const number = parseNumber(text);
    if (number !== undefined) return { literal: String(number !== 0) };
    return /^(?:t|true|yes|f|false|no)$/i.test(text) ? { literal: String(/^[ty]/i.test(text)) } : undefined;
  },
  json: parseJson,
} satisfies Record<string, (text: string) => Json | undefined>;

type Type = keyof typeof TYPES;

const TYPE = oneOf(...(Object.keys(TYPES) as Type[]));
const CALL = /([A-Za-z]+)\(/y;
const BARE_NAME = /(?:[^\s,|()"\]]|\([^()|]*\))+/y;

interface Choice {
  readonly pattern: string;
  readonly type?: Type;
}

export const tojson: CommandDefinition = {
  name: 'tojson',
  syntax:
    'tojson [FIELD | auto|bool|json|none|num|str(FIELD)]... [default_type=none] [fill_null=f] [include_internal=f] [output_field=_raw]',
  summary: 'Writes the fields, or those listed, as a JSON object. A multivalue becomes an array.',
  example: '* | stats count values(user) AS users BY host | tojson str(host) count users | table _raw',
  parse(args) {
    const options = args.options({
      default_type: TYPE,
      fill_null: BOOLEAN,
      include_internal: BOOLEAN,
      output_field: TEXT,
    });
    const listed: Choice[] = [];
    while (!args.atEnd()) listed.push(parseChoice(args));
    const { default_type = 'none', fill_null = false, include_internal = false, output_field = '_raw' } = options;
    const choices = (listed.length > 0 ? listed : [{ pattern: '*' }]).map(({ pattern, type = default_type }) => ({
      ...fieldPattern(pattern),
      pattern,
      convert: TYPES[type],
      takesInternal: include_internal || isInternal(pattern),
    }));
    const skipped = fill_null ? JSON_NULL : undefined;
    const converted = (value: Value, convert: (text: string) => Json | undefined): Json | undefined =>
      typeof value === 'object'
        ? value.map((text) => convert(text) ?? skipped).filter((json) => json !== undefined)
        : (convert(String(value)) ?? skipped);
    const objectOf = (row: Row): JsonObject => {
      const object: JsonObject = new Map();
      for (const [name, value] of row) {
        const choice = choices.find(({ test, takesInternal }) => test(name) && (takesInternal || !isInternal(name)));
        const json = choice && converted(value, choice.convert);
        if (json !== undefined) object.set(name, json);
      }
      for (const { pattern, isLiteral } of fill_null ? choices : [])
        if (isLiteral && !object.has(pattern)) object.set(pattern, JSON_NULL);
      // The order of a row's fields depends on how they were read, so the keys are sorted.
      return new Map([...object].sort(([a], [b]) => compareText(a, b)));
    };
    return changing(
      (after) =>
        requiring(
          choices.map(({ pattern }) => pattern),
          after,
        ),
      (row) => setField(row, output_field, checkedText(jsonText(objectOf(row)))),
      adding([output_field]),
    );
  },
};

function parseChoice(args: Arguments): Choice {
  const { cursor } = args;
  // Any other call is the name of a field, as in `avg(bytes)`.
  const type = TYPE.read(cursor.ahead(CALL)?.[1] ?? '');
  if (!type) return { pattern: args.required('a field') };
  cursor.match(CALL);
  const open = cursor.position - 1;
  const pattern = cursor.quoted() ?? cursor.match(BARE_NAME)?.[0] ?? '*';
  cursor.close(')', open);
  return { pattern, type };
}
