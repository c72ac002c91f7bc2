/** Names and values in which `*` stands for anything. Case counts. */

import { compareText } from '../../base/text.js';
import { wildcardTest } from '../../match/value-match.js';
import { isInternal } from './row.js';

export interface FieldPattern {
  readonly isLiteral: boolean;
  test(name: string): boolean;
  /** What each `*` stood for. All but the last take as little as they can. */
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

/** A pattern whose wildcards leave out internal fields, unless it starts with `_` itself. */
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

/** Each name once, in the order of the patterns, and sorted within one. A literal name is kept even if absent. */
export function expandFields(patterns: readonly string[], names: Iterable<string>): string[] {
  const known = [...names];
  const expand = (pattern: string): string[] =>
    pattern.includes('*') ? known.filter(wildcardTest(pattern)).sort(compareText) : [pattern];
  return [...new Set(patterns.flatMap(expand))];
}

/** Whether a name fits any of the patterns. */
export function anyFieldTest(patterns: readonly string[]): (name: string) => boolean {
  const literals = new Set(patterns);
  const tests = patterns.filter((pattern) => pattern.includes('*')).map(wildcardTest);
  return tests.length === 0
    ? (name) => literals.has(name)
    : (name) => literals.has(name) || tests.some((test) => test(name));
}

/** As `anyFieldTest`, by the rule of `ordinaryPattern`. No patterns stand for `*`. */
export function visibleFieldTest(patterns: readonly string[]): (name: string) => boolean {
  const isListed = anyFieldTest(patterns.length > 0 ? patterns : ['*']);
  const isListedInternal = anyFieldTest(patterns.filter(isInternal));
  return (name) => (isInternal(name) ? isListedInternal(name) : isListed(name));
}
