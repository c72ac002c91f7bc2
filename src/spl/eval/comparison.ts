/** The tests of an expression: comparisons, IN, and the logic that joins them. A test of null is null. */

import { compareText } from '../../base/text.js';
import { type Clause, type Comparison, combine, EVERYTHING } from '../../match/clause.js';
import { compareNumbers } from '../../match/value-match.js';
import { anyOf, literalClause } from '../regex/literals.js';
import {
  anyText,
  asNumber,
  asText,
  type Datum,
  evaluatedOnce,
  isTextLiteral,
  type Operand,
  type Type,
} from './operand.js';

/** Negative, zero or positive; NaN for text and a number, which are unequal and have no order. */
type Order = (a: Datum, b: Datum) => number;

const HOLDS: Readonly<Record<Exclude<Comparison, '!='>, (order: number) => boolean>> = {
  '=': (order) => order === 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

const textOrder: Order = (a, b) => compareText(asText(a) as string, asText(b) as string);

const numberOrder: Order = (a, b) => {
  const x = asNumber(a) ?? Number.NaN;
  const y = asNumber(b) ?? Number.NaN;
  return x === y && !Number.isSafeInteger(x) ? compareNumbers(x, y, String(a), String(b)) : x - y;
};

const naturalOrder: Order = (a, b) => {
  const order = numberOrder(a, b);
  return Number.isNaN(order) ? textOrder(a, b) : order;
};

/** The first type that either side is known to have decides. `ok=true()` holds for a field that says "true". */
const ORDERS: readonly (readonly [Type, Order])[] = [
  ['number', numberOrder],
  ['boolean', (a, b) => compareText(String(a).toLowerCase(), String(b).toLowerCase())],
  ['string', textOrder],
];

/** A multivalue passes if any of its values does, and `!=` holds where `=` does not. */
export function comparison(sign: Comparison, left: Operand, right: Operand): Operand {
  if (sign === '!=') {
    const equals = comparison('=', left, right).evaluate;
    return {
      type: 'boolean',
      evaluate(row) {
        const result = equals(row);
        return result === undefined ? undefined : !result;
      },
    };
  }
  if (sign === '=' && isTextLiteral(left) && !isTextLiteral(right)) return comparison(sign, right, left);
  if (sign === '=' && isTextLiteral(right) && isTextual(left)) return membership(left, [right]);
  const types = [left.type, right.type];
  const order = ORDERS.find(([type]) => types.includes(type))?.[1] ?? naturalOrder;
  const holds = HOLDS[sign];
  const test = (a: Datum, b: Datum): boolean => {
    if (typeof a === 'object') return a.some((text) => test(text, b));
    return typeof b === 'object' ? b.some((text) => test(a, text)) : holds(order(a, b));
  };
  return {
    type: 'boolean',
    evaluate(row) {
      const a = left.evaluate(row);
      const b = right.evaluate(row);
      return a === undefined || b === undefined ? undefined : test(a, b);
    },
  };
}

export function membership(subject: Operand, choices: readonly Operand[]): Operand {
  if (!isTextual(subject) || !choices.every(isTextLiteral))
    return evaluatedOnce(subject, (value) =>
      junction(
        'or',
        choices.map((choice) => comparison('=', value, choice)),
      ),
    );
  const texts = choices.map(({ literal }) => literal as string);
  const wanted = new Set(texts);
  const isWanted = texts.length === 1 ? (text: string) => text === texts[0] : (text: string) => wanted.has(text);
  const { field, evaluate } = subject;
  return {
    type: 'boolean',
    evaluate: (row) => anyText(evaluate(row), isWanted),
    requires:
      field === undefined ? undefined : anyOf(texts.map((text) => literalClause(text, field, 'limit', 'limit'))),
  };
}

function isTextual({ type }: Operand): boolean {
  return type === 'string' || type === 'any';
}

/** Stops at the first operand that settles it. If none does, a null among them makes it null. */
export function junction(kind: 'and' | 'or', operands: readonly Operand[]): Operand {
  const settling = kind === 'or';
  const tests = operands.map(({ evaluate }) => evaluate);
  const clauses = operands.map(({ requires }): Clause => requires ?? EVERYTHING);
  return {
    type: 'boolean',
    requires: kind === 'and' ? combine('and', clauses) : anyOf(clauses),
    evaluate(row) {
      let result: boolean | undefined = !settling;
      for (const test of tests) {
        const outcome = test(row);
        if (outcome === settling) return settling;
        if (outcome !== !settling) result = undefined;
      }
      return result;
    },
  };
}

export function exclusiveOr(operands: readonly Operand[]): Operand {
  return {
    type: 'boolean',
    evaluate: (row) => operands.filter(({ evaluate }) => evaluate(row) === true).length % 2 === 1,
  };
}

/** True of null, so `NOT f="x"` keeps the rows that lack `f`, as it does in a search clause. */
export function negation({ evaluate }: Operand): Operand {
  return { type: 'boolean', evaluate: (row) => evaluate(row) !== true };
}
