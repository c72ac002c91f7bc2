/**
 * Finds the few formats that a text could have, in a time that hardly grows with the number of formats.
 *
 * A few characters give the text's lead. The openings that are declared for that lead then run as one regex, which
 * passes over a leading timestamp only once.
 */

import type { Format, Lead } from './format.js';
import { usualLevelAt } from './level/usual.js';
import { allFormats } from './registry.js';

/** What each lead consumes before the formats' own patterns start. */
const CONSUMED: Readonly<Record<Lead, string>> = {
  isoTime: String.raw`.{19}\S{0,16}[ \t]`,
  dateAndTime: '.{19}',
  digit: '',
  letter: '',
  sign: '',
};

class Openings {
  private readonly formats: readonly Format[];
  private readonly any: RegExp;
  /** Has an empty group after each opening, which shows the first one to match. */
  private readonly which: RegExp;
  private readonly each: readonly RegExp[];

  constructor(lead: Lead) {
    this.formats = allFormats().filter(({ opening }) => opening?.[lead] !== undefined);
    const patterns = this.formats.map(({ opening }) => `(?:${opening?.[lead]})`);
    const compile = (pattern: string): RegExp => new RegExp(`^${CONSUMED[lead]}(?:${pattern || '(?!)'})`);
    this.any = compile(patterns.join('|'));
    this.which = compile(patterns.map((pattern) => `${pattern}()`).join('|'));
    this.each = patterns.map(compile);
  }

  first<T>(text: string, attempt: (format: Format) => T | undefined): T | undefined {
    const first = (this.which.exec(text) as RegExpExecArray).indexOf('', 1) - 1;
    for (let i = first; i < this.formats.length; i++) {
      const result = i === first || this.each[i].test(text) ? attempt(this.formats[i]) : undefined;
      if (result) return result;
    }
    return undefined;
  }

  fits(text: string): boolean {
    return this.any.test(text);
  }
}

const byLead: Partial<Record<Lead, Openings>> = {};

/** The keys that are excepted are those with which some format opens. */
const TWO_PAIRS =
  /^(?:\d{4}-\d\d-\d\d[ T][\d:.,+Z-]{8,24} )?(?!(?:date|id|node|type)=)[a-z][\w.@-]*=(?:"[^"\\]*(?:\\.[^"\\]*)*"|[^ "]*) [\w.@-]+=/;

/** A line that starts with two pairs, perhaps after its time, is plain text whatever their values are. */
export const opensWithPairs = (text: string): boolean => TWO_PAIRS.test(text);

/** Returns undefined if no format opens as this text does, as is true of most plain text. */
export function openingsOf(text: string): Openings | undefined {
  if (usualLevelAt(text) > 0) return undefined;
  const lead = leadOf(text);
  byLead[lead] ??= new Openings(lead);
  const openings = byLead[lead];
  return openings.fits(text) && !opensWithPairs(text) ? openings : undefined;
}

export function leadOf(text: string): Lead {
  const first = text.charCodeAt(0);
  if (first < 0x30 || first > 0x39)
    return first >= 0x80 || ((first | 0x20) >= 0x61 && (first | 0x20) <= 0x7a) ? 'letter' : 'sign';
  const separator = text.charCodeAt(4);
  const isDated = (separator === 0x2d || separator === 0x2f) && text.charCodeAt(7) === separator;
  if (!isDated || text.charCodeAt(13) !== 0x3a) return 'digit';
  return text.charCodeAt(10) === 0x54 ? 'isoTime' : 'dateAndTime';
}
