/** Runs subsearches, and replaces those of a clause by what they find. */

import { LogidxError } from '../base/errors.js';
import { formatCount } from '../base/text.js';
import { type Clause, combine, mapTests, testsOf } from '../match/clause.js';
import { quote, unescapeQuery } from '../match/cursor.js';
import type { Access } from '../match/matcher.js';
import type { Columns } from './command.js';
import type { Environment, Filter, Pipeline, Subsearch } from './environment.js';
import { holdRows } from './memory.js';
import { type Needs, needing } from './needs.js';
import { type Row, valuesOf } from './row.js';
import { firstRows } from './run.js';
import { rowText, SEARCH_FIELD, visibleFields } from './search-text.js';

/** Splunk's limits: for a subsearch that becomes part of a clause, and for one whose rows are used as they are. */
export const MAX_CLAUSE_ROWS = 10_000;
export const MAX_SUBSEARCH_ROWS = 50_000;

/** The values in a text such as `a, "b c"`, or `(f="a") OR (f="b")` as `return` writes it. */
const LISTED_VALUE = /"([^"\\]*(?:\\.[^"\\]*)*)"(?!=)|"[^"]*"=|[^\s,()"]+=(?=")|([^\s,()"]+)/gs;

export const ROW_ACCESS: Access<Row> = {
  field: (name) => (row) => row.get(name),
  indexedField: (name) => (row) => row.get(name),
};

/** The fields that a clause reads. One with a subsearch could read any. */
export function clauseNeeds(clause: Clause, besides: Needs): Needs {
  return needing(
    testsOf(clause).map((test) => (test.kind === 'subsearch' ? '*' : 'field' in test ? test.field : '_raw')),
    besides,
  );
}

export async function resolveFilter({ clause, subsearches }: Filter, environment: Environment): Promise<Clause> {
  const results: Clause[] = [];
  for (const subsearch of subsearches) results.push(await subsearchClause(subsearch, environment));
  return mapTests(clause, (test) => (test.kind === 'subsearch' ? results[test.number] : test));
}

export interface SubsearchLimit {
  /** Whose subsearch it is, as a message would start: "The subsearch of join". */
  readonly subject: string;
  readonly rows: number;
  readonly advice: string;
}

export const CLAUSE_LIMIT: SubsearchLimit = {
  subject: 'A subsearch',
  rows: MAX_CLAUSE_ROWS,
  advice: 'Drop its repeats with dedup, or match against its rows with outputlookup and lookup.',
};

/** The subsearch's rows up to the limit, with a warning if it has more. */
export async function runSubsearch(
  pipeline: Pipeline,
  environment: Environment,
  { subject, rows: limit, advice }: SubsearchLimit,
): Promise<{ rows: Row[]; columns: Columns }> {
  const output = environment.run(pipeline);
  const warnOfCut = (): void =>
    environment.warn(`${subject} was cut to its first ${formatCount(limit)} rows. ${advice}`);
  return { rows: await holdRows(firstRows(output, limit, warnOfCut), subject), columns: output.columns() };
}

/** Each row is an alternative, so no rows match nothing. */
async function subsearchClause(subsearch: Subsearch, environment: Environment): Promise<Clause> {
  const { test } = subsearch;
  const { rows } = await runSubsearch(subsearch, environment, CLAUSE_LIMIT);
  const texts = new Set(
    test === undefined
      ? rows.flatMap((row) => rowText(row) ?? [])
      : rows.flatMap(listedValues).map((value) => test + quote(value)),
  );
  if (test !== undefined && texts.size > 1 && /[!<>]=?$/.test(test)) {
    throw new LogidxError('BAD_QUERY', {
      message: `The subsearch after "${test}" gives ${formatCount(texts.size)} values, where there is room for one.`,
      remedy: 'End it with "| head 1". To leave out several values, write NOT field IN ([subsearch]).',
    });
  }
  return combine(
    'or',
    Array.from(texts, (text) => parseResult(() => environment.parseFilter(text)).clause),
  );
}

function listedValues(row: Row): readonly string[] {
  if (!row.has(SEARCH_FIELD)) return visibleFields(row).flatMap(([, value]) => valuesOf(value));
  return valuesOf(row.get(SEARCH_FIELD))
    .flatMap((text) => [...text.matchAll(LISTED_VALUE)])
    .filter(([, quoted, bare]) => quoted !== undefined || (bare !== undefined && !/^(?:OR|AND|NOT)$/.test(bare)))
    .map(([, quoted, bare]) => unescapeQuery(quoted ?? bare));
}

/** Parses text that a subsearch gave. That can come from the logs, so it may not start searches of its own. */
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
