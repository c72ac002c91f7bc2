/**
 * An operand is a compiled part of an expression, and a datum is the value that it gives for one row.
 *
 * Fields have no type: "5" is a number where one is wanted. An operand's type is what is known at parse time. It
 * decides whether `+` adds or concatenates, and whether `<` compares numbers or text.
 */

import type { Clause } from '../../match/clause.js';
import { fromValues, numberOf, type Row, textOf, type Value, valuesOf } from '../rows/row.js';

export type Datum = Value | boolean | undefined;
export type Type = 'number' | 'string' | 'boolean' | 'any';
export type Evaluate = (row: Row) => Datum;

/** A fixed text, or a field's value. With `isPart`, it is some whole words of that value, perhaps in lower case. */
export type Outcome = { readonly text: string } | { readonly field: string; readonly isPart: boolean };

export interface Operand {
  readonly type: Type;
  readonly evaluate: Evaluate;
  /** The value, if the operand is a literal. This and the members below describe the operand, for optimisations. */
  readonly literal?: string | number;
  /** The field's name, if the operand is a bare field. */
  readonly field?: string;
  /** The inputs, if the operand is arithmetic. `sigfig` uses them. */
  readonly calculation?: { readonly isSum: boolean; readonly inputs: readonly Operand[] };
  /** Set if the operand tests whether a field equals one of some texts. */
  readonly membership?: { readonly field: string; readonly texts: readonly string[] };
  /** Set if the operand is null without the field, and can be true only if the search `field=value` would match. */
  readonly pattern?: { readonly field: string; readonly value: string };
  /** Set if the operand negates a test. `keepsNull` is true for `!=`, and false for NOT, which turns null into true. */
  readonly opposite?: { readonly of: Operand; readonly keepsNull: boolean };
  /** The parts, if the operand is an AND. */
  readonly conjuncts?: readonly Operand[];
  /** Where every value of a call comes from, if that is known. */
  readonly outcomes?: readonly Outcome[];
  /** A search clause that holds for every row on which the operand is true. It is used to prune buckets. */
  readonly impliedClause?: Clause;
}

export function literalOperand(type: Type, literal: string | number): Operand {
  return { type, literal, evaluate: () => literal };
}

export function fieldOperand(field: string): Operand {
  return { type: 'any', field, evaluate: (row) => row.get(field) };
}

export function isTextLiteral({ type, literal }: Operand): boolean {
  return type === 'string' && literal !== undefined;
}

/** Lets `build` use an operand several times while evaluating it once per row, since it may be costly or random. */
export function evaluatedOnce(operand: Operand, build: (held: Operand) => Operand): Operand {
  let held: Datum;
  const built = build({ ...operand, evaluate: () => held });
  return {
    ...built,
    evaluate(row) {
      held = operand.evaluate(row);
      return built.evaluate(row);
    },
  };
}

/** Converts a datum to a field value. A boolean becomes "True" or "False". */
export function asValue(datum: Datum): Value | undefined {
  return typeof datum === 'boolean' ? (datum ? 'True' : 'False') : datum;
}

export function asText(datum: Datum): string | undefined {
  if (typeof datum === 'string') return datum;
  const value = asValue(datum);
  return value === undefined ? undefined : textOf(value);
}

export function asTexts(datum: Datum): readonly string[] {
  return valuesOf(asValue(datum));
}

export function asNumber(datum: Datum): number | undefined {
  return typeof datum === 'boolean' ? undefined : numberOf(datum);
}

export function asInteger(datum: Datum): number | undefined {
  const number = asNumber(datum);
  return number === undefined ? undefined : Math.trunc(number);
}

/** Whether any of a datum's values passes the test. Returns null if the datum is null. */
export function anyText(datum: Datum, test: (text: string) => boolean): boolean | undefined {
  if (typeof datum === 'string') return test(datum);
  return datum === undefined ? undefined : asTexts(datum).some(test);
}

/** Maps each of a datum's values, and drops those that become null. */
export function mapTexts(datum: Datum, change: (text: string) => Value | undefined): Value | undefined {
  if (datum === undefined) return undefined;
  if (typeof datum !== 'object') return change(asText(datum) as string);
  return fromValues(datum.flatMap((text) => valuesOf(change(text))));
}
