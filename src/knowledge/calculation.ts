/** Parses a calculated field, which is an expression of `eval`. */

import type { Definition } from '../config/definitions.js';
import { QueryCursor } from '../match/cursor.js';
import type { ParseContext } from '../spl/context.js';
import { type Expression, parseExpression } from '../spl/eval/index.js';
import { parseExpanded } from '../spl/parse/macros.js';
import { QueryParser } from '../spl/parse/parse.js';
import { defined, refuseDefinition } from './rule.js';

export function parseCalculation({ text, origin }: Definition, context: ParseContext): Expression {
  return defined(origin, () => parse(text, context));
}

function parse(text: string, context: ParseContext): Expression {
  return parseExpanded(text, context, (expanded) => {
    const cursor = new QueryCursor(expanded);
    const expression = parseExpression({ cursor, grammar: new QueryParser(context) });
    if (cursor.peek() !== '')
      cursor.fail('The expression has more after its end.', 'Give each field a line of its own.');
    if (expression.fields.includes('*') || /\brandom\s*\(/i.test(expanded)) {
      refuseDefinition(
        'a calculated field must name the fields that it reads, and give the same value each time.',
        'Use this expression in an eval command, or in a macro.',
      );
    }
    return expression;
  });
}
