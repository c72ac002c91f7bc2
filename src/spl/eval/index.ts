/**
 * Parses the expressions of `eval`, `where` and `count(eval(...))`, and compiles them to closures.
 *
 * Each function reads from the command's arguments, and stops at the first token that cannot continue the expression.
 */

import { type Clause, EVERYTHING } from '../../match/clause.js';
import { QueryCursor } from '../../match/cursor.js';
import type { Arguments } from '../parse/arguments.js';
import type { Row, Value } from '../rows/row.js';
import { withErrorAt } from './error-position.js';
import { asValue, type Outcome } from './operand.js';
import { outcomesOf } from './outcomes.js';
import { ExpressionParser } from './parser.js';

export { type EvalFunction, evalFunctions } from './functions/index.js';

export interface Expression {
  /** The fields that the expression reads. Includes `*` if it may read any field. */
  readonly fields: readonly string[];
  /** Where its values come from, if that is known. The index can then narrow a search of a calculated field. */
  readonly outcomes?: readonly Outcome[];
  evaluate(row: Row): Value | undefined;
}

export interface Condition {
  readonly fields: readonly string[];
  /** A search clause that holds for every row on which the test is true. */
  readonly impliedClause: Clause;
  /** Returns undefined if the result is null, as when a field is missing. */
  test(row: Row): boolean | undefined;
}

export function parseExpression({ cursor, grammar }: Pick<Arguments, 'cursor' | 'grammar'>): Expression {
  const start = cursor.mark();
  const parser = new ExpressionParser(cursor, grammar);
  const operand = parser.expression();
  const { type, evaluate } = operand;
  if (type === 'boolean')
    cursor.fail('A field cannot hold the result of a test.', 'Use if(TEST, "yes", "no") or tostring(TEST).', start);
  return { fields: fieldsOf(parser), outcomes: outcomesOf(operand), evaluate: (row) => asValue(evaluate(row)) };
}

/** Parses the argument of `count(eval(...))`. True becomes 1 and false becomes null, and other values are kept. */
export function parseStatsExpression({ cursor, grammar }: Pick<Arguments, 'cursor' | 'grammar'>): Expression {
  const parser = new ExpressionParser(cursor, grammar);
  const { evaluate } = parser.expression();
  return {
    fields: fieldsOf(parser),
    evaluate(row) {
      const result = evaluate(row);
      return typeof result === 'boolean' ? (result ? 1 : undefined) : result;
    },
  };
}

export function parseCondition({ cursor, grammar }: Pick<Arguments, 'cursor' | 'grammar'>): Condition {
  const parser = new ExpressionParser(cursor, grammar);
  const { evaluate, impliedClause = EVERYTHING } = parser.test();
  return {
    fields: fieldsOf(parser),
    impliedClause,
    test(row) {
      const result = evaluate(row);
      return typeof result === 'boolean' ? result : undefined;
    },
  };
}

/** Parses a condition that was given in quotes, as an option's value. */
export function parseConditionText(text: string, args: Arguments): Condition {
  return withErrorAt(args.cursor, args.cursor.position, () => {
    const cursor = new QueryCursor(text);
    const condition = parseCondition({ cursor, grammar: args.grammar });
    if (cursor.peek() !== '')
      cursor.fail(`The condition "${text}" has more after its end.`, 'Join tests with AND or OR.');
    return condition;
  });
}

function fieldsOf({ fields }: ExpressionParser): string[] {
  return [...new Set(fields)];
}
