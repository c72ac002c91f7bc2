/** Aliases and calculated fields. */

import type { Definition } from '../config/definitions.js';
import { DEFAULT_FIELD_NAMES } from '../fields/event-fields.js';
import type { ValueTest } from '../match/value-match.js';
import type { Expression } from '../spl/eval/index.js';
import type { Row } from '../spl/rows/row.js';
import { type Cause, computed, type Derivation, type FieldSet, firstOf, type Scope, within } from './derivation.js';
import { expressionOf } from './registry.js';
import { type Alias, type Calculation, defined, type KnowledgeContext, type Rule, refuseDefinition } from './rule.js';

/** `lower` makes this mark of İ, and the index has that word without it. */
const DOT_ABOVE = '\u0307';

export function aliasRule(alias: Alias, scope: Scope, overwrites: boolean): Rule {
  return giving(alias, scope, overwrites, (inputs) => firstOf(alias.of.map((name) => inputs.derivationOf(name))));
}

export function evalRule(calculation: Calculation, scope: Scope, overwrites: boolean, context: KnowledgeContext): Rule {
  return giving(calculation, scope, overwrites, (inputs) => calculated(calculation, inputs, context));
}

function calculated(calculation: Calculation, inputs: FieldSet, context: KnowledgeContext): Derivation {
  let parsed: Expression | undefined;
  const expression = (): Expression => {
    parsed ??= expressionOf(calculation, context);
    return parsed;
  };
  const { fields, outcomes } = calculation.shape ?? expression();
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
      return expression().evaluate(row);
    },
    causesOf,
  });
}

/** As in Splunk, a rule that overwrites a field also removes it, where the rule has no value to give. */
function giving(
  { name, origin }: Pick<Definition, 'name' | 'origin'>,
  scope: Scope,
  overwrites: boolean,
  make: (inputs: FieldSet) => Derivation,
): Rule {
  if (DEFAULT_FIELD_NAMES.includes(name)) {
    defined(origin, () =>
      refuseDefinition(
        `"${name}" is a default field, which no rule can change.`,
        'Give the value another name. A [[source]] rule sets the host and the source type of new events.',
      ),
    );
  }
  return {
    names: [name],
    derive: (_name, before, inputs) =>
      overwrites ? within(scope, () => make(inputs), before) : firstOf([before, within(scope, () => make(inputs))]),
  };
}
