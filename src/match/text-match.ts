/** Whether a term or phrase is in an event's text: it must occur, in some decoding, and cut no token at either end. */

import { decodingsOf, mayHideText } from '../terms/decodings.js';
import { cutsToken, foldCase } from '../terms/tokenizer.js';
import { wildcardTest } from './value-match.js';

export type TextTest = (text: string) => boolean;

/** Caches the decodings of the last text, since each term of a query asks for them. */
const last = { text: '', decodings: [''], folded: [''] as string[] | undefined };

export function readings(text: string, matchCase: boolean): readonly string[] {
  if (text !== last.text) {
    last.text = text;
    last.decodings = mayHideText(text) ? [text, ...decodingsOf(text)] : [text];
    last.folded = undefined;
  }
  if (matchCase) return last.decodings;
  last.folded ??= last.decodings.map(foldCase);
  return last.folded;
}

export function termTest(pattern: string, matchCase: boolean): TextTest {
  const parts = (matchCase ? pattern : foldCase(pattern)).split('*');
  return (text) => {
    for (const reading of readings(text, matchCase)) if (findTerm(reading, parts, 0) !== undefined) return true;
    return false;
  };
}

/**
 * The first place from `from` where the parts, which wildcards separate, occur in order. Taking each part as early
 * as possible leaves the most text for the rest, so nothing is tried twice.
 */
export function findTerm(
  text: string,
  parts: readonly string[],
  from: number,
): { start: number; end: number } | undefined {
  let start = -1;
  let end = from;
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    if (part === '') continue;
    let at = text.indexOf(part, end);
    const isLast = i === parts.length - 1;
    while (at >= 0 && ((i === 0 && cutsToken(text, at)) || (isLast && cutsToken(text, at + part.length))))
      at = text.indexOf(part, at + 1);
    if (at < 0) return undefined;
    if (start < 0) start = at;
    end = at + part.length;
  }
  return { start, end };
}

const MAJOR_BREAKERS = /[[\]<>(){}|!;,'"*\s&?+]|--|%(?:2526|2520|2[01689bc]|3[abd]|7c|5[bd]|0a)/;
const MINOR_BREAKERS = /[/:=@.$#%\\_-]/;

/** `TERM(x)` matches if Splunk's lexicon would hold x: as a major segment, or as a minor segment of one. */
export function segmentTest(pattern: string): TextTest {
  const occurs = termTest(pattern, false);
  const isIt = wildcardTest(foldCase(pattern));
  const holdsIt = (segment: string): boolean => isIt(segment) || segment.split(MINOR_BREAKERS).some(isIt);
  return (text) => occurs(text) && readings(text, false).some((reading) => reading.split(MAJOR_BREAKERS).some(holdsIt));
}
