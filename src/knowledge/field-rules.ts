/** Aliases and calculated fields. */

import type { Definition, FieldRule } from '../config/definitions.js';
import { DEFAULT_FIELD_NAMES } from '../fields/event-fields.js';
import { type Derivation, type FieldSet, firstOf, type Scope, within } from './derivation.js';
import { calculation } from './registry.js';
import { defined, type KnowledgeContext, type Rule, refuseDefinition } from './rule.js';

export function aliasRule(alias: FieldRule['aliases'][number], scope: Scope, overwrites: boolean): Rule {
  return giving(alias, scope, overwrites, (inputs) => firstOf(alias.of.map((name) => inputs.derivationOf(name))));
}

export function evalRule(definition: Definition, scope: Scope, overwrites: boolean, context: KnowledgeContext): Rule {
  return giving(definition, scope, overwrites, (inputs) => calculation(definition, inputs, context));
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
