/** PCRE's named sets of characters. As in Splunk, `\d`, `\w` and `\s` are ASCII. */

import { foldCase } from '../../terms/tokenizer.js';
import type { CharacterSet, Range } from './tree.js';

export const MAX_CODE_POINT = 0x10ffff;
const LAST_CASED_CODE_POINT = 0x1e943;

/** Each pair of characters is the first and last of a range. The ranges ascend. */
// biome-ignore format: a table
const RANGES: Readonly<Record<string, string>> = {
  d: '09', w: '09AZ__az', s: '\t\r  ', v: '\n\r\x85\x85\u2028\u2029',
  h: '\t\t  \xa0\xa0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000',
  alnum: '09AZaz', alpha: 'AZaz', ascii: '\0\x7f', blank: '\t\t  ', cntrl: '\0\x1f\x7f\x7f', digit: '09', graph: '!~',
  lower: 'az', print: ' ~', punct: '!/:@[`{~', space: '\t\r  ', upper: 'AZ', word: '09AZ__az', xdigit: '09AFaf',
};

export function setOf(ranges: readonly Range[], isNegated = false, properties: readonly string[] = []): CharacterSet {
  return { kind: 'set', isNegated, ranges, properties };
}

/** Looks up a set by escape letter or POSIX name. A negated set is expanded to ranges, so that it can be unioned. */
export function namedSet(name: string, isOpposite: boolean): CharacterSet | undefined {
  if (!Object.hasOwn(RANGES, name)) return undefined;
  const ends = Array.from(RANGES[name], (character) => character.charCodeAt(0));
  const bounds = isOpposite ? [0, ...ends.map((code, i) => (i % 2 === 0 ? code - 1 : code + 1)), MAX_CODE_POINT] : ends;
  const ranges = bounds.flatMap((first, i): Range[] => (i % 2 === 0 ? [[first, bounds[i + 1]]] : []));
  return setOf(ranges.filter(([first, last]) => first <= last));
}

/** The set for `\p{name}`, where the name is a general category, a binary property or a script. */
export function propertySet(name: string, isOpposite: boolean): CharacterSet | undefined {
  const spellings = name === 'L&' ? ['LC'] : /^[\w=]+$/.test(name) ? [name, `Script=${name}`] : [];
  const property = spellings.map((spelling) => `\\${isOpposite ? 'P' : 'p'}{${spelling}}`).find(isKnownProperty);
  return property === undefined ? undefined : setOf([], false, [property]);
}

function isKnownProperty(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

/** The other cases of a range's characters, limited to those that the index folds alike, as `literals.ts` needs. */
export function otherCases([first, last]: Range): Range[] {
  const others: Range[] = [];
  for (let code = first; code <= Math.min(last, LAST_CASED_CODE_POINT); code++) {
    const character = String.fromCodePoint(code);
    for (const other of [character.toLowerCase(), character.toUpperCase()]) {
      const otherCode = other.codePointAt(0) as number;
      if ((otherCode < first || otherCode > last) && foldCase(other) === foldCase(character))
        others.push([otherCode, otherCode]);
    }
  }
  return others;
}
