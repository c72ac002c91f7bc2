/** Parses one call of a stats function, such as `count`, `avg(*_ms) AS *_avg` or `dc(eval(lower(user)))`. */

import { didYouMean } from '../../base/nearest.js';
import { parseNumber } from '../../base/text.js';
import { parseStatsExpression } from '../eval/index.js';
import type { Arguments } from '../parse/arguments.js';
import type { Row, Value } from '../rows/row.js';
import { fillPattern, ordinaryPattern, wildcardCount } from '../rows/wildcards.js';
import { onlyIfAllNumbers } from './all-numbers.js';
import { count } from './functions/count.js';
import { statsFunctionNamed, statsFunctionNames } from './functions/index.js';
import { sparkline, sparklineOf } from './functions/sparkline.js';
import type { Reducer, ReducerContext, StatsFunction } from './reducer.js';
import { TIME_SPAN } from './span.js';

/** The argument of a stats function. 'rows' is for a bare `count` or `sparkline`. */
export type Input =
  | { readonly kind: 'rows' }
  | { readonly kind: 'field'; readonly field: string }
  | { readonly kind: 'eval'; readonly fields: readonly string[]; evaluate(row: Row): Value | undefined }
  | { readonly kind: 'wildcard'; readonly pattern: string };

export interface StatsCall {
  readonly definition: StatsFunction;
  readonly input: Input;
  /** The call's text, exactly as the query has it. */
  readonly source: string;
  /** The default name of the result, which AS can override. */
  readonly text: string;
  reducer(context: ReducerContext, allNumbers: boolean): Reducer;
}

export interface Aggregation extends StatsCall {
  /** The name of the result. If the input has wildcards, so does the name. */
  readonly name: string;
}

const FUNCTION_NAME = /[A-Za-z_][\w.]*(?=[\s,|\]()]|$)/y;
const EVAL = /eval\s*\(/iy;
const SINGLE_QUOTED = /'([^']*)'/y;
const BARE_FIELD = /(?:[^(),|"]|\((?:[^()|]|\([^()|]*\))*\))+/y;
const SECOND_ARGUMENT = /[^\s()|]+/y;

export function parseAggregation(args: Arguments): Aggregation {
  return named(args, parseCall(args));
}

/** Reads the optional `AS name` after a call. */
export function named(args: Arguments, call: StatsCall): Aggregation {
  if (!args.keyword('as')) return { ...call, name: call.text };
  const start = args.next();
  const name = args.required('a name');
  if (call.input.kind === 'wildcard' && wildcardCount(name) !== wildcardCount(call.input.pattern)) {
    args.fail(`"${name}" must have as many * as "${call.input.pattern}", to give each field a name of its own.`, start);
  }
  return { ...call, name };
}

export function parseCall(args: Arguments): StatsCall {
  const { cursor } = args;
  const start = cursor.mark();
  if (cursor.sees(EVAL))
    cursor.fail(
      'eval must be inside a function here, as in count(eval(status>=500)).',
      'Work on the results with "| eval" afterwards.',
    );
  const word = cursor.match(FUNCTION_NAME)?.[0] ?? args.fail('A function such as count or avg(FIELD) must stand here.');
  const found =
    statsFunctionNamed(word) ??
    cursor.fail(
      `There is no stats function "${word}".`,
      `${didYouMean(word, statsFunctionNames(word))}"logidx help spl" lists the functions. Fields to group by follow BY.`,
      start,
    );
  const { definition } = found;
  const open = cursor.mark();
  const hasArguments = cursor.take('(');
  if (hasArguments && definition === sparkline && cursor.peek() !== ')') return parseSparkline(args, start, open);

  // As in Splunk, any other function without a field applies to every field: `avg` means `avg(*)`.
  const countsRows = definition === count || definition === sparkline;
  const input = (hasArguments ? parseInput(args) : undefined) ?? (countsRows ? { kind: 'rows' } : inputOf('*'));
  let { percent } = found;
  if (definition.takesPercent) {
    if (hasArguments && percent === undefined) percent = parseNumber(secondArgument(args) ?? '');
    if (percent === undefined || percent < 0 || percent > 100)
      args.fail(`${word} needs a percentage from 0 to 100, as in ${definition.name}95(FIELD).`, start);
  }
  if (hasArguments && cursor.peek() === ',') args.fail(`${word} takes one field.`);
  if (hasArguments) cursor.close(')', open);

  const written = hasArguments ? cursor.text.slice(start, cursor.position) : word;
  const label = definition.takesPercent && found.percent === undefined ? word + percent : word;
  const field = input.kind === 'field' ? input.field : input.kind === 'wildcard' ? input.pattern : undefined;
  return {
    definition,
    input,
    source: written,
    text: field === undefined ? written : `${label}(${field})`,
    reducer(context, allNumbers) {
      const reducer = definition.reducer(context, percent ?? 0);
      return allNumbers && definition.isNumeric ? onlyIfAllNumbers(reducer) : reducer;
    },
  };
}

function parseSparkline(args: Arguments, start: number, open: number): StatsCall {
  const { cursor } = args;
  const inner = cursor.nested(() => parseCall(args));
  if (inner.definition === sparkline || inner.definition.isTimechartOnly)
    args.fail(`sparkline cannot draw ${inner.definition.name}.`, open + 1);
  const spanAt = cursor.mark();
  const text = secondArgument(args);
  const span =
    text === undefined
      ? undefined
      : (TIME_SPAN.read(text) ?? args.fail(`The span must be ${TIME_SPAN.expected}.`, spanAt));
  cursor.close(')', open);
  const source = cursor.text.slice(start, cursor.position);
  return {
    definition: sparkline,
    source,
    input: inner.input,
    text: inner.input.kind === 'wildcard' ? `sparkline(${inner.text})` : source,
    reducer: (context, allNumbers) => sparklineOf(inner.reducer(context, allNumbers), context, span),
  };
}

function parseInput(args: Arguments): Input | undefined {
  const { cursor } = args;
  if (cursor.match(EVAL)) {
    const open = cursor.position - 1;
    const { fields, evaluate } = parseStatsExpression(args);
    cursor.close(')', open);
    return { kind: 'eval', fields: [...fields], evaluate };
  }
  const field = cursor.quoted() ?? cursor.match(SINGLE_QUOTED)?.[1] ?? cursor.match(BARE_FIELD)?.[0].trim();
  return field === undefined ? undefined : inputOf(field);
}

function inputOf(field: string): Input {
  return field.includes('*') ? { kind: 'wildcard', pattern: field } : { kind: 'field', field };
}

function secondArgument({ cursor }: Arguments): string | undefined {
  return cursor.take(',') ? (cursor.quoted() ?? cursor.match(SECOND_ARGUMENT)?.[0] ?? '') : undefined;
}

/** The fields that the call reads. */
export function fieldsOf({ input, definition }: StatsCall): string[] {
  const time = definition.needsTime ? ['_time'] : [];
  if (input.kind === 'rows') return time;
  if (input.kind === 'eval') return [...input.fields, ...time];
  return [input.kind === 'field' ? input.field : input.pattern, ...time];
}

/** Returns a function that reads a call's input from a row. Wildcard inputs use `namerOf` instead. */
export function readerOf(input: Exclude<Input, { kind: 'wildcard' }>): (row: Row) => Value | undefined {
  if (input.kind === 'rows') return () => 1;
  return input.kind === 'field' ? (row) => row.get(input.field) : input.evaluate;
}

/** Maps each field that a wildcard matches to its result's name. BY fields and internal fields never match. */
export function namerOf(pattern: string, name: string, by: readonly string[]): (field: string) => string | undefined {
  const wanted = ordinaryPattern(pattern);
  return (field) => {
    if (by.includes(field)) return undefined;
    const captures = wanted.captures(field);
    return captures && fillPattern(name, captures);
  };
}
