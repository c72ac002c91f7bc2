/**
 * Writes a pattern as a search term. A pattern is not a piece of its events' text, since their times, labels and
 * quotes are left out of it. So the term is made of the phrases that it shares with its example, and is then tried on
 * the examples of the other patterns, and tightened until it takes in none of them.
 */

import { wordText } from '../../match/clause.js';
import { termTest } from '../../match/text-match.js';
import { wildcardTest } from '../../match/value-match.js';

export interface Pattern {
  readonly pattern: string;
  readonly example: string;
}

export interface PatternTerm {
  readonly term: string;
  /** How many of the other patterns it could not be told from. */
  readonly alsoMatches: number;
}

const VARIES = '<*>';
const REQUEST = /^(\d{3}) ([A-Z]+) (\S+)$/;
const FIRST_PHRASES = 3;

const occurs = (phrase: string, text: string): boolean => termTest(phrase, false)(text);

/** Undefined if the pattern has no fixed text. */
export function patternTerm(chosen: Pattern, all: readonly Pattern[]): PatternTerm | undefined {
  const others = all.filter(({ pattern }) => pattern !== chosen.pattern);
  if (REQUEST.test(chosen.pattern) && chosen.example.includes('] "')) return requestTerm(chosen, others);
  const phrases = phrasesOf(chosen);
  const telling = phrases.filter((phrase) => !/^[\w.-]+=$/.test(phrase));
  const required = new Set(
    (telling.length > 0 ? telling : phrases).toSorted((a, b) => b.length - a.length).slice(0, FIRST_PHRASES),
  );
  if (required.size === 0) return undefined;
  const refused: string[] = [];
  let alsoMatches = 0;
  for (const other of others) {
    const has = (phrase: string): boolean => occurs(phrase, other.example);
    if (![...required].every(has) || refused.some(has)) continue;
    const ours = phrases.find((phrase) => !has(phrase));
    const theirs = phrasesOf(other).find((phrase) => !occurs(phrase, chosen.example));
    if (ours) required.add(ours);
    else if (theirs) refused.push(theirs);
    else alsoMatches++;
  }
  const terms = [
    ...phrases.filter((phrase) => required.has(phrase)).map(wordText),
    ...refused.map((phrase) => `NOT ${wordText(phrase)}`),
  ];
  return { term: terms.length > 1 ? `(${terms.join(' ')})` : terms[0], alsoMatches };
}

/** In an access log a status could be a size as well, so its fields say it better than phrases. */
function requestTerm({ pattern }: Pattern, others: readonly Pattern[]): PatternTerm {
  const [, status, method, path] = REQUEST.exec(pattern) as RegExpExecArray;
  const glob = (text: string): string => text.replaceAll(VARIES, '*');
  const fits = wildcardTest(glob(pattern));
  const narrower = others.filter((other) => REQUEST.test(other.pattern) && fits(other.pattern));
  const refused = narrower.map((other) => ` NOT uri_path=${wordText(glob(other.pattern.split(' ')[2]))}`).join('');
  return { term: `(status=${status} method=${method} uri_path=${wordText(glob(path))}${refused})`, alsoMatches: 0 };
}

/** The longest runs of the pattern's fixed words that the example has. */
function phrasesOf({ pattern, example }: Pattern): string[] {
  const phrases: string[] = [];
  for (const piece of pattern.replaceAll(VARIES, '*').split('*')) {
    let phrase = '';
    for (const word of piece.split(' ').filter(Boolean)) {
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
