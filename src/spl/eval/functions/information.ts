/** Functions that report a value's type. A field's value counts as a number if it parses as one. */

import { parseJson } from '../documents/json-tree.js';
import { define, type FunctionDefinition, ofValues } from '../function.js';
import { asNumber, asText, type Datum, type Type } from '../operand.js';

type Kind = 'Number' | 'String' | 'Bool' | 'Multivalue' | 'Invalid';

export const INFORMATION_FUNCTIONS: readonly FunctionDefinition[] = [
  ofValues('boolean', 'isnull(VALUE)', 'Whether there is no value.', (datum) => datum === undefined),
  ofValues('boolean', 'isnotnull(VALUE)', 'Whether there is a value.', (datum) => datum !== undefined),
  isKind('isnum(VALUE)', 'Whether it is a number.', 'Number'),
  isKind('isint(VALUE)', 'Whether it is a whole number.', 'Number', (datum) => Number.isInteger(asNumber(datum))),
  isKind(
    'isdouble(VALUE)',
    'Whether it is a number with a fraction.',
    'Number',
    (datum) => !Number.isInteger(asNumber(datum)),
  ),
  isKind('isstr(VALUE)', 'Whether it is text, and not a number.', 'String'),
  isKind('isbool(VALUE)', 'Whether it is the result of a test.', 'Bool'),
  isKind('ismv(VALUE)', 'Whether it has several values.', 'Multivalue'),
  isKind('isarray(VALUE)', 'Whether it is a JSON array.', 'String', (datum) => Array.isArray(parseJson(asText(datum)))),
  isKind(
    'isobject(VALUE)',
    'Whether it is a JSON object.',
    'String',
    (datum) => parseJson(asText(datum)) instanceof Map,
  ),
  define(
    'string',
    'typeof(VALUE)',
    'Number, String, Bool, Multivalue, or Invalid for null.',
    ([{ type, evaluate }]) =>
      (row) =>
        kindOf(evaluate(row), type),
  ),
];

function isKind(syntax: string, summary: string, kind: Kind, test = (_: Datum): boolean => true): FunctionDefinition {
  return define('boolean', syntax, summary, ([{ type, evaluate }]) => (row) => {
    const datum = evaluate(row);
    return kindOf(datum, type) === kind && test(datum);
  });
}

function kindOf(datum: Datum, type: Type): Kind {
  if (datum === undefined) return 'Invalid';
  if (typeof datum === 'boolean') return 'Bool';
  if (typeof datum === 'object') return 'Multivalue';
  return type !== 'string' && asNumber(datum) !== undefined ? 'Number' : 'String';
}
