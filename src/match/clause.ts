/** The search clause as plain data, so that it can be printed or sent to a worker. */

import { isoTime } from '../time/calendar.js';
import { quote } from './cursor.js';

export type Comparison = '=' | '!=' | '<' | '<=' | '>' | '>=';

export type Clause =
  /**
   * A term or phrase in the event's text. `*` is a wildcard. A clause that is used only for pruning may give
   * `tokenBytes`, if the pattern is the start of one token whose size is known, or a `longer` pattern that also holds,
   * with pieces of words that are not worth looking up.
   */
  | {
      readonly kind: 'text';
      readonly pattern: string;
      readonly matchCase: boolean;
      readonly tokenBytes?: number;
      readonly longer?: string;
    }
  /** `TERM(pattern)` */
  | { readonly kind: 'segment'; readonly pattern: string }
  | FieldTest
  /** `field::value` */
  | { readonly kind: 'indexed'; readonly field: string; readonly value: string }
  | TimeTest
  /** A placeholder for the clause that the subsearch with this number will give. */
  | { readonly kind: 'subsearch'; readonly number: number }
  | { readonly kind: 'not'; readonly operand: Clause }
  | { readonly kind: 'and' | 'or'; readonly operands: readonly Clause[] };

export interface FieldTest {
  readonly kind: 'field';
  readonly field: string;
  readonly comparison: Comparison;
  readonly value: string;
  readonly matchCase: boolean;
}

export interface TimeTest {
  readonly kind: 'time';
  readonly field: '_time' | '_indextime';
  /** `earliest` includes its moment, and `latest` does not. */
  readonly bound: 'earliest' | 'latest';
  readonly micros: number;
}

export const EVERYTHING: Clause = { kind: 'and', operands: [] };
export const NOTHING: Clause = { kind: 'or', operands: [] };

/** Flattens operands of the same kind, and gives a lone operand as itself. */
export function combine(kind: 'and' | 'or', clauses: readonly Clause[]): Clause {
  const operands = clauses.flatMap((clause) => (clause.kind === kind ? clause.operands : [clause]));
  return operands.length === 1 ? operands[0] : { kind, operands };
}

/** The parts that must all hold. */
export function conjuncts(clause: Clause): readonly Clause[] {
  return clause.kind === 'and' ? clause.operands : [clause];
}

/** The clause with each of its tests replaced. */
export function mapTests(clause: Clause, replace: (test: Clause) => Clause): Clause {
  if (clause.kind === 'not') return { kind: 'not', operand: mapTests(clause.operand, replace) };
  if (clause.kind !== 'and' && clause.kind !== 'or') return replace(clause);
  const operands = clause.operands.map((operand) => mapTests(operand, replace));
  return combine(clause.kind, operands);
}

export function testsOf(clause: Clause): Clause[] {
  if (clause.kind === 'not') return testsOf(clause.operand);
  return clause.kind === 'and' || clause.kind === 'or' ? clause.operands.flatMap(testsOf) : [clause];
}

/** The names of the fields that a clause compares, each once. */
export function testedFields(clause: Clause): string[] {
  return [...new Set(testsOf(clause).flatMap((test) => (test.kind === 'field' ? test.field : [])))];
}

/** Text that parses to the same clause, with the parentheses that make its precedence plain. */
export function clauseText(clause: Clause): string {
  const cased = (text: string, matchCase: boolean): string => (matchCase ? `CASE(${wordText(text)})` : wordText(text));
  const operandText = (operand: Clause): string =>
    'operands' in operand && operand.operands.length > 0 ? `(${clauseText(operand)})` : clauseText(operand);
  switch (clause.kind) {
    case 'text':
      return cased(clause.pattern, clause.matchCase);
    case 'segment':
      return `TERM(${wordText(clause.pattern)})`;
    case 'field':
      return `${wordText(clause.field)}${clause.comparison}${cased(clause.value, clause.matchCase)}`;
    case 'indexed':
      return `${clause.field}::${wordText(clause.value)}`;
    case 'time':
      return `${clause.field === '_time' ? '' : '_index_'}${clause.bound}=${isoTime(clause.micros)}`;
    case 'subsearch':
      return '[subsearch]';
    case 'not':
      return `NOT ${operandText(clause.operand)}`;
    case 'and':
      return clause.operands.map(operandText).join(' AND ') || '*';
    case 'or':
      return clause.operands.map(operandText).join(' OR ') || 'NOT *';
  }
}

/** Quotes the text unless it can stand bare. */
export function wordText(text: string): string {
  return /^(?!(?:AND|OR|NOT|IN)$)(?!.*::)[^\s"\\()[\]|,=!<>`]+$/.test(text) ? text : quote(text);
}
