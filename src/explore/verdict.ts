/** Says why a search skipped or read a bucket. */

import { plural, printable } from '../base/text.js';
import type { FunnelPicture } from '../search/browse/requests.js';

/** Explains the outcome of a bucket or a group, both in a few words and in a sentence. */
export function verdict(funnel: FunnelPicture, i: number): string[] {
  const count = funnel.lengths[i];
  const [short, long] = ofOneBucket(funnel, i);
  return count > 1
    ? [`${plural(count, 'bucket')}: ${short}`, `For each of ${plural(count, 'bucket')}: ${long}`]
    : [short, long];
}

function ofOneBucket({ outcomes, reasons, falsePositives }: FunnelPicture, i: number): [string, string] {
  // A field's value is looked up both as a word and as an indexed field. Showing the word is enough.
  const reason = printable(reasons[i])
    .replace(/[\t\n\u2028\u2029]/g, ' ')
    .replace(/ OR [\w.-]+::[^\s)]+/g, '');
  switch (outcomes[i]) {
    case 'skippedByTime':
      return ['outside the time range', 'Skipped by time: none of its events is in the range.'];
    case 'skippedByFilter':
      return [`Bloom filter has no ${reason}`, `Skipped by its Bloom filter, which rules out ${reason}.`];
    case 'skippedByLexicon':
      if (falsePositives.includes(i)) {
        return [
          `false positive for ${reason}`,
          `A false positive: its Bloom filter passed ${reason}, and its lexicon then showed that no event has it.`,
        ];
      }
      return reason
        ? [`lexicon has no ${reason}`, `Skipped by its lexicon, which has no ${reason}. A filter cannot judge that.`]
        : ['no event has all the terms', 'Skipped by its lexicon: the terms are in it, but never in the same event.'];
    case 'searched':
      return ['searched', 'Searched: nothing ruled it out. Only the slices that can hold a match are read.'];
    case 'notNeeded':
      return ['not read', 'Not read: the search has not come to it, or had enough without it.'];
    case 'unavailable':
      return ['unavailable', `Unavailable: ${reason}`];
  }
}
