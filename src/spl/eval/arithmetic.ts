/** The operators `+ - * / %` and `.`. Each gives null if either operand is null. */

import type { ErrorDetails } from '../../base/errors.js';
import { checkedText, checkedTexts } from './limits.js';
import { add, divide, multiply, numberValue, remainder, subtract } from './numbers.js';
import { asNumber, asText, type Datum, isTextLiteral, type Operand } from './operand.js';

const OPERATIONS = { '+': add, '-': subtract, '*': multiply, '/': divide, '%': remainder };

export type ArithmeticSign = keyof typeof OPERATIONS;

export function arithmetic(sign: ArithmeticSign, left: Operand, right: Operand): Operand {
  if (sign === '+' && (left.type === 'string' || right.type === 'string')) return concatenation(left, right);
  const operation = OPERATIONS[sign];
  const mayJoin = sign === '+' && left.type === 'any' && right.type === 'any';
  return {
    type: mayJoin ? 'any' : 'number',
    calculation: { isSum: sign === '+' || sign === '-', inputs: [left, right] },
    evaluate(row) {
      const a = left.evaluate(row);
      const b = right.evaluate(row);
      const x = asNumber(a);
      const y = asNumber(b);
      if (x !== undefined && y !== undefined) return numberValue(operation(x, y));
      return mayJoin ? join(a, b) : undefined;
    },
  };
}

/** Describes a type error that is evident at parse time, such as adding text to a number. */
export function operandError(sign: ArithmeticSign, left: Operand, right: Operand): ErrorDetails | undefined {
  const types = [left.type, right.type];
  if (types.includes('boolean')) return { message: `"${sign}" cannot take a test.`, remedy: 'Use if(TEST, 1, 0).' };
  if (sign === '+' && types.includes('string') && types.includes('number'))
    return { message: '"+" is given text and a number.', remedy: 'Join them with ".", or use tonumber().' };
  if (sign !== '+' && [left, right].some(isTextLiteral))
    return { message: `"${sign}" takes numbers, not text.`, remedy: "A field's name goes in single quotes." };
  return undefined;
}

export function concatenation(left: Operand, right: Operand): Operand {
  return { type: 'string', evaluate: (row) => join(left.evaluate(row), right.evaluate(row)) };
}

/** A single value is joined to each value of a multivalue. Two multivalues give null. */
function join(a: Datum, b: Datum): Datum {
  if (a === undefined || b === undefined) return undefined;
  if (typeof a === 'object') return typeof b === 'object' ? undefined : checkedTexts(a.map((text) => joinTwo(text, b)));
  return typeof b === 'object' ? checkedTexts(b.map((text) => joinTwo(a, text))) : joinTwo(a, b);
}

function joinTwo(a: Datum, b: Datum): string {
  return checkedText(`${asText(a)}${asText(b)}`);
}
