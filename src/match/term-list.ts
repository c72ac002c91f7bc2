/** Finds which of thousands of terms are in a text, in one pass over it. Each matches as it would in a query. */

import { foldCase } from '../terms/tokenizer.js';
import { PatternIndex } from './pattern-index.js';
import { findTerm, readings } from './text-match.js';

export class TermList {
  private readonly index: PatternIndex;
  private readonly parts: readonly (readonly string[])[];
  private lastText: string | undefined;
  private lastFound: readonly string[] = [];

  constructor(private readonly terms: readonly string[]) {
    const patterns = terms.map(foldCase);
    this.index = new PatternIndex(patterns);
    this.parts = patterns.map((pattern) => pattern.split('*'));
  }

  /** Returns the terms that occur in the text, in the order of the list. */
  foundIn(text: string): readonly string[] {
    if (text === this.lastText) return this.lastFound;
    const found = new Set<number>();
    for (const reading of readings(text, false)) {
      this.index.some(reading, (number) => {
        if (findTerm(reading, this.parts[number], 0)) found.add(number);
        return false;
      });
    }
    this.lastText = text;
    this.lastFound = [...found].sort((a, b) => a - b).map((number) => this.terms[number]);
    return this.lastFound;
  }
}
