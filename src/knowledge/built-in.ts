/** The declarations in `built-in/`, as `compile-built-in.ts` has left them. Each part is decoded on first use. */

import type { RuleScope } from '../config/definitions.js';
import { SCOPES_JSON, STARTS_JSON } from './built-in-binary.js';
import { namedJson, ruleLines } from './registry.js';
import type { BuiltInRule, Named } from './rule.js';

export { ALIAS_COUNT, RULE_COUNT } from './built-in-binary.js';

let starts: Readonly<Record<string, number>> | undefined;
let scopes: readonly RuleScope[] | undefined;
let named: Named | undefined;

/** The rules that give a field, in order. Each field has a line of JSON. */
export function builtInRules(name: string): readonly BuiltInRule[] {
  starts ??= JSON.parse(STARTS_JSON) as Record<string, number>;
  if (!Object.hasOwn(starts, name)) return [];
  const lines = ruleLines();
  return JSON.parse(lines.slice(starts[name], lines.indexOf('\n', starts[name])));
}

export function builtInScope(number: number): RuleScope {
  scopes ??= JSON.parse(SCOPES_JSON) as RuleScope[];
  return scopes[number];
}

export function builtInNamed(): Named {
  named ??= JSON.parse(namedJson()) as Named;
  return named;
}
