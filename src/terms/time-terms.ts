/**
 * Stands in for the tokens of the timestamps that a bucket prints from its events' times, and does not index. Each kind
 * of token has a *marker*, with `#` for each digit that varies: `2026-03-14T09:26:53.589Z` has 2026, ##, ##t## and ###z.
 *
 * Invariant: a token of a timestamp has one of that timestamp's markers among its own, so a search for it reads the times.
 */

import { TIME_KEY } from './key-kinds.js';
import { keyOfKind } from './keys.js';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec';
/** A year, a month's name, or a part of a zone's offset. */
const FIXED = new RegExp(`^(?:(?:\\d\\d){1,2}|${MONTHS.replaceAll(' ', '|')})$`);
const VARYING = /^(?:\d{1,9}z?|\d\dt\d\d)$/;

const keyOf = (marker: string): Buffer => keyOfKind(TIME_KEY, Buffer.from(marker));

/** The markers of a timestamp in which `#` stands for each digit that varies. */
export function markersOfTime(masked: string): Buffer[] {
  return (masked.toLowerCase().match(/[#\da-z]+/g) ?? []).map(keyOf);
}

/** The token's case must be folded. Most tokens have no marker. */
export function markersOfToken(token: string): Buffer[] {
  const markers = FIXED.test(token) ? [token] : [];
  if (VARYING.test(token)) markers.push(token.replace(/\d/g, '#'));
  return markers.map(keyOf);
}

/** Whether a text, in lower case, could be part of a timestamp's token. */
export function mayBeInTime(text: string): boolean {
  return /^[\dtz]{1,10}$/.test(text) || MONTHS.includes(text);
}

/** Whether a token with this marker could have the text at this offset. */
export function fitsMarker(marker: string, text: string, offset: number): boolean {
  return [...text].every((letter, i) => letter === marker[offset + i] || (marker[offset + i] === '#' && letter <= '9'));
}
