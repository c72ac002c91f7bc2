/** Works out where an expression's values come from, for the functions that only choose among values or cut them up. */

import { isTextLiteral, type Operand, type Outcome } from './operand.js';

type Outcomes = readonly Outcome[] | undefined;

/** Such a delimiter cuts no word. */
const BETWEEN_WORDS = /^[ -/:-@[-`{-~]+$/;

export function outcomesOf({ literal, field, outcomes }: Operand): Outcomes {
  if (literal !== undefined) return [{ text: String(literal) }];
  return field === undefined ? outcomes : [{ field, isPart: false }];
}

export function outcomesOfCall(name: string, operands: readonly Operand[]): Outcomes {
  const [first, second] = operands;
  switch (name.toLowerCase()) {
    case 'if':
      return ofAny(operands.slice(1));
    case 'case':
    case 'validate':
      return ofAny(operands.filter((_, i) => i % 2 === 1));
    case 'coalesce':
    case 'ifnull':
    case 'mvappend':
    case 'null':
      return ofAny(operands);
    case 'nullif':
    case 'mvindex':
    case 'mvdedup':
      return outcomesOf(first);
    case 'lower':
      return partsOf(first);
    case 'split':
      return isTextLiteral(second) && BETWEEN_WORDS.test(String(second.literal)) ? partsOf(first) : undefined;
    default:
      return undefined;
  }
}

function ofAny(operands: readonly Operand[]): Outcomes {
  const lists = operands.map(outcomesOf);
  return lists.includes(undefined) ? undefined : lists.flatMap((list) => list ?? []);
}

function partsOf(operand: Operand): Outcomes {
  const outcomes = outcomesOf(operand);
  return outcomes?.every((outcome) => 'field' in outcome)
    ? outcomes.map((outcome) => ({ ...outcome, isPart: true }))
    : undefined;
}
