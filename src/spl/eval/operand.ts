/**
 * A compiled part of an expression, and the values that it gives.
 *
 * A field has no type: "5" is a number if one is wanted. An operand's type is what is known before the run, and
 * settles whether `+` adds or joins, and whether `<` compares numbers or text.
 */

import type { Clause } from '../../match/clause.js';
import { fromValues, numberOf, type Row, textOf, type Value, valuesOf } from '../rows/row.js';

export type Datum = Value | boolean | undefined;
export type Type = 'number' | 'string' | 'boolean' | 'any';
export type Evaluate = (row: Row) => Datum;

export interface Operand {
  readonly type: Type;
  readonly evaluate: Evaluate;
  /** Set if it is a literal. */
  readonly literal?: string | number;
  /** Set if it is a field by itself. */
  readonly field?: string;
  /** Set if it is the result of arithmetic. */
  readonly calculation?: { readonly isSum: boolean; readonly inputs: readonly Operand[] };
  /** Set if it tests a field against some texts. */
  readonly membership?: { readonly field: string; readonly texts: readonly string[] };
  /** Set if it is null without the field, and true only where a search would find `field=value`. */
  readonly pattern?: { readonly field: string; readonly value: string };
  /** Set if it is the opposite of a test. Where that is null, NOT is true and `!=` is null. */
  readonly opposite?: { readonly of: Operand; readonly keepsNull: boolean };
  /** Set if it is the AND of these. */
  readonly conjuncts?: readonly Operand[];
  /** A search clause that holds for every row on which it is true. */
  readonly requires?: Clause;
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

/** Lets `build` use an operand several times over, though it is evaluated once a row: it may be costly, or random. */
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

/** A test's result is no value, but it can be written as one. */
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

/** Whether any of the values passes. Null if there is none. */
export function anyText(datum: Datum, test: (text: string) => boolean): boolean | undefined {
  if (typeof datum === 'string') return test(datum);
  return datum === undefined ? undefined : asTexts(datum).some(test);
}

/** Changes each of the values. Those that become null are dropped. */
export function mapTexts(datum: Datum, change: (text: string) => Value | undefined): Value | undefined {
  if (datum === undefined) return undefined;
  if (typeof datum !== 'object') return change(asText(datum) as string);
  return fromValues(datum.flatMap((text) => valuesOf(change(text))));
}
