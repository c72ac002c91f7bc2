/** Asks a bucket's lexicon, during a scan, about terms that turn out to be needed only then. */

import { LruMap } from '../../base/lru-map.js';
import { isUnreadable } from '../../bucket/bucket.js';
import type { BucketReader, SliceInfo, UnitLexicon } from '../../bucket/reader.js';
import { absentLabels } from '../prune/absent-terms.js';
import { type BlockQuery, queriesOf } from '../prune/block-query.js';
import { filterTerms, join, keepsAll, textQuery } from '../prune/index-query.js';
import { ALL_ROWS, type RowFilter, SOME_ROWS } from '../prune/row-filter.js';
import { UnitLookUp } from '../prune/unit-look-up.js';

/** Gives a filter that one block's events pass, or are in doubt under, if they satisfy the query. */
export type LookUp = (query: BlockQuery) => Promise<RowFilter>;

/** Keyed by each block's offset. */
type Filters = ReadonlyMap<number, RowFilter>;

const MAX_BUCKETS = 16;

const infixQueries = new LruMap<BlockQuery>(256);
const anyWordQueries = new LruMap<BlockQuery>(256);

/** The text must be ASCII letters and digits. */
export function infixQuery(text: string): BlockQuery {
  const query = infixQueries.get(text) ?? { kind: 'words', query: { kind: 'infix', text: text.toLowerCase() } };
  infixQueries.set(text, query);
  return query;
}

/** No word may have a space. */
export function anyWordQuery(words: readonly string[]): BlockQuery {
  const key = words.join(' ');
  const query = anyWordQueries.get(key) ?? { kind: 'words', query: join('or', words.map(textQuery)) };
  anyWordQueries.set(key, query);
  return query;
}

/** A bucket's blocks come in several tasks, so each answer is kept for the rest. A query is known by its identity. */
export class ScanLookUps {
  private readonly known = new Map<string, Map<BlockQuery, Promise<Filters>>>();

  forBlock(reader: BucketReader, block: SliceInfo): LookUp {
    return async (query) => {
      if (query.kind === 'words' && keepsAll(query.query)) return ALL_ROWS;
      const { id } = reader.bucket;
      if (!this.known.has(id) && this.known.size >= MAX_BUCKETS) this.known.clear();
      const ofBucket = this.known.get(id) ?? new Map<BlockQuery, Promise<Filters>>();
      const filters = ofBucket.get(query) ?? lookUp(reader, query);
      this.known.set(id, ofBucket.set(query, filters));
      return (await filters).get(block.offset) ?? SOME_ROWS;
    };
  }
}

/** A damaged filter or lexicon rules nothing out. */
async function lookUp(reader: BucketReader, query: BlockQuery): Promise<Filters> {
  try {
    const absent = await absentLabels(reader, queriesOf(query).flatMap(filterTerms));
    const lexicon = (await reader.openLexicon()) as UnitLexicon;
    const blocks = await lexicon.slices();
    const filters = await new UnitLookUp(lexicon, blocks, query, absent).filters();
    return new Map(blocks.map(({ offset }, i) => [offset, filters[i]]));
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    return new Map();
  }
}
