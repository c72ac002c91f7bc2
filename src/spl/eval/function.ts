/** The contract of an eval function, and helpers that define the common kinds. */

import { LogidxError } from '../../base/errors.js';
import type { Grammar } from '../parse/arguments.js';
import type { Row } from '../rows/row.js';
import { numberValue } from './numbers.js';
import { asNumber, asText, type Datum, type Evaluate, type Operand, type Type } from './operand.js';

export interface FunctionDefinition {
  /** The name and arity are parsed from this. Arguments in brackets are optional, and `...` allows any number more. */
  readonly syntax: string;
  readonly summary: string;
  /** Compiles one call, at parse time. A `LogidxError` thrown here is reported at the call's position in the query. */
  compile(operands: readonly Operand[], call: CallSite): Operand;
}

export interface CallSite {
  readonly grammar: Grammar;
  /** The fields that each argument reads. */
  readonly fields: readonly (readonly string[])[];
  /** Declares a field that the function reads directly, and not through an argument. */
  reads(field: string): void;
  /** Fails unless the argument at this index can be true or false. */
  expectTest(argument: number): void;
  fail(message: string, argument?: number): never;
}

/** The most patterns, formats and the like that one call keeps compiled. */
const MAX_PREPARED = 1000;

export function define(
  type: Type,
  syntax: string,
  summary: string,
  compile: (operands: readonly Operand[], call: CallSite) => Evaluate,
): FunctionDefinition {
  return { syntax, summary, compile: (operands, call) => ({ type, evaluate: compile(operands, call) }) };
}

/** Defines a function of up to three values. A null argument is undefined, and an omitted one gets its default. */
export function ofValues(
  type: Type,
  syntax: string,
  summary: string,
  compute: (a: Datum, b: Datum, c: Datum) => Datum,
  defaults: readonly Datum[] = [],
): FunctionDefinition {
  return define(type, syntax, summary, (operands) => {
    const [a, b, c] = [0, 1, 2].map((i): Evaluate => operands[i]?.evaluate ?? (() => defaults[i]));
    return (row) => compute(a(row), b(row), c(row));
  });
}

/** Defines a function of any number of values. */
export function ofList(
  type: Type,
  syntax: string,
  summary: string,
  compute: (data: Datum[]) => Datum,
): FunctionDefinition {
  return define(type, syntax, summary, (operands) => (row) => compute(operands.map(({ evaluate }) => evaluate(row))));
}

/** Defines a function of one or two numbers. It gives null if either argument is not a number. */
export function ofNumbers(
  syntax: string,
  summary: string,
  compute: (x: number, y: number) => number,
  yDefault = 0,
): FunctionDefinition {
  const computeIfNumbers = (a: Datum, b: Datum): Datum => {
    const x = asNumber(a);
    const y = asNumber(b);
    return x === undefined || y === undefined ? undefined : numberValue(compute(x, y));
  };
  return ofValues('number', syntax, summary, computeIfNumbers, [undefined, yDefault]);
}

/**
 * Caches an argument that is costly to compile, such as a regex. A literal is compiled at parse time, so an error in it
 * fails the query. A value from a row is compiled on first use, and an error then gives null and a warning.
 */
export function prepared<T>(
  operand: Operand,
  call: CallSite,
  prepare: (text: string) => T,
): (row: Row) => T | undefined {
  if (operand.literal !== undefined) {
    const ready = prepare(String(operand.literal));
    return () => ready;
  }
  const known = new Map<string, T | undefined>();
  let hasWarned = false;
  const attempt = (text: string): T | undefined => {
    try {
      return prepare(text);
    } catch (error) {
      if (!(error instanceof LogidxError)) throw error;
      if (!hasWarned)
        call.grammar.context.warn(`${error.message} The function gave null for it, and for any others like it.`);
      hasWarned = true;
      return undefined;
    }
  };
  return (row) => {
    const text = asText(operand.evaluate(row));
    if (text === undefined) return undefined;
    if (known.size >= MAX_PREPARED) known.clear();
    if (!known.has(text)) known.set(text, attempt(text));
    return known.get(text);
  };
}

/** Rejects a bad argument, such as an unknown format, from within a `prepare` callback. */
export function refuse(message: string, remedy: string): never {
  throw new LogidxError('BAD_QUERY', { message, remedy });
}
