/** Looks through the lexicons for the word that was probably meant. */

import { nearest } from '../../base/nearest.js';
import { ignoreUnreadable } from '../../bucket/bucket.js';
import { withBucket } from '../../store/catalog/snapshot.js';
import { FIRST_TEXT_BYTE } from '../../terms/key-kinds.js';
import type { QueryContext } from '../query-context.js';

/** Only the newest buckets are read. That is enough, because words repeat from bucket to bucket. */
const MAX_BUCKETS_WALKED = 40;
const MAX_EDITS = 3;

/** Gives the commonest of the nearest terms. If none is near, it gives the commonest term that starts with the word. */
export async function nearestTerm(
  { store }: QueryContext,
  word: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const bytes = Buffer.from(word);
  const counts = new Map<string, number>();
  const newest = store
    .recentBuckets()
    .filter(({ bucket }) => bucket.state === 'warm' || bucket.state === 'cold')
    .sort((a, b) => b.bucket.latest - a.bucket.latest);
  for (const stored of newest.slice(0, MAX_BUCKETS_WALKED)) {
    await new Promise(setImmediate);
    if (signal.aborted) break;
    await withBucket(store.files, stored, async (reader) => {
      const lexicon = await reader.openLexicon();
      await lexicon.walk(Uint8Array.of(FIRST_TEXT_BYTE), Uint8Array.of(0xff), ({ key, count }) => {
        // A typo seldom changes both ends of a word.
        const sharesAnEnd = key[0] === bytes[0] || key.at(-1) === bytes.at(-1);
        if (!sharesAnEnd || key.length < bytes.length - MAX_EDITS) return;
        const term = key.toString();
        if (key.length <= bytes.length + MAX_EDITS || term.startsWith(word))
          counts.set(term, (counts.get(term) ?? 0) + count);
      });
    }).catch(ignoreUnreadable);
  }
  const commonestFirst = [...counts].sort((a, b) => b[1] - a[1]).map(([term]) => term);
  return nearest(word, commonestFirst) ?? commonestFirst.find((term) => term.startsWith(word));
}
