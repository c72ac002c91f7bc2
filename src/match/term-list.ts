/**
 * Finds which of thousands of terms are in a text, in one pass over it. Each matches as it would in a query.
 *
 * An entry is filed under one token or address that any text with it must have, and is tried only where that occurs.
 */

import { findAddresses, foldCase, tokenize } from '../terms/tokenizer.js';
import { findTerm, readings } from './text-match.js';

interface Entry {
  readonly number: number;
  readonly parts: readonly string[];
}

export class TermList {
  private readonly byAnchor = new Map<string, Entry[]>();
  /** Those that wildcards leave no whole token. */
  private readonly unanchored: Entry[] = [];
  private hasAddresses = false;
  private hasTokens = false;
  private lastText: string | undefined;
  private lastFound: readonly string[] = [];

  constructor(private readonly terms: readonly string[]) {
    const patterns = terms.map((term) => foldCase(term).split('*'));
    const choices = patterns.map(anchorsOf);
    const uses = new Map<string, number>();
    for (const anchor of choices.flat()) uses.set(anchor, (uses.get(anchor) ?? 0) + 1);
    patterns.forEach((parts, number) => {
      // The rarest in the list, so that ten thousand URLs are not all filed under "https".
      const [anchor] = choices[number].sort((a, b) => Number(uses.get(a)) - Number(uses.get(b)) || b.length - a.length);
      this.listFor(anchor).push({ number, parts });
    });
  }

  /** In the order of the list. */
  foundIn(text: string): readonly string[] {
    if (text === this.lastText) return this.lastFound;
    const found = new Set<number>();
    for (const reading of readings(text, false)) {
      const places = [
        ...(this.hasAddresses ? findAddresses(reading) : []),
        ...(this.hasTokens ? tokenize(reading) : []),
      ];
      const lists = new Set(places.map(({ start, end }) => this.byAnchor.get(reading.slice(start, end))));
      for (const entries of lists.add(this.unanchored)) {
        for (const { number, parts } of entries ?? []) if (findTerm(reading, parts, 0)) found.add(number);
      }
    }
    this.lastText = text;
    this.lastFound = [...found].sort((a, b) => a - b).map((number) => this.terms[number]);
    return this.lastFound;
  }

  private listFor(anchor: string | undefined): Entry[] {
    if (anchor === undefined) return this.unanchored;
    if (anchor.includes('.')) this.hasAddresses = true;
    else this.hasTokens = true;
    const entries = this.byAnchor.get(anchor) ?? [];
    this.byAnchor.set(anchor, entries);
    return entries;
  }
}

function anchorsOf(parts: readonly string[]): string[] {
  return parts.flatMap((part, i) => {
    const isWhole = ({ start, end }: { start: number; end: number }): boolean =>
      (i === 0 || /[ -~]/.test(part.slice(0, start))) && (i === parts.length - 1 || end < part.length);
    const addresses = findAddresses(part).filter(isWhole);
    return (addresses.length > 0 ? addresses : tokenize(part).filter(isWhole)).map(({ start, end }) =>
      part.slice(start, end),
    );
  });
}
