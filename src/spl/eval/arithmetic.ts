/** The operators `+ - * / %` and `.`. Null spreads through them all. */

import { checkedText } from './limits.js';
import { add, divide, multiply, numberValue, remainder, subtract } from './numbers.js';
import { asNumber, asText, type Datum, type Operand } from './operand.js';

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

export function concatenation(left: Operand, right: Operand): Operand {
  return { type: 'string', evaluate: (row) => join(left.evaluate(row), right.evaluate(row)) };
}

/** A single value is joined to each value of a multivalue. Two multivalues give null. */
function join(a: Datum, b: Datum): Datum {
  if (a === undefined || b === undefined) return undefined;
  if (typeof a === 'object') return typeof b === 'object' ? undefined : a.map((text) => joinTwo(text, b));
  return typeof b === 'object' ? b.map((text) => joinTwo(a, text)) : joinTwo(a, b);
}

function joinTwo(a: Datum, b: Datum): string {
  return checkedText(`${asText(a)}${asText(b)}`);
}
