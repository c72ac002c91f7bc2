/** Every eval function, by family and by name. */

import { plural } from '../../../base/text.js';
import type { FunctionDefinition } from '../function.js';
import { BIT_FUNCTIONS } from './bits.js';
import { CONDITIONAL_FUNCTIONS } from './conditional.js';
import { CONVERSION_FUNCTIONS } from './conversion.js';
import { INFORMATION_FUNCTIONS } from './information.js';
import { JSON_FUNCTIONS } from './json.js';
import { MATCHING_FUNCTIONS } from './matching.js';
import { MATHS_FUNCTIONS, TRIGONOMETRY_FUNCTIONS } from './maths.js';
import { MULTIVALUE_FUNCTIONS } from './multivalue.js';
import { TEXT_FUNCTIONS } from './text.js';
import { TIME_FUNCTIONS } from './time.js';

const FAMILIES: Readonly<Record<string, readonly FunctionDefinition[]>> = {
  Conditions: CONDITIONAL_FUNCTIONS,
  Matching: MATCHING_FUNCTIONS,
  'Kinds of value': INFORMATION_FUNCTIONS,
  Text: TEXT_FUNCTIONS,
  Conversion: CONVERSION_FUNCTIONS,
  Time: TIME_FUNCTIONS,
  Multivalues: MULTIVALUE_FUNCTIONS,
  JSON: JSON_FUNCTIONS,
  Maths: MATHS_FUNCTIONS,
  Trigonometry: TRIGONOMETRY_FUNCTIONS,
  Bits: BIT_FUNCTIONS,
};

/** One function's entry in the help text and the manual. */
export interface EvalFunction {
  readonly name: string;
  readonly family: string;
  readonly syntax: string;
  readonly summary: string;
}

export function evalFunctions(): EvalFunction[] {
  return Object.entries(FAMILIES).flatMap(([family, definitions]) =>
    definitions.map(({ syntax, summary }) => ({ name: nameIn(syntax), family, syntax, summary })),
  );
}

let byName: ReadonlyMap<string, FunctionDefinition> | undefined;

export function functionNamed(name: string): FunctionDefinition | undefined {
  byName ??= new Map(Object.values(FAMILIES).flatMap((family) => family.map((it) => [nameIn(it.syntax), it] as const)));
  return byName.get(name.toLowerCase());
}

/** Returns an error message if the function does not take this many arguments. */
export function arityError({ syntax }: FunctionDefinition, count: number): string | undefined {
  const parameters = syntax.match(/\[?[A-Z]+/g) ?? [];
  const min = parameters.filter((parameter) => !parameter.startsWith('[')).length;
  const max = syntax.includes('...') ? Number.POSITIVE_INFINITY : parameters.length;
  if (count >= min && count <= max) return undefined;
  const wanted = min === max ? '' : count < min ? 'at least ' : 'at most ';
  return `${nameIn(syntax)} takes ${wanted}${plural(count < min ? min : max, 'argument')}, not ${count}.`;
}

function nameIn(syntax: string): string {
  return syntax.slice(0, syntax.indexOf('('));
}
