/** Divides a clause into the parts that a block's columns can answer separately. */

import { groupBy } from '../../base/group-by.js';
import { type Clause, combine, testsOf } from '../../match/clause.js';

export type ClausePart =
  | { readonly kind: 'and' | 'or'; readonly operands: readonly ClausePart[] }
  | { readonly kind: 'not'; readonly operand: ClausePart }
  | FieldsPart
  /** A single test that reads more than fields. */
  | { readonly kind: 'other'; readonly clause: Clause };

/** Tests of fields alone. The matcher judges them once for each combination of the fields' values. */
export interface FieldsPart {
  readonly kind: 'fields';
  readonly number: number;
  readonly clause: Clause;
}

/** The numbers depend only on the clause, so every thread finds the same. */
export function partsOf(clause: Clause): { readonly tree: ClausePart; readonly fieldsParts: readonly FieldsPart[] } {
  const fieldsParts: FieldsPart[] = [];
  const fieldsPart = (tests: Clause): FieldsPart => {
    fieldsParts.push({ kind: 'fields', number: fieldsParts.length, clause: tests });
    return fieldsParts[fieldsParts.length - 1];
  };
  const divide = (part: Clause): ClausePart => {
    if (part.kind !== 'and' && fieldsKeyOf(part) !== undefined) return fieldsPart(part);
    if (part.kind === 'not') return { kind: 'not', operand: divide(part.operand) };
    if (part.kind !== 'and' && part.kind !== 'or') return { kind: 'other', clause: part };
    // Tests of the same fields stay together, so that a long list of them is still one look-up.
    const operands = [...groupBy(part.operands, fieldsKeyOf)].flatMap(([key, alike]) =>
      key === undefined ? alike.map(divide) : fieldsPart(combine(part.kind, alike)),
    );
    return { kind: part.kind, operands };
  };
  return { tree: divide(clause), fieldsParts };
}

/** Names the fields that a clause tests. Undefined if it tests anything else, or nothing. */
function fieldsKeyOf(clause: Clause): string | undefined {
  const names = new Set<string>();
  for (const test of testsOf(clause)) {
    if (test.kind !== 'field' && test.kind !== 'indexed') return undefined;
    names.add(test.field);
  }
  return names.size > 0 ? [...names].sort().join('\0') : undefined;
}
