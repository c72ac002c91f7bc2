/** Functions of text. Each works on every value of a multivalue, and counts in code points. */

import type * as Crypto from 'node:crypto';
import { requirePackage } from '../../../base/package.js';
import { compilePattern } from '../../regex/index.js';
import { parseReplacement, substitute } from '../../regex/substitute.js';
import { define, type FunctionDefinition, ofValues, prepared } from '../function.js';
import { asInteger, asText, type Datum, mapTexts } from '../operand.js';

const SURROGATE = /[\ud800-\udfff]/;
const BLANKS = [undefined, ' \t'];

export const TEXT_FUNCTIONS: readonly FunctionDefinition[] = [
  ofValues('number', 'len(TEXT)', 'The number of characters.', length),
  ofValues('number', 'length(TEXT)', 'The same as len.', length),
  ofText('lower(TEXT)', 'The text in lower case.', (text) => text.toLowerCase()),
  ofText('upper(TEXT)', 'The text in upper case.', (text) => text.toUpperCase()),
  ofValues(
    'string',
    'substr(TEXT, START, [LENGTH])',
    'Part of the text. START counts from 1, or back from the end if negative.',
    substring,
    [undefined, undefined, Number.MAX_SAFE_INTEGER],
  ),
  ofValues(
    'string',
    'trim(TEXT, [CHARACTERS])',
    'Removes any of the characters, by default spaces and tabs, from both ends.',
    trimmer(true, true),
    BLANKS,
  ),
  ofValues('string', 'ltrim(TEXT, [CHARACTERS])', 'As trim, from the start only.', trimmer(true, false), BLANKS),
  ofValues('string', 'rtrim(TEXT, [CHARACTERS])', 'As trim, from the end only.', trimmer(false, true), BLANKS),
  define(
    'string',
    'replace(TEXT, REGEX, REPLACEMENT)',
    'Replaces every match. \\1 in the replacement is the first group.',
    ([subject, regex, replacement], call) => {
      const patternFor = prepared(regex, call, (pcre) => compilePattern(pcre, 'g'));
      const templateFor = prepared(replacement, call, parseReplacement);
      return (row) => {
        const pattern = patternFor(row);
        const template = templateFor(row);
        return pattern && template && mapTexts(subject.evaluate(row), (text) => substitute(text, pattern, template));
      };
    },
  ),
  ofText('urldecode(TEXT)', 'Decodes %XX escapes as UTF-8.', (text) =>
    text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString()),
  ),
  hash('md5', 'MD5'),
  hash('sha1', 'SHA-1'),
  hash('sha256', 'SHA-256'),
  hash('sha512', 'SHA-512'),
];

function ofText(syntax: string, summary: string, change: (text: string) => string): FunctionDefinition {
  return ofValues('string', syntax, summary, (datum) => mapTexts(datum, change));
}

function hash(algorithm: string, title: string): FunctionDefinition {
  return define('string', `${algorithm}(TEXT)`, `The ${title} hash, in hex.`, ([{ evaluate }]) => {
    const { createHash } = requirePackage<typeof Crypto>('node:crypto');
    return (row) => mapTexts(evaluate(row), (text) => createHash(algorithm).update(text).digest('hex'));
  });
}

/** Makes text indexable by code point. It is split into an array only if it has surrogate pairs. */
function characters(text: string): string | string[] {
  return SURROGATE.test(text) ? [...text] : text;
}

function cut(all: string | string[], start: number, end: number): string {
  return typeof all === 'string' ? all.slice(start, end) : all.slice(start, end).join('');
}

function length(datum: Datum): Datum {
  return mapTexts(datum, (text) => characters(text).length);
}

function substring(datum: Datum, from: Datum, size: Datum): Datum {
  const position = asInteger(from);
  const count = asInteger(size);
  if (position === undefined || count === undefined || count < 0) return undefined;
  return mapTexts(datum, (text) => {
    const all = characters(text);
    const start = Math.max(position < 0 ? all.length + position : position - 1, 0);
    return cut(all, start, start + count);
  });
}

function trimmer(trimsStart: boolean, trimsEnd: boolean): (datum: Datum, set: Datum) => Datum {
  return (datum, set) => {
    const unwanted = asText(set);
    if (unwanted === undefined) return undefined;
    return mapTexts(datum, (text) => {
      const all = characters(text);
      let start = 0;
      let end = all.length;
      while (trimsStart && start < end && unwanted.includes(all[start])) start++;
      while (trimsEnd && start < end && unwanted.includes(all[end - 1])) end--;
      return cut(all, start, end);
    });
  };
}
