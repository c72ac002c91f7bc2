/** Turns the declarations into the constants that `built-in.ts` reads. Only the build runs this. */

import { groupBy } from '../base/group-by.js';
import { type Definition, definitionsOf } from '../config/definitions.js';
import type { KnowledgeTable } from '../config/knowledge-schema.js';
import type { ParseContext } from '../spl/context.js';
import { parseCalculation } from './calculation.js';
import { type BuiltInRule, type Named, refuseDefinition, type Shape } from './rule.js';

/** What the build works out must hold for every search, so it cannot depend on macros, the time or the zone. */
const NO_CONTEXT = new Proxy({} as ParseContext, {
  get: (_, key) => refuseDefinition(`a built-in expression cannot use "${String(key)}".`, 'Write it another way.'),
});

/** The tables are by the name of each file. */
export function compileBuiltIn(tables: Record<string, KnowledgeTable>): Record<string, string | number> {
  const { fieldRules, extractions, lookups, ...named } = definitionsOf(
    Object.entries(tables).map(([file, table]) => ({
      table,
      originOf: (...keys) => `the built-in ${file}, at ${keys.join('.')}`,
    })),
  );
  if (extractions.length + lookups.length > 0 || fieldRules.some((rule) => rule.lookups.length > 0))
    throw new Error('The built-in declarations cannot have extractions or lookups.');
  const aliases = fieldRules.flatMap(({ aliases, overwrites }, scope) =>
    aliases.map((alias) => ({ ...alias, scope, overwrites })),
  );
  const evals = fieldRules.flatMap(({ evals, overwrites }, scope) =>
    evals.map((each) => ({ ...each, shape: shapeOf(each), scope, overwrites })),
  );
  const rules = [...aliases, ...evals].map((rule, place): BuiltInRule => ({ ...rule, place }));
  const starts: Record<string, number> = {};
  let lines = '';
  for (const [name, giving] of groupBy(rules, (rule) => rule.name)) {
    starts[name] = lines.length;
    lines += `${JSON.stringify(giving)}\n`;
  }
  return {
    ALIAS_COUNT: aliases.length,
    RULE_COUNT: rules.length,
    RULE_LINES: lines,
    STARTS_JSON: JSON.stringify(starts),
    SCOPES_JSON: JSON.stringify(fieldRules.map(({ scope }) => scope)),
    NAMED_JSON: JSON.stringify(named satisfies Named),
  };
}

function shapeOf(definition: Definition): Shape {
  const { fields, outcomes } = parseCalculation(definition, NO_CONTEXT);
  return { fields, outcomes };
}
