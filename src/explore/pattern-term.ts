/**
 * Writes a pattern as a search term. A pattern is not a substring of its events' text, since their times, labels and
 * quotes are left out of it. So the term is made of the phrases that the pattern shares with its example. It is then
 * tested on the examples of the other patterns, and tightened until it matches none of them.
 */

import { wordText } from '../match/clause.js';
import { termTest } from '../match/text-match.js';
import { wildcardTest } from '../match/value-match.js';

export interface Pattern {
  readonly pattern: string;
  readonly example: string;
}

export interface PatternTerm {
  readonly term: string;
  /** How many of the other patterns the term still matches. */
  readonly alsoMatches: number;
}

const VARIES = '<*>';
const REQUEST = /^(\d{3}) ([A-Z]+) (\S+)$/;
const FIRST_PHRASES = 3;

const occurs = (phrase: string, text: string): boolean => termTest(phrase, false)(text);

/** Returns undefined if the pattern has no fixed text. */
export function patternTerm(chosen: Pattern, all: readonly Pattern[]): PatternTerm | undefined {
  const others = all.filter(({ pattern }) => pattern !== chosen.pattern);
  if (REQUEST.test(chosen.pattern) && chosen.example.includes('] "')) return requestTerm(chosen, others);
  const phrases = phrasesOf(chosen);
  const distinctive = phrases.filter((phrase) => !/^[\w.-]+=$/.test(phrase));
  const required = new Set(
    (distinctive.length > 0 ? distinctive : phrases).toSorted((a, b) => b.length - a.length).slice(0, FIRST_PHRASES),
  );
  if (required.size === 0) return undefined;
  const excluded: string[] = [];
  let alsoMatches = 0;
  for (const other of others) {
    const has = (phrase: string): boolean => occurs(phrase, other.example);
    if (![...required].every(has) || excluded.some(has)) continue;
    const ours = phrases.find((phrase) => !has(phrase));
    const theirs = phrasesOf(other).find((phrase) => !occurs(phrase, chosen.example));
    if (ours) required.add(ours);
    else if (theirs) excluded.push(theirs);
    else alsoMatches++;
  }
  const terms = [
    ...phrases.filter((phrase) => required.has(phrase)).map(wordText),
    ...excluded.map((phrase) => `NOT ${wordText(phrase)}`),
  ];
  return { term: terms.length > 1 ? `(${terms.join(' ')})` : terms[0], alsoMatches };
}

/** The term for an access log's pattern. It uses fields, because as text a status could also match a size. */
function requestTerm({ pattern }: Pattern, others: readonly Pattern[]): PatternTerm {
  const [, status, method, path] = REQUEST.exec(pattern) as RegExpExecArray;
  const glob = (text: string): string => text.replaceAll(VARIES, '*');
  const fits = wildcardTest(glob(pattern));
  const narrower = others.filter((other) => REQUEST.test(other.pattern) && fits(other.pattern));
  const excluded = narrower.map((other) => ` NOT uri_path=${wordText(glob(other.pattern.split(' ')[2]))}`).join('');
  return { term: `(status=${status} method=${method} uri_path=${wordText(glob(path))}${excluded})`, alsoMatches: 0 };
}

/** The longest runs of the pattern's fixed words that the example has. */
function phrasesOf({ pattern, example }: Pattern): string[] {
  const phrases: string[] = [];
  for (const part of pattern.replaceAll(VARIES, '*').split('*')) {
    let phrase = '';
    for (const word of part.split(' ').filter(Boolean)) {
      if (phrase !== '' && occurs(`${phrase} ${word}`, example)) {
        phrase += ` ${word}`;
        continue;
      }
      phrases.push(phrase);
      phrase = [word, word.replace(/^[{]|[:,}]$/g, '')].find((form) => form !== '' && occurs(form, example)) ?? '';
    }
    phrases.push(phrase);
  }
  return [...new Set(phrases.filter((phrase) => /\p{L}/u.test(phrase)))];
}
