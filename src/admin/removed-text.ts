/** Detects text that an edit took out of an event in the event's other fields. */

/** An address or a dotted name is one word. */
const WORD = /[\p{L}\p{N}]+(?:[._@-][\p{L}\p{N}]+)*/gu;
/** A shorter part of a word is too likely to be there by chance. */
const MIN_PART_LENGTH = 4;

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

/** Gives a test of whether a value has text that `before` has and `after` does not. */
export function removedTextTest(before: string, after: string): (value: string) => boolean {
  if (before === after) return () => false;
  const removed = new Set(wordsOf(before));
  for (const word of wordsOf(after)) removed.delete(word);
  const isRemovedPart = (value: string): boolean => value.length >= MIN_PART_LENGTH && before.includes(value);
  return (value) =>
    (isRemovedPart(value) && !after.includes(value)) ||
    wordsOf(value).some((word) => removed.has(word) && (word.length < MIN_PART_LENGTH || !after.includes(word)));
}
