/** Runs subsearches, and substitutes their results for the placeholders in a search clause. */

import { LogidxError } from '../../base/errors.js';
import { detached, formatCount } from '../../base/text.js';
import { type Clause, combine, mapTests, testsOf } from '../../match/clause.js';
import { quote, unescapeQuery } from '../../match/cursor.js';
import type { Access } from '../../match/matcher.js';
import type { Environment, Pipeline, SearchClause, Step, Subsearch } from '../command.js';
import { type RequiredFields, requiring } from '../rows/required-fields.js';
import { type Row, valuesOf } from '../rows/row.js';
import { rowText, SEARCH_FIELD, visibleFields } from './search-text.js';

/** Roughly the memory of one parsed and compiled test, and of each character across the copies of its text. */
const TEST_BYTES = 400;
const CHARACTER_BYTES = 3;
const ADVICE = 'Narrow it, end it with "| table" and only the fields to match, or use stats with BY instead.';

/** Matches each value in a text such as `a, "b c"`, or `(f="a") OR (f="b")` as `return` writes it. */
const LISTED_VALUE = /"([^"\\]*(?:\\.[^"\\]*)*)"(?!=)|"[^"]*"=|[^\s,()"]+=(?=")|([^\s,()"]+)/gs;

export const ROW_ACCESS: Access<Row> = {
  field: (name) => (row) => row.get(name),
  indexedField: (name) => (row) => row.get(name),
  fields: () => (row) => row,
};

/** Adds the fields that a clause reads to `besides`. A clause with a subsearch may read any field. */
export function requiringClause(clause: Clause, besides: RequiredFields): RequiredFields {
  const read = testsOf(clause).map((test) => (test.kind === 'subsearch' ? '*' : 'field' in test ? test.field : '_raw'));
  return requiring(read, besides);
}

export async function resolveSubsearches(
  { clause, subsearches }: SearchClause,
  environment: Environment,
): Promise<Clause> {
  const results: Clause[] = [];
  for (const subsearch of subsearches) results.push(await subsearchClause(subsearch, environment));
  return mapTests(clause, (test) => (test.kind === 'subsearch' ? results[test.number] : test));
}

/** Runs the subsearches that give commands their arguments, so that those commands are planned like any other. */
export async function resolveArguments(pipeline: Pipeline, environment: Environment): Promise<Pipeline> {
  if (!pipeline.steps.some(({ command }) => command.resolve)) return pipeline;
  const memory = environment.memory.fork();
  const steps: Step[] = [];
  for (const step of pipeline.steps) steps.push((await step.command.resolve?.({ ...environment, memory })) ?? step);
  memory.release();
  return { ...pipeline, steps };
}

/** Runs a subsearch, and returns the distinct texts of its rows. Each is charged at its size once parsed. */
export async function subsearchTexts(
  pipeline: Pipeline,
  environment: Environment,
  testBytes: number,
  textsOf: (row: Row) => readonly string[] | string | undefined,
): Promise<Set<string>> {
  const memory = environment.memory.account('a subsearch', ADVICE);
  const texts = new Set<string>();
  for await (const page of environment.run(pipeline)) {
    for (const text of page.flatMap((row) => textsOf(row) ?? [])) {
      if (texts.has(text)) continue;
      memory.add(testBytes * testsIn(text) + CHARACTER_BYTES * text.length);
      texts.add(detached(text));
    }
  }
  return texts;
}

/** Estimates the number of tests in a text. `format` and `return` put all of their tests into one. */
function testsIn(text: string): number {
  let count = 1;
  for (const _ of text.matchAll(/ (?:AND|OR) /g)) count++;
  return count;
}

/** Runs a subsearch and joins its rows with OR, so a subsearch with no rows matches nothing. */
async function subsearchClause(subsearch: Subsearch, environment: Environment): Promise<Clause> {
  const { test } = subsearch;
  const texts = await subsearchTexts(subsearch, environment, TEST_BYTES, (row) =>
    test === undefined ? rowText(row) : listedValues(row).map((value) => test + quote(value)),
  );
  if (test !== undefined && texts.size > 1 && /[!<>]=?$/.test(test)) {
    throw new LogidxError('BAD_QUERY', {
      message: `The subsearch after "${test}" gives ${formatCount(texts.size)} values, where there is room for one.`,
      remedy: 'End it with "| head 1". To leave out several values, write NOT field IN ([subsearch]).',
    });
  }
  const clauses = Array.from(texts, (text) => parseResult(() => environment.parseSearchClause(text)).clause);
  return combine('or', clauses);
}

function listedValues(row: Row): readonly string[] {
  if (!row.has(SEARCH_FIELD)) return visibleFields(row).flatMap(([, value]) => valuesOf(value));
  return valuesOf(row.get(SEARCH_FIELD))
    .flatMap((text) => [...text.matchAll(LISTED_VALUE)])
    .filter(([, quoted, bare]) => quoted !== undefined || (bare !== undefined && !/^(?:OR|AND|NOT)$/.test(bare)))
    .map(([, quoted, bare]) => unescapeQuery(quoted ?? bare));
}

/** Parses a subsearch's result. The text can come from log data, so it is not allowed to contain subsearches. */
export function parseResult<T extends { readonly subsearches: readonly Pipeline[] }>(parse: () => T): T {
  try {
    const parsed = parse();
    if (parsed.subsearches.length === 0) return parsed;
  } catch (error) {
    if (!(error instanceof LogidxError)) throw error;
    const { code, message, remedy, location } = error;
    throw new LogidxError(code, { message: `In the result of a subsearch: ${message}`, remedy, location });
  }
  throw new LogidxError('BAD_QUERY', {
    message: 'The result of a subsearch holds a subsearch, which will not be run.',
    remedy: 'To look for its values as plain text, name the field "query" and not "search".',
  });
}
