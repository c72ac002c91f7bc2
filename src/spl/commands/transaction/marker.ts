/** The test after `startswith=` or `endswith=`: a term, a clause in quotes or parentheses, or `eval(...)`. */

import { LogidxError } from '../../../base/errors.js';
import type { Clause } from '../../../match/clause.js';
import { compileMatcher } from '../../../match/matcher.js';
import { parseTerm } from '../../../match/parse-clause.js';
import { parseCondition } from '../../eval/index.js';
import type { Arguments } from '../../parse/arguments.js';
import { NO_FIELDS, type RequiredFields, requiring } from '../../rows/required-fields.js';
import type { Row } from '../../rows/row.js';
import { ROW_ACCESS, requiringClause } from '../../runtime/subsearch.js';

export interface Marker {
  readonly requiredFields: RequiredFields;
  readonly test: (row: Row) => boolean;
}

const EVAL = /eval\s*\(/iy;

export function parseMarker(name: string, args: Arguments): Marker {
  const { cursor, context } = args;
  if (cursor.atCommandEnd()) args.fail(`${name}= needs a value.`);
  if (cursor.match(EVAL)) {
    const open = cursor.position - 1;
    const condition = parseCondition(args);
    cursor.close(')', open);
    return { requiredFields: requiring(condition.fields), test: (row) => condition.test(row) === true };
  }
  const quoted = cursor.quoted();
  const clause =
    quoted !== undefined
      ? quotedClause(quoted, args)
      : parseTerm(cursor, {
          now: context.now,
          zone: context.zone,
          parseTime: (text) => context.parseTime(text),
          parseSubsearch: () => args.fail(`${name} cannot hold a subsearch.`),
        });
  return { requiredFields: requiringClause(clause, NO_FIELDS), test: compileMatcher(clause, ROW_ACCESS) };
}

/** Parses quoted text as a clause if it is one, like "action=login". Otherwise it is a phrase, like "[done]". */
function quotedClause(text: string, args: Arguments): Clause {
  try {
    const { clause, subsearches } = args.grammar.searchClauseText(text);
    if (subsearches.length === 0) return clause;
  } catch (error) {
    if (!(error instanceof LogidxError)) throw error;
  }
  return { kind: 'text', pattern: text, matchCase: false };
}
