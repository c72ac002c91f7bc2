/** Compiles every definition, which a search does only for those that it needs. */

import { LogidxError } from '../../base/errors.js';
import type { Definition, Definitions, RuleScope } from '../../config/definitions.js';
import { BUILT_IN_FORMATS } from '../../fields/stream-formats.js';
import { DeclaredFormats } from '../../knowledge/declared-formats.js';
import { type FieldSet, OwnField, type Scope } from '../../knowledge/derivation.js';
import { Extraction } from '../../knowledge/extraction.js';
import { aliasRule, evalRule } from '../../knowledge/field-rules.js';
import { namesOf } from '../../knowledge/names.js';
import { automaticLookup, expressionOf } from '../../knowledge/registry.js';
import { defined, type KnowledgeContext, refuseDefinition } from '../../knowledge/rule.js';
import { scopeOfRule } from '../../knowledge/scope.js';
import { fillTokens } from '../../spl/parse/macros.js';
import { QueryParser } from '../../spl/parse/parse.js';

export interface Problem {
  /** That of the definition which cannot be used. The message may name another, which this one uses. */
  readonly origin: string;
  readonly error: LogidxError;
}

const OWN_FIELDS: FieldSet = { derivationOf: (name) => new OwnField(name, BUILT_IN_FORMATS) };

export function problemsOf(
  definitions: Definitions,
  searches: readonly Definition[],
  context: KnowledgeContext,
): Problem[] {
  const names = namesOf(definitions, context);
  const problems: Problem[] = [];
  const attempt = <T>(origin: string, compile: () => T): T | undefined => {
    try {
      return defined(origin, compile);
    } catch (error) {
      if (!(error instanceof LogidxError)) throw error;
      return void problems.push({ origin, error });
    }
  };
  const scopeOf = (rule: RuleScope): Scope | undefined =>
    attempt(rule.origin, () => {
      const scope = scopeOfRule(rule, names, OWN_FIELDS);
      return scope.clause && scope;
    });

  for (const rule of definitions.extractions) {
    const scope = scopeOf(rule.scope);
    if (scope && rule.regex)
      attempt(rule.origin, () => new Extraction(rule, scope, () => OWN_FIELDS.derivationOf('_raw')));
    else if (scope) attempt(rule.origin, () => new DeclaredFormats([rule], OWN_FIELDS));
  }
  for (const { aliases, evals, lookups, ...rule } of definitions.fieldRules) {
    const scope = scopeOf(rule.scope);
    if (!scope) continue;
    for (const alias of aliases) attempt(alias.origin, () => aliasRule(alias, scope, true));
    for (const each of evals)
      attempt(each.origin, () => [evalRule(each, scope, true, context), expressionOf(each, context)]);
    for (const each of lookups) attempt(each.origin, () => automaticLookup(each, scope, context).joined());
  }
  for (const { name, wildcard, cidr, origin } of definitions.lookups) {
    attempt(origin, () => {
      const columns = context.store.expectLookup(name) ? context.store.readLookup(name).columns : [];
      const absent = columns.length > 0 && [...wildcard, ...cidr].find((column) => !columns.includes(column));
      if (absent) refuseDefinition(`the lookup has no column "${absent}".`, `Its columns are: ${columns.join(', ')}.`);
    });
  }
  const { sourcetypeNames, sourceNames, eventTypes, tags } = definitions;
  for (const each of [...sourcetypeNames, ...sourceNames, ...eventTypes, ...tags]) {
    attempt(each.origin, () => {
      names.clauseOf(each);
      for (const reason of names.unknownIn(each)) context.warn(`${each.origin}: ${reason}`);
    });
  }
  // A token may stand for any part of a search, so one that has tokens can be judged only once they are filled.
  for (const { name, text, origin } of searches.filter(({ text }) => fillTokens(text, () => '') === text))
    attempt(origin, () => new QueryParser(context).include(name, text));
  return problems;
}
