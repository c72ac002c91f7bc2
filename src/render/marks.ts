/** Highlights a search's terms in an event's text. */

import { printable } from '../base/text.js';
import type { Clause } from '../match/clause.js';
import { findTerm } from '../match/text-match.js';
import { wantedTexts } from '../search/browse/wanted-texts.js';
import { blankEscapes } from '../terms/decodings.js';
import { foldCase } from '../terms/tokenizer.js';
import type { Screen } from './screen.js';

/** A subsearch can produce thousands of terms, and each one is searched for in every event that is shown. */
const MAX_MARKED_TERMS = 200;

export interface Marked {
  readonly clause?: Clause;
  /** It must have the flag `g`. */
  readonly regex?: RegExp;
}

/** Makes a function that escapes a text for the terminal, and highlights what is marked and any terms in `more`. */
export function marker({ clause, regex }: Marked, screen: Screen): (text: string, more?: readonly string[]) => string {
  const split = splitter(clause ? wantedTexts(clause) : [], regex);
  return (text, more) =>
    split(text, more)
      .map((piece, i) => (i % 2 === 0 ? printable(piece) : screen.paint(['bold', 'red'], printable(piece))))
      .join('');
}

/** Makes a function that cuts a text into pieces, of which the second, the fourth and so on are to be highlighted. */
export function splitter(
  wanted: readonly string[],
  regex?: RegExp,
): (text: string, more?: readonly string[]) => string[] {
  const partsOf = (texts: readonly string[]): string[][] =>
    texts.slice(0, MAX_MARKED_TERMS).map((text) => foldCase(text).split('*'));
  const terms = partsOf(wanted);
  return (text, more = []) => {
    const pieces: string[] = [];
    let done = 0;
    const matches = matchesOf([...terms, ...partsOf(more)], foldCase(text));
    for (const { index, 0: found } of regex ? text.matchAll(regex) : [])
      matches.push({ start: index, end: index + found.length });
    for (const { start, end } of matches.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (end <= Math.max(start, done)) continue;
      const from = Math.max(start, done);
      pieces.push(text.slice(done, from), text.slice(from, end));
      done = end;
    }
    return [...pieces, text.slice(done)];
  };
}

function matchesOf(terms: readonly string[][], text: string): { start: number; end: number }[] {
  const matches: { start: number; end: number }[] = [];
  for (const reading of new Set([text, blankEscapes(text)])) {
    for (const parts of terms) {
      for (let at = findTerm(reading, parts, 0); at && at.start >= 0; at = findTerm(reading, parts, at.end))
        matches.push(at);
    }
  }
  return matches;
}
