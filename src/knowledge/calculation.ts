/** The value of a calculated field: an expression of `eval`. */

import type { Definition } from '../config/definitions.js';
import { QueryCursor } from '../match/cursor.js';
import type { ValueTest } from '../match/value-match.js';
import type { ParseContext } from '../spl/context.js';
import { type Expression, parseExpression } from '../spl/eval/index.js';
import { parseExpanded } from '../spl/parse/macros.js';
import { QueryParser } from '../spl/parse/parse.js';
import type { Row } from '../spl/rows/row.js';
import { type Cause, computed, type Derivation, type FieldSet } from './derivation.js';
import { defined, refuseDefinition } from './rule.js';

/** `lower` makes this mark of İ, and the index has that word without it. */
const DOT_ABOVE = '\u0307';

export function calculated({ text, origin }: Definition, inputs: FieldSet, context: ParseContext): Derivation {
  const { fields, outcomes, evaluate } = defined(origin, () => parse(text, context));
  const causesOf = (value: string, passes: ValueTest): Cause[] | undefined => {
    if (!outcomes || value.includes(DOT_ABOVE)) return undefined;
    if (outcomes.some((outcome) => 'text' in outcome && passes(outcome.text))) return undefined;
    return outcomes.flatMap((outcome) =>
      'field' in outcome
        ? { input: inputs.derivationOf(outcome.field), value: outcome.isPart ? `*${value}*` : value, isInText: true }
        : [],
    );
  };
  return computed({
    inputs: fields.map((name) => inputs.derivationOf(name)),
    compute(values) {
      const row: Row = new Map();
      for (const [i, value] of values.entries()) if (value !== undefined) row.set(fields[i], value);
      return evaluate(row);
    },
    causesOf,
  });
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
