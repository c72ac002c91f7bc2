/** The index query for a value that an extraction, an alias, a calculated field, a lookup or a tag gives. */

import type { Derivation, Scope } from '../../knowledge/derivation.js';
import type { FieldTest } from '../../match/clause.js';
import { valueTest } from '../../match/value-match.js';
import { ownFieldPruning } from './field-query.js';
import { ANY_EVENT, type IndexQuery, join, keepsNone, NO_EVENT } from './index-query.js';

/** Branches are shared, so a walk of every path could take exponential time. Past this many steps it gives up. */
const MAX_STEPS = 20_000;

export class RuleQuery {
  constructor(private readonly ofScope: (scope: Scope) => IndexQuery) {}

  /**
   * Every event whose derived value passes the test satisfies either this, or the query for an own field of that name.
   * That one has the value's words, so they are not repeated here for each alias.
   */
  beyondOwn(derivation: Derivation, test: FieldTest): IndexQuery {
    let steps = 0;
    const walk = (node: Derivation, value: string, isInText: boolean): IndexQuery => {
      if (++steps > MAX_STEPS) return ANY_EVENT;
      const asked: FieldTest = { ...test, value, matchCase: false };
      switch (node.kind) {
        case 'own':
          if (node.name === test.field && value === test.value) return NO_EVENT;
          return test.comparison === '='
            ? ownFieldPruning({ ...asked, field: node.name }, isInText).indexQuery
            : ANY_EVENT;
        case 'first':
          return join(
            'or',
            node.operands.map((operand) => walk(operand, value, isInText)),
          );
        case 'within': {
          const inside = walk(node.inside(), value, isInText);
          const scoped = isRare(inside) ? inside : join('and', [this.ofScope(node.scope), inside]);
          return join('or', [scoped, node.outside ? walk(node.outside, value, isInText) : NO_EVENT]);
        }
        case 'computed': {
          const causes = test.comparison === '=' ? node.causesOf?.(value, valueTest(asked)) : undefined;
          const queries = causes?.map((cause) => walk(cause.input, cause.value, isInText && cause.isInText));
          return queries ? join('or', queries) : ANY_EVENT;
        }
        case 'labels': {
          const passes = valueTest(asked);
          return join(
            'or',
            node.labels.flatMap(({ name, scope }) => (passes(name) ? this.ofScope(scope) : [])),
          );
        }
      }
    };
    return walk(derivation, test.value, true);
  }
}

/** Whether the query is only some whole terms, so that adding a scope's would cost more than it saves. */
function isRare(query: IndexQuery): boolean {
  return keepsNone(query) || query.kind === 'term' || (query.kind === 'or' && query.operands.every(isRare));
}
