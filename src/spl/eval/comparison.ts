/** Comparisons, IN, and the logical operators. The logic is three-valued: comparing with null gives null. */

import { groupBy } from '../../base/group-by.js';
import { compareText } from '../../base/text.js';
import { type Clause, type Comparison, combine, EVERYTHING } from '../../match/clause.js';
import { ValueList } from '../../match/value-list.js';
import { compareNumbers } from '../../match/value-match.js';
import { anyOf, literalClause } from '../regex/literals.js';
import {
  anyText,
  asNumber,
  asText,
  asTexts,
  type Datum,
  type Evaluate,
  evaluatedOnce,
  isTextLiteral,
  type Operand,
  type Type,
} from './operand.js';

/** Returns a negative number, zero or a positive one. NaN means unequal and unordered, as for text and a number. */
type Order = (a: Datum, b: Datum) => number;

const HOLDS: Readonly<Record<Exclude<Comparison, '!='>, (order: number) => boolean>> = {
  '=': (order) => order === 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

const MANY_ALTERNATIVES = 8;
const HOLDS_ALWAYS: Evaluate = () => true;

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

/** The order to use is that of the first type here that either side has. So `ok=true()` matches the text "true". */
const ORDERS: readonly (readonly [Type, Order])[] = [
  ['number', numberOrder],
  ['boolean', (a, b) => compareText(String(a).toLowerCase(), String(b).toLowerCase())],
  ['string', textOrder],
];

/** A multivalue passes if any of its values does, and `!=` holds where `=` does not. */
export function comparison(sign: Comparison, left: Operand, right: Operand): Operand {
  if (sign === '!=') return inverse(comparison('=', left, right));
  if (sign === '=' && isTextLiteral(left) && !isTextLiteral(right)) return comparison(sign, right, left);
  if (sign === '=' && isTextLiteral(right) && isTextual(left)) return membership(left, [right]);
  const types = [left.type, right.type];
  const order = ORDERS.find(([type]) => types.includes(type))?.[1] ?? naturalOrder;
  const holds = HOLDS[sign];
  const test = (a: Datum, b: Datum): boolean => {
    if (sign === '=' && typeof a === 'object' && typeof b === 'object') return shareValue(a, b, test);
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

/** Whether two multivalues share a value. Grouping by text or number first avoids comparing every pair. */
function shareValue(a: readonly string[], b: readonly string[], isEqual: (a: string, b: string) => boolean): boolean {
  const groupKey = (text: string): string | number => asNumber(text) ?? text;
  const alike = groupBy([...new Set(b)], groupKey);
  return a.some((text) => alike.get(groupKey(text))?.some((other) => isEqual(text, other)));
}

export function membership(subject: Operand, choices: readonly Operand[]): Operand {
  if (!isTextual(subject) || !choices.every(isTextLiteral)) {
    const equalities = (value: Operand): Operand[] => choices.map((choice) => comparison('=', value, choice));
    return evaluatedOnce(subject, (value) => junction('or', equalities(value)));
  }
  const texts = choices.map(({ literal }) => literal as string);
  const wanted = new Set(texts);
  const isWanted = texts.length === 1 ? (text: string) => text === texts[0] : (text: string) => wanted.has(text);
  const { field, evaluate } = subject;
  return {
    type: 'boolean',
    evaluate: (row) => anyText(evaluate(row), isWanted),
    membership: field === undefined ? undefined : { field, texts },
    impliedClause:
      field === undefined ? undefined : anyOf(texts.map((text) => literalClause(text, field, 'limit', 'limit'))),
  };
}

function isTextual({ type }: Operand): boolean {
  return type === 'string' || type === 'any';
}

export function junction(kind: 'and' | 'or', operands: readonly Operand[]): Operand {
  const clauses = operands.map(({ impliedClause }): Clause => impliedClause ?? EVERYTHING);
  if (kind === 'or') return { type: 'boolean', impliedClause: anyOf(clauses), evaluate: alternatives(operands) };
  return { ...allOf(operands), impliedClause: combine('and', clauses) };
}

function allOf(conjuncts: readonly Operand[]): Operand {
  return { type: 'boolean', conjuncts, evaluate: shortCircuit(false, evaluatorsOf(withExclusionsJoined(conjuncts))) };
}

function evaluatorsOf(operands: readonly Operand[]): Evaluate[] {
  return operands.map(({ evaluate }) => evaluate);
}

/** Rewrites `NOT a AND NOT b` (or `!=`) as `NOT (a OR b)`, so that a long list of exclusions can be indexed too. */
function withExclusionsJoined(conjuncts: readonly Operand[]): readonly Operand[] {
  if (conjuncts.length < MANY_ALTERNATIVES) return conjuncts;
  const groups = groupBy(conjuncts, ({ opposite }) =>
    opposite?.of.membership || opposite?.of.pattern ? opposite.keepsNull : undefined,
  );
  return [...groups].flatMap(([keepsNull, group]) => {
    if (keepsNull === undefined) return group;
    const evaluate = alternatives(group.flatMap(({ opposite }) => opposite?.of ?? []));
    return (keepsNull ? inverse : negation)({ type: 'boolean', evaluate });
  });
}

/** Evaluates tests until one gives `decisive`. If none does, the result is null if any test was null. */
function shortCircuit(decisive: boolean, tests: readonly Evaluate[]): Evaluate {
  return (row) => {
    let result: boolean | undefined = !decisive;
    for (const test of tests) {
      const outcome = test(row);
      if (outcome === decisive) return decisive;
      if (outcome !== !decisive) result = undefined;
    }
    return result;
  };
}

/** Compiles an OR. A subsearch can give thousands of operands, so `field="text"` tests are indexed by their text. */
function alternatives(operands: readonly Operand[]): Evaluate {
  if (operands.length < MANY_ALTERNATIVES) return shortCircuit(true, evaluatorsOf(operands));
  const groups = groupBy(operands, (operand) => keyOf(operand)?.membership?.field);
  const tests = [...groups].flatMap(([field, group]) =>
    field === undefined ? withPatternsIndexed(group) : indexedBy(field, group),
  );
  return shortCircuit(true, tests);
}

/** Indexes many patterns or subnets on one field, so that a row is tested only against those that could match. */
function withPatternsIndexed(operands: readonly Operand[]): Evaluate[] {
  return [...groupBy(operands, ({ pattern }) => pattern?.field)].flatMap(([field, group]): Evaluate | Evaluate[] => {
    if (field === undefined || group.length < MANY_ALTERNATIVES) return evaluatorsOf(group);
    const list = new ValueList(group.map(({ pattern }) => pattern?.value as string));
    return (row) => anyText(row.get(field), (text) => list.some(text, (i) => group[i].evaluate(row) === true));
  });
}

/** The `field="text"` test by which an OR's operand is indexed: the operand itself, or one of its conjuncts. */
function keyOf(operand: Operand): Operand | undefined {
  return (operand.conjuncts ?? [operand]).find(({ membership }) => membership);
}

function indexedBy(field: string, operands: readonly Operand[]): Evaluate {
  /** The OR of these operands, each without the test by which it is indexed. */
  const restsOf = (some: readonly Operand[]): Evaluate => {
    const rests = some.map((operand) => {
      const key = keyOf(operand);
      return (operand.conjuncts ?? []).filter((part) => part !== key);
    });
    return rests.some(({ length }) => length === 0) ? HOLDS_ALWAYS : alternatives(rests.map(allOf));
  };
  const byText = new Map<string, Operand[] | Evaluate>();
  for (const operand of operands) {
    for (const text of keyOf(operand)?.membership?.texts ?? [])
      if (!(byText.get(text) as Operand[] | undefined)?.push(operand)) byText.set(text, [operand]);
  }
  const testFor = (text: string): Evaluate[] => {
    const indexed = byText.get(text);
    if (Array.isArray(indexed)) byText.set(text, restsOf(indexed));
    return indexed ? [byText.get(text) as Evaluate] : [];
  };
  let anyRest: Evaluate | undefined;
  return (row) => {
    const value = row.get(field);
    if (value !== undefined) return shortCircuit(true, asTexts(value).flatMap(testFor))(row);
    // The indexed test is null here. Null AND the rest is false if the rest is false, and null otherwise.
    anyRest ??= restsOf(operands);
    return anyRest(row) === false ? false : undefined;
  };
}

export function exclusiveOr(operands: readonly Operand[]): Operand {
  return {
    type: 'boolean',
    evaluate: (row) => operands.filter(({ evaluate }) => evaluate(row) === true).length % 2 === 1,
  };
}

/** NOT. It turns null into true, so `NOT f="x"` keeps the rows that lack `f`, as it does in a search clause. */
export function negation(test: Operand): Operand {
  const { evaluate } = test;
  return { type: 'boolean', opposite: { of: test, keepsNull: false }, evaluate: (row) => evaluate(row) !== true };
}

/** The negation that `!=` uses. Unlike NOT, it leaves null as null. */
function inverse(test: Operand): Operand {
  const { evaluate } = test;
  return {
    type: 'boolean',
    opposite: { of: test, keepsNull: true },
    evaluate(row) {
      const result = evaluate(row);
      return result === undefined ? undefined : !result;
    },
  };
}
