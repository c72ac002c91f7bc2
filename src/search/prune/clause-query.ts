/** Turns a search clause into an index query, under the invariant of `index-query.ts`. */

import { plural } from '../../base/text.js';
import { isLevelField } from '../../formats/level/names.js';
import type { Derivation, FieldSet } from '../../knowledge/derivation.js';
import { type Clause, type FieldTest, testedFields, testsOf } from '../../match/clause.js';
import { valueTest } from '../../match/value-match.js';
import { isLongToken } from '../../terms/keys.js';
import { foldCase, tokenize } from '../../terms/tokenizer.js';
import { type AddedFields, MATCHED } from '../scan/added-fields.js';
import { CANNOT_PRUNE, ownFieldPruning } from './field-query.js';
import {
  type IndexQuery,
  indexedQuery,
  join,
  keepsAll,
  keepsNone,
  named,
  negate,
  type Pruning,
  textQuery,
} from './index-query.js';
import { RuleQuery } from './rule-query.js';

/** For a longer list of alternatives, the index query would cost more than scanning the events. */
const MAX_PRUNING_TESTS = 50_000;
/** In a longer list, the rules that give a field are allowed for once, and not for each value. */
const MAX_TESTS_WITH_RULES = 100;

type Fields = FieldSet & { readonly added?: AddedFields };

const [WITH_FIELDS, WITHOUT_FIELDS]: RuleQuery[] = [true, false].map(
  (hasFields) => new RuleQuery((scope) => pruningOf(scope.clause, scope, false, hasFields).indexQuery, hasFields),
);

/**
 * With `ignoresLevels`, a test of the level keeps every event. Without `hasFields`, the query is for a bucket that has
 * no indexed fields, and so it lacks a term for each field that a rule reads.
 */
export function pruningOf(clause: Clause, fields: Fields, ignoresLevels = false, hasFields = true): Pruning {
  const rules = hasFields ? WITH_FIELDS : WITHOUT_FIELDS;
  const prune = (part: Clause, withRules: boolean): Pruning => {
    switch (part.kind) {
      case 'text':
        return textPruning(part);
      case 'segment':
        return { indexQuery: textQuery(part.pattern), isExact: false };
      case 'field':
        return ignoresLevels && isLevelField(part.field)
          ? CANNOT_PRUNE
          : fieldPruning(part, fields, withRules ? rules : undefined);
      case 'indexed':
        return { indexQuery: indexedQuery({ ...part, comparison: '=' }), isExact: true };
      case 'time':
      case 'subsearch':
        return CANNOT_PRUNE;
      case 'not': {
        const { indexQuery, isExact } = prune(part.operand, withRules);
        return isExact ? { indexQuery: negate(indexQuery), isExact } : CANNOT_PRUNE;
      }
      case 'and':
      case 'or': {
        const count = part.kind === 'or' ? testsOf(part).length : 0;
        if (count > MAX_PRUNING_TESTS) return CANNOT_PRUNE;
        const isLong = withRules && count > MAX_TESTS_WITH_RULES;
        const parts = part.operands.map((operand) => prune(operand, withRules && !isLong));
        const isExact = parts.every(({ isExact }) => isExact);
        const own = join(
          part.kind,
          parts.map(({ indexQuery }) => indexQuery),
        );
        return {
          indexQuery: isLong && !keepsAll(own) ? join('or', [own, ...givenByRules(part, fields, rules)]) : own,
          isExact,
        };
      }
    }
  };
  return prune(clause, true);
}

function textPruning({ pattern, tokenBytes, matchCase }: Extract<Clause, { kind: 'text' }>): Pruning {
  if (tokenBytes)
    return { indexQuery: { kind: 'prefix', text: foldCase(pattern.slice(0, -1)), bytes: tokenBytes }, isExact: false };
  return { indexQuery: textQuery(pattern), isExact: !matchCase && isOneToken(pattern) };
}

function fieldPruning(test: FieldTest, fields: Fields, rules: RuleQuery | undefined): Pruning {
  const terms = fields.added?.terms;
  if (terms && test.field === MATCHED) {
    const entries = terms.filter(valueTest(test));
    const label = `one of ${plural(entries.length, 'entry', 'entries')} of the list`;
    return { indexQuery: named(label, join('or', entries.map(textQuery))), isExact: false };
  }
  const derivation = fields.derivationOf(test.field);
  if (derivation.kind === 'own') return ownFieldPruning({ ...test, field: derivation.name });
  const own = ownFieldPruning(test).indexQuery;
  if (keepsAll(own) || !rules) return { indexQuery: own, isExact: false };
  return { indexQuery: join('or', [own, ...ofRules(rules, derivation, test)]), isExact: false };
}

/** The events in which a rule may give any of the clause's fields a value that is not in their text. */
function givenByRules(clause: Clause, fields: Fields, rules: RuleQuery): IndexQuery[] {
  return testedFields(clause).flatMap((field) => {
    const derivation = fields.derivationOf(field);
    return derivation.kind === 'own'
      ? []
      : ofRules(rules, derivation, { kind: 'field', field, comparison: '=', value: '*', matchCase: false });
  });
}

function ofRules(rules: RuleQuery, derivation: Derivation, test: FieldTest): IndexQuery[] {
  const query = rules.beyondOwn(derivation, test);
  return keepsNone(query) ? [] : [query];
}

function isOneToken(pattern: string): boolean {
  const [token] = tokenize(pattern);
  return token?.start === 0 && token.end === pattern.length && !isLongToken(foldCase(pattern));
}
