/** Wildcard patterns for field names and values. `*` matches any text, and matching is case-sensitive. */

import { compareText } from '../../base/text.js';
import { wildcardTest } from '../../match/value-match.js';
import { isInternal } from './row.js';

export interface FieldPattern {
  readonly isLiteral: boolean;
  test(name: string): boolean;
  /** The text that each `*` matched, or undefined if the name does not match. All but the last `*` are lazy. */
  captures(name: string): string[] | undefined;
}

export function fieldPattern(pattern: string): FieldPattern {
  const parts = pattern.split('*');
  const test = wildcardTest(pattern);
  return {
    isLiteral: parts.length === 1,
    test,
    captures(name) {
      if (!test(name)) return undefined;
      let from = parts[0].length;
      return parts.slice(1).map((part, i) => {
        const to = i === parts.length - 2 ? name.length - part.length : name.indexOf(part, from);
        const capture = name.slice(from, to);
        from = to + part.length;
        return capture;
      });
    },
  };
}

/** A pattern that never matches internal fields, unless it starts with `_` itself. */
export function ordinaryPattern(text: string): FieldPattern {
  const pattern = fieldPattern(text);
  const mayFit = (name: string): boolean => isInternal(text) || !isInternal(name);
  return {
    isLiteral: pattern.isLiteral,
    test: (name) => mayFit(name) && pattern.test(name),
    captures: (name) => (mayFit(name) ? pattern.captures(name) : undefined),
  };
}

/** The pattern with each `*` replaced by the next capture. */
export function fillPattern(pattern: string, captures: readonly string[]): string {
  return pattern.split('*').reduce((filled, part, i) => filled + (captures[i - 1] ?? '') + part);
}

export function wildcardCount(pattern: string): number {
  return pattern.split('*').length - 1;
}

/** Expands patterns to distinct names, in pattern order and sorted within each. Literal names are always kept. */
export function expandFields(patterns: readonly string[], names: Iterable<string>): string[] {
  const known = [...names];
  const expand = (pattern: string): string[] =>
    pattern.includes('*') ? known.filter(wildcardTest(pattern)).sort(compareText) : [pattern];
  return [...new Set(patterns.flatMap(expand))];
}

/** Returns a test of whether a name matches any of the patterns. */
export function anyFieldTest(patterns: readonly string[]): (name: string) => boolean {
  const literals = new Set(patterns);
  const tests = patterns.filter((pattern) => pattern.includes('*')).map(wildcardTest);
  return tests.length === 0
    ? (name) => literals.has(name)
    : (name) => literals.has(name) || tests.some((test) => test(name));
}

/** Like `anyFieldTest`, but only a pattern that starts with `_` matches internal fields. An empty list means `*`. */
export function visibleFieldTest(patterns: readonly string[]): (name: string) => boolean {
  const isListed = anyFieldTest(patterns.length > 0 ? patterns : ['*']);
  const isListedInternal = anyFieldTest(patterns.filter(isInternal));
  return (name) => (isInternal(name) ? isListedInternal(name) : isListed(name));
}
