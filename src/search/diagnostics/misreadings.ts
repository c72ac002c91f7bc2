/** Spots habits from other tools that are valid in a query, and mean something else there. It runs no search. */

import { type Clause, testsOf } from '../../match/clause.js';
import { quote } from '../../match/cursor.js';
import { partsOf, withoutStrings } from '../browse/query-parts.js';

/** Hardly anything but a regex has these. */
const SURELY_REGEX = /\\[dws][+*{]|\[(?:\w-\w)+\]|\.[*+]\w|\.\+$|\(\w[\w ]*\|[\w |]+\)|^\^\w|\(\?i\)/i;
/** A path, a price or a wildcard such as `com.shop.*` may have these too. */
const PERHAPS_REGEX = /\\[dwsb.]|[a-z]\.\*$|^\.\*|\w\$$|\w\|\w|\w\?\w|\{\d+(?:,\d*)?\}/i;
const WINDOWS_PATH = /^\*?(?:[a-z]:|\\|HK\w+)\\|^[\w*. ]*(?:\\\w{2}[\w*. ]*)+$/i;
const LIST = /\bIN\s*\([^)]*\)/gi;
const BEFORE_VALUE = /([=<>])\s+/g;

/** With `isEmpty`, which says that no event matched, less likely mistakes are mentioned too. */
export function misreadings(query: string, clause: Clause | undefined, isEmpty: boolean): string[] {
  const [first, ...commands] = partsOf(query);
  const terms = [first, ...commands.filter((command) => /^search\s/i.test(command))]
    .map((text) => withoutStrings(text).replace(LIST, '').replace(BEFORE_VALUE, '$1'))
    .map((text) => text.split(/[\s()]+/).filter(Boolean));
  const hints = terms.flatMap((words) =>
    words.flatMap((word, i) => aboutWord(word, i > 0, i < words.length - 1, isEmpty)),
  );
  for (const test of clause ? testsOf(clause) : []) {
    const text = test.kind === 'text' ? test.pattern : test.kind === 'field' ? test.value : '';
    if (WINDOWS_PATH.test(text)) continue;
    if (!SURELY_REGEX.test(text) && !(isEmpty && PERHAPS_REGEX.test(text))) continue;
    const command = `| regex ${test.kind === 'field' ? `${test.field}=` : ''}${quote(text).replace(/\\\\(?=\w)/g, '\\')}`;
    hints.push(`${text} is searched for as it stands, with only * as a wildcard. For a regex, write ${command}`);
    break;
  }
  return [...new Set(hints)];
}

function aboutWord(word: string, hasBefore: boolean, hasAfter: boolean, isEmpty: boolean): string[] {
  const operator = { or: 'OR', '||': 'OR', and: 'AND', '&&': 'AND', not: 'NOT' }[word.toLowerCase() as 'or'];
  const isBetween = hasAfter && (hasBefore || operator === 'NOT');
  // "file not found" is a fair search, but "a or b" hardly ever is.
  if (typeof operator === 'string' && operator !== word && isBetween && (isEmpty || operator === 'OR'))
    return [`"${word}" is searched for as a word. The operator is ${operator}, in capitals.`];
  if (!/^[-!][A-Za-z_]/.test(word)) return [];
  const excluded = /^._+$/.test(word) ? 'before the quotes' : word.slice(1);
  return [`"${word[0]}" excludes nothing, and is searched for as text. To exclude, write NOT ${excluded}`];
}
