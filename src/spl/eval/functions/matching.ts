/** Tests of a value against a pattern. A multivalue passes if any of its values does. */

import { escapeRegExp } from '../../../base/text.js';
import { type Clause, combine } from '../../../match/clause.js';
import { QueryCursor } from '../../../match/cursor.js';
import { compileMatcher } from '../../../match/matcher.js';
import { subnetTest, type ValueTest } from '../../../match/value-match.js';
import type { Grammar } from '../../parse/arguments.js';
import { compilePattern } from '../../regex/index.js';
import { literalClause, regexClause } from '../../regex/literals.js';
import { ALL_FIELDS, NO_FIELDS } from '../../rows/required-fields.js';
import { ROW_ACCESS, requiringClause } from '../../runtime/subsearch.js';
import { type CallSite, type FunctionDefinition, prepared, refuse } from '../function.js';
import { anyText, type Operand } from '../operand.js';

export const MATCHING_FUNCTIONS: readonly FunctionDefinition[] = [
  {
    syntax: 'match(TEXT, REGEX)',
    summary: 'Whether the regex matches anywhere in the text. Case counts.',
    compile: ([subject, pattern], call) =>
      patternTest(subject, pattern, call, regexTest, (pcre, field) => regexClause(compilePattern(pcre), field)),
  },
  {
    syntax: 'like(TEXT, PATTERN)',
    summary: 'Whether the whole text fits the pattern, in which % is any text and _ one character. Case counts.',
    compile: ([subject, pattern], call) => ({
      ...patternTest(subject, pattern, call, likeTest, likeClause),
      pattern: searchPattern(subject, pattern, (text) => text.replace(/[%_]/g, '*')),
    }),
  },
  {
    syntax: 'cidrmatch(SUBNET, ADDRESS)',
    summary: 'Whether an IPv4 or IPv6 address is in the subnet.',
    compile: ([subnet, address], call) => ({
      ...patternTest(address, subnet, call, addressTest),
      pattern: searchPattern(address, subnet, subnetOf),
    }),
  },
  {
    syntax: 'searchmatch(CLAUSE)',
    summary: 'Whether the row matches a search clause.',
    compile([text], call) {
      const impliedClause = text.literal === undefined ? undefined : searchClause(String(text.literal), call.grammar);
      const required = impliedClause ? requiringClause(impliedClause, NO_FIELDS) : ALL_FIELDS;
      for (const field of required) call.reads(field);
      const matcher = prepared(text, call, (clause) => compileMatcher(searchClause(clause, call.grammar), ROW_ACCESS));
      return { type: 'boolean', evaluate: (row) => matcher(row)?.(row) };
    },
  },
];

function patternTest(
  { field, evaluate }: Operand,
  pattern: Operand,
  call: CallSite,
  testOf: (pattern: string) => ValueTest,
  clauseOf?: (pattern: string, field: string) => Clause,
): Operand {
  const testFor = prepared(pattern, call, testOf);
  return {
    type: 'boolean',
    impliedClause:
      field === undefined || pattern.literal === undefined ? undefined : clauseOf?.(String(pattern.literal), field),
    evaluate(row) {
      const test = testFor(row);
      return test && anyText(evaluate(row), test);
    },
  };
}

function searchPattern(
  { field }: Operand,
  { literal }: Operand,
  toValue: (text: string) => string,
): Operand['pattern'] {
  return field === undefined || literal === undefined ? undefined : { field, value: toValue(String(literal)) };
}

function regexTest(pcre: string): ValueTest {
  return compilePattern(pcre).test;
}

/** Compiles a LIKE pattern. Each part between two `%` takes its earliest match, so matching never backtracks. */
function likeTest(pattern: string): ValueTest {
  const parts = pattern.split('%').map((part, i, { length }) => {
    const source = escapeRegExp(part).replaceAll('_', '.') + (i === length - 1 ? '$' : '');
    return new RegExp(source, i === 0 ? 'suy' : 'sug');
  });
  return (text) => {
    let at = 0;
    for (const part of parts) {
      part.lastIndex = at;
      if (!part.test(text)) return false;
      at = part.lastIndex;
    }
    return true;
  };
}

function likeClause(pattern: string, field: string): Clause {
  const clauses = pattern
    .split(/[%_]/)
    .map((part, i, { length }) =>
      literalClause(part, field, i === 0 ? 'limit' : 'unknown', i === length - 1 ? 'limit' : 'unknown'),
    );
  return combine('and', clauses);
}

/** Turns a bare address into a subnet that holds only that address. */
function subnetOf(text: string): string {
  const subnet = text.trim();
  return subnet.includes('/') ? subnet : `${subnet}/${subnet.includes(':') ? 128 : 32}`;
}

function addressTest(text: string): ValueTest {
  return (
    subnetTest(subnetOf(text)) ??
    refuse(`"${text}" is not a subnet.`, 'The subnet comes first, as in cidrmatch("10.0.0.0/8", ip).')
  );
}

function searchClause(text: string, grammar: Grammar): Clause {
  const cursor = new QueryCursor(text);
  const { clause, subsearches } = grammar.searchClause(cursor);
  if (cursor.peek() !== '' || subsearches.length > 0)
    refuse('searchmatch takes a search clause, without pipes or subsearches.', 'Use the search command for those.');
  return clause;
}
