/** Works out, from where a phrase's words are, whether it can lie across the edge of a value. */

import { type ColumnBlock, type Needle, SKELETONS } from '../../bucket/columns.js';
import type { Skeleton } from '../../event/skeleton.js';
import { foldCase } from '../../terms/tokenizer.js';
import type { WordFilter } from '../prune/row-filter.js';

/**
 * Makes a test of whether an event with a skeleton may have the phrase other than within one value. One word is enough
 * to rule that out: if the literals around each value that may hold it fit no part of the phrase, the phrase ends there.
 */
export function crossingTest(
  block: ColumnBlock,
  phrase: Needle,
  words: readonly WordFilter[],
): (skeleton: Skeleton) => boolean {
  const text = foldCase(phrase.text);
  const anchors = (words.length > 4 ? [...words.slice(0, 2), ...words.slice(-2)] : words).map(({ needle, units }) => ({
    word: needle.text,
    columns: new Set(units.map((unit) => block.columnOf(unit))),
    // A word may be in the phrase twice, so these are the most that can come before it and after it.
    before: text.slice(0, text.lastIndexOf(needle.text)),
    after: text.slice(text.indexOf(needle.text) + needle.text.length),
  }));
  return ({ holes, end }) =>
    anchors.every(({ word, columns, before, after }) => {
      const literalAt = (i: number): string => foldCase(holes[i]?.before ?? end);
      if (columns.has(SKELETONS)) for (let i = 0; i <= holes.length; i++) if (literalAt(i).includes(word)) return true;
      return holes.some(
        ({ column }, i) =>
          columns.has(column) &&
          (mayStartIn(literalAt(i), before, i === 0) || mayEndIn(literalAt(i + 1), after, i === holes.length - 1)),
      );
    });
}

/** Whether some start of `text` can lie just before a value. Nothing comes before the first literal. */
function mayStartIn(literal: string, text: string, isFirst: boolean): boolean {
  for (let length = 1; length <= text.length; length++) {
    const start = text.slice(0, length);
    if (literal.endsWith(start) || (!isFirst && start.endsWith(literal))) return true;
  }
  return false;
}

function mayEndIn(literal: string, text: string, isLast: boolean): boolean {
  for (let at = 0; at < text.length; at++) {
    const end = text.slice(at);
    if (literal.startsWith(end) || (!isLast && end.startsWith(literal))) return true;
  }
  return false;
}
