/** The index query for a value that an extraction, an alias, a calculated field, a lookup or a tag gives. */

import type { Derivation, Scope } from '../../knowledge/derivation.js';
import type { FieldTest } from '../../match/clause.js';
import { valueTest } from '../../match/value-match.js';
import { ownFieldPruning } from './field-query.js';
import { ANY_EVENT, BUILT_IN_RULE, type IndexQuery, join, keepsNone, NO_EVENT, named } from './index-query.js';

/** Each lookup in a chain multiplies the values to follow. Past this many steps the walk gives up. */
const MAX_STEPS = 20_000;

export class RuleQuery {
  /** A search asks about each test several times. */
  private readonly known = new WeakMap<Derivation, Map<string, IndexQuery>>();
  private readonly ofScopes = new WeakMap<Scope, IndexQuery>();

  /** Without `hasFields`, the queries hold only for events that have no indexed fields besides the default ones. */
  constructor(
    private readonly pruneScope: (scope: Scope) => IndexQuery,
    private readonly hasFields: boolean,
  ) {}

  /**
   * Every event whose derived value passes the test satisfies either this, or the query for an own field of that name.
   * That one has the value's words, so they are not repeated here for each alias.
   */
  beyondOwn(derivation: Derivation, test: FieldTest): IndexQuery {
    const known = this.known.get(derivation) ?? new Map<string, IndexQuery>();
    const key = JSON.stringify([test.field, test.comparison, test.value]);
    const query = known.get(key) ?? this.find(derivation, test);
    this.known.set(derivation, known.set(key, query));
    return query;
  }

  private find(derivation: Derivation, test: FieldTest): IndexQuery {
    let steps = 0;
    let isBuiltIn = true;
    const walkerFor = (value: string, isInText: boolean): ((node: Derivation) => IndexQuery) => {
      const key = `${isInText} ${value}`;
      const known = walkers.get(key);
      if (known) return known;
      const asked: FieldTest = { ...test, value, matchCase: false };
      const passes = valueTest(asked);
      // Branches are shared, so a walk of every path could take exponential time.
      const walked = new Map<Derivation, IndexQuery>();
      const walk = (node: Derivation): IndexQuery => {
        const query = walked.get(node) ?? (++steps > MAX_STEPS ? ANY_EVENT : visit(node));
        walked.set(node, query);
        return query;
      };
      const visit = (node: Derivation): IndexQuery => {
        switch (node.kind) {
          case 'own':
            if (node.name === test.field && value === test.value) return NO_EVENT;
            return test.comparison === '='
              ? ownFieldPruning({ ...asked, field: node.name }, isInText, !this.hasFields).indexQuery
              : ANY_EVENT;
          case 'first':
            return joinDistinct('or', node.operands.map(walk));
          case 'within': {
            isBuiltIn &&= node.scope.isBuiltIn;
            const inside = walk(node.inside());
            const scoped = isRare(inside) ? inside : join('and', [this.ofScope(node.scope), inside]);
            return node.outside ? joinDistinct('or', [scoped, walk(node.outside)]) : scoped;
          }
          case 'computed': {
            const causes = test.comparison === '=' ? node.causesOf?.(value, passes) : undefined;
            const queries = causes?.map((cause) => walkerFor(cause.value, isInText && cause.isInText)(cause.input));
            return queries ? joinDistinct('or', queries) : ANY_EVENT;
          }
          case 'labels':
            isBuiltIn = false;
            return joinDistinct(
              'or',
              node.labels.flatMap(({ name, scope }) => (passes(name) ? this.ofScope(scope) : [])),
            );
        }
      };
      walkers.set(key, walk);
      return walk;
    };
    const walkers = new Map<string, (node: Derivation) => IndexQuery>();
    const query = walkerFor(test.value, true)(derivation);
    return named(`${isBuiltIn ? BUILT_IN_RULE : 'a rule for '}${test.field}`, query);
  }

  private ofScope(scope: Scope): IndexQuery {
    const query = this.ofScopes.get(scope) ?? withoutRepeats(this.pruneScope(scope));
    this.ofScopes.set(scope, query);
    return query;
  }
}

/** Whether the query is only some whole terms, so that adding a scope's would cost more than it saves. */
function isRare(query: IndexQuery): boolean {
  return keepsNone(query) || query.kind === 'term' || (query.kind === 'or' && query.operands.every(isRare));
}

function withoutRepeats(query: IndexQuery): IndexQuery {
  return 'operands' in query ? joinDistinct(query.kind, query.operands.map(withoutRepeats)) : query;
}

/** Many rules read the same fields, and each repeat would be looked up again in every bucket. */
function joinDistinct(kind: 'and' | 'or', queries: readonly IndexQuery[]): IndexQuery {
  const joined = join(kind, queries);
  if (joined.kind !== kind || !('operands' in joined)) return joined;
  const distinct = new Map<IndexQuery | string, IndexQuery>();
  for (const part of joined.operands)
    distinct.set(part.kind === 'term' && !part.isOutsideTime ? part.label : part, part);
  return distinct.size === joined.operands.length ? joined : join(kind, [...distinct.values()]);
}
