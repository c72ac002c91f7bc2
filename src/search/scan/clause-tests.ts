/** The tests that judge a clause's fields by a block's columns. Each is made when a block first needs it. */

import type { FieldSet, Scope } from '../../knowledge/derivation.js';
import { type Clause, testedFields } from '../../match/clause.js';
import { MANY_FIELDS } from '../../match/matcher.js';
import { type BlockQuery, blockQueryOf } from '../prune/block-query.js';
import { type FieldsPart, partsOf } from '../prune/clause-parts.js';
import { pruningOf } from '../prune/clause-query.js';
import { FieldsTest } from './fields-test.js';

const ofScopes = new WeakMap<Scope, ClauseTests>();

export class ClauseTests {
  private readonly parts: readonly FieldsPart[];
  private readonly tests: FieldsTest[] = [];
  /** Whether reading all the clause's fields in one pass over each event costs less than reading their columns. */
  private readonly hasManyFields: boolean;
  private knownQuery: BlockQuery | undefined;

  constructor(
    private readonly clause: Clause,
    private readonly fields: FieldSet,
  ) {
    this.parts = partsOf(clause).fieldsParts;
    this.hasManyFields = testedFields(clause).length >= MANY_FIELDS;
  }

  static of(scope: Scope): ClauseTests {
    const tests = ofScopes.get(scope) ?? new ClauseTests(scope.clause, scope);
    ofScopes.set(scope, tests);
    return tests;
  }

  /** What to ask a lexicon for the clause's row filters. */
  get query(): BlockQuery {
    this.knownQuery ??= blockQueryOf(this.clause, [], (part) => pruningOf(part, this.fields));
    return this.knownQuery;
  }

  /** The test of the part that has this number. */
  at(part: number): FieldsTest {
    this.tests[part] ??= new FieldsTest(this.parts[part].clause, this.fields, !this.hasManyFields);
    return this.tests[part];
  }
}
