/** Suggests completions for a word of a query. */

import { plural } from '../../base/text.js';
import { ignoreUnreadable } from '../../bucket/bucket.js';
import { COMMANDS } from '../../spl/commands/index.js';
import { evalFunctions } from '../../spl/eval/functions/index.js';
import { statsFunctionNames } from '../../spl/stats/functions/index.js';
import { isStoredBucket, withBucket } from '../../store/catalog/snapshot.js';
import { EVEN_HEX_KEY, ID_PREFIX_DIGITS, ODD_HEX_KEY } from '../../terms/key-kinds.js';
import { isHex, keyOfKind, keyText } from '../../terms/keys.js';
import { foldCase } from '../../terms/tokenizer.js';
import type { QueryContext } from '../query-context.js';
import { addIds } from '../unlisted-terms.js';
import type { Word, WordsRequest } from './requests.js';

const MAX_TERMS = 30;
/** The newest lexicons are read for this long. A suggestion that comes after the next key press is no use. */
const WALK_MILLISECONDS = 120;
/** With fewer digits, most of a lexicon's ids would fit. */
const MIN_ID_PREFIX = 3;

export async function wordsFor(context: QueryContext, { kind, prefix }: WordsRequest): Promise<Word[]> {
  if (kind === 'term') return termsFrom(context, foldCase(prefix));
  const all = {
    command: () => COMMANDS.map(({ name, summary }) => ({ text: name, note: summary })),
    function: () => evalFunctions().map(({ name, syntax }) => ({ text: `${name}(`, note: syntax })),
    aggregate: () => statsFunctionNames().map((text) => ({ text, note: 'function' })),
  }[kind]();
  return all.filter(({ text }) => text.startsWith(prefix.toLowerCase())).sort((a, b) => a.text.length - b.text.length);
}

async function termsFrom({ store }: QueryContext, prefix: string): Promise<Word[]> {
  const ranges: [Buffer, Buffer][] = [[Buffer.from(prefix), Buffer.from(prefix)]];
  for (const kind of isHex(prefix) && prefix.length >= MIN_ID_PREFIX ? [EVEN_HEX_KEY, ODD_HEX_KEY] : []) {
    const bound = (padding: string): Buffer => keyOfKind(kind, Buffer.from(prefix + padding, 'hex'));
    ranges.push([bound('0'), bound('f')]);
  }
  const counts = new Map<string, number>();
  const deadline = performance.now() + WALK_MILLISECONDS;
  const warm = store
    .recentBuckets()
    .filter(({ bucket }) => bucket.lexicon)
    .sort((a, b) => a.bucket.latest - b.bucket.latest);
  for (let stored = warm.pop(); stored; stored = performance.now() < deadline ? warm.pop() : undefined) {
    await withBucket(store.files, stored, async (reader) => {
      const lexicon = await reader.openLexicon();
      if (lexicon.posts === 'units' && isHex(prefix) && prefix.length >= ID_PREFIX_DIGITS)
        await addIds(reader, lexicon, prefix, counts);
      for (const [first, last] of ranges) {
        await lexicon.walk(first, last, ({ key, count }) => {
          const term = keyText(key);
          if (term.startsWith(prefix)) counts.set(term, (counts.get(term) ?? 0) + count);
        });
      }
    }).catch(ignoreUnreadable);
  }
  const isPartial = warm.length > 0 || !store.entries().every(isStoredBucket);
  return [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_TERMS)
    .map(([text, count]) => ({ text, note: `${isPartial ? 'at least ' : ''}${plural(count, 'event')}` }));
}
