/** Replaces what a regex matches, for `replace()` and for sed. */

import { checkedText, checkLength } from '../eval/limits.js';
import { matchesOf, type Pattern } from './index.js';

/** A parsed replacement: literal text, and the numbers of the groups to insert. */
export type Replacement = readonly (string | number)[];

/** Parses a replacement. `\1` is a group, `\0` the whole match and `\\` a backslash. `escapes` defines any others. */
export function parseReplacement(text: string, escapes: ReadonlyMap<string, string> = new Map()): Replacement {
  return text.split(/(\\.)/s).map((part, i) => {
    if (i % 2 === 0) return part;
    return /\d/.test(part) ? Number(part[1]) : part === '\\\\' ? '\\' : (escapes.get(part[1]) ?? part);
  });
}

/** Replaces the matches numbered `first` to `last`, from 1. The pattern must be global. */
export function substitute(
  text: string,
  pattern: Pattern,
  template: Replacement,
  first = 1,
  last = Number.POSITIVE_INFINITY,
): string {
  let result = '';
  let copied = 0;
  for (const match of matchesOf(pattern.regex, text, last).slice(first - 1)) {
    const start = pattern.start(match);
    result += text.slice(copied, start);
    copied = match.index + match[0].length;
    for (const part of template) {
      if (typeof part === 'string') result += part;
      else result += part === 0 ? text.slice(start, copied) : (match[pattern.group(match, part) ?? -1] ?? '');
    }
    checkLength(result.length);
  }
  return checkedText(result + text.slice(copied));
}
