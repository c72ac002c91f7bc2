/** Compiles PCRE patterns, which Splunk uses, to native regexes. */

import { LogidxError } from '../../base/errors.js';
import { formatCount } from '../../base/text.js';
import { trackAllocation } from '../runtime/heap-guard.js';
import { parseRegex } from './parse.js';
import { refuseRegex } from './scanner.js';
import { Translation } from './translate.js';
import type { Node } from './tree.js';

const MATCH_BYTES = 200;

/** A compiled pattern. The native regex has its own group numbers and no names, so look groups up with `group`. */
export interface Pattern {
  readonly regex: RegExp;
  readonly names: readonly string[];
  /** The parsed pattern, for pruning. Absent if the regex folds case differently from the index. */
  readonly tree: Node | undefined;
  /** Tests a text. Use it only on a pattern compiled without the `g` flag, which would keep state between calls. */
  test(text: string): boolean;
  /** The native number of a PCRE group, given by number or name. Undefined if it did not take part in the match. */
  group(match: RegExpExecArray, key: number | string): number | undefined;
  /** Where the match starts, which `\K` may have moved. */
  start(match: RegExpExecArray): number;
}

/** `flags` may hold the native `g`, `y` and `d`, and PCRE's `i`, `m`, `s` and `x`. A bad pattern is a `BAD_QUERY`. */
export function compilePattern(pcre: string, flags = ''): Pattern {
  const tree = parseRegex(pcre, flags.replace(/[gyd]/g, ''));
  const { source, groups, restarts, references, needsCaseFlag, hasExactCase } = new Translation(tree);
  const missing = references.find((key) => !groups.has(key));
  if (missing !== undefined)
    refuseRegex(
      pcre,
      `refers to a group ${missing} that it lacks`,
      'A literal backslash takes four in a query: \\\\\\\\.',
    );
  if (needsCaseFlag && hasExactCase)
    refuseRegex(pcre, 'has a back reference that ignores case, and other parts that do not', 'Put (?i) at its start.');
  const nativeFlags = new Set(
    `u${flags.replace(/[^gyd]/g, '')}${needsCaseFlag ? 'i' : ''}${restarts.length > 0 ? 'd' : ''}`,
  );
  const regex = nativeRegex(pcre, source, [...nativeFlags].join(''));
  return {
    regex,
    test(text) {
      try {
        return regex.test(text);
      } catch {
        return refuseText(text);
      }
    },
    names: [...groups.keys()].filter((key) => typeof key === 'string'),
    tree: needsCaseFlag ? undefined : tree,
    group: (match, key) => groups.get(key)?.find((group) => match[group] !== undefined),
    start: (match) => restarts.reduce((start, group) => Math.max(start, match.indices?.[group]?.[0] ?? 0), match.index),
  };
}

function nativeRegex(pcre: string, source: string, flags: string): RegExp {
  try {
    const regex = new RegExp(source, flags);
    // V8 compiles on first use, and only then finds a pattern too large.
    regex.test('');
    return regex;
  } catch {
    return refuseRegex(pcre, 'is too large', 'Split it into several.');
  }
}

/** Returns up to `limit` matches of a global regex, in order. */
export function matchesOf(regex: RegExp, text: string, limit = Number.POSITIVE_INFINITY): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  regex.lastIndex = 0;
  while (matches.length < limit) {
    const match = nextMatch(regex, text);
    if (!match) break;
    matches.push(match);
    trackAllocation(MATCH_BYTES);
    if (match[0] === '') regex.lastIndex += (text.codePointAt(regex.lastIndex) ?? 0) > 0xffff ? 2 : 1;
  }
  return matches;
}

function nextMatch(regex: RegExp, text: string): RegExpExecArray | null {
  try {
    return regex.exec(text);
  } catch {
    return refuseText(text);
  }
}

/** Reports that V8's backtracking stack overflowed on this text. */
function refuseText(text: string): never {
  throw new LogidxError('LIMIT_EXCEEDED', {
    message: `A regex ran out of room for backtracking, on a value of ${formatCount(text.length)} characters.`,
    remedy: 'Repeat a class and not a group: write [\\s\\S]* for (.|\\n)*.',
  });
}
