/** Selects buckets by `index=` arguments and the search's time range, for `dbinspect`, `metadata` and `walklex`. */

import { overlaps } from '../../../event/bounds.js';
import { type Clause, combine, EVERYTHING } from '../../../match/clause.js';
import { compileMatcher } from '../../../match/matcher.js';
import type { StoredBucket } from '../../../store/catalog/snapshot.js';
import type { Environment } from '../../command.js';
import type { Arguments } from '../../parse/arguments.js';
import { ROW_ACCESS } from '../../runtime/subsearch.js';

const INDEX_TEST = /(?:OR\s+)?(NOT\s+)?index\s*(!?)=/y;

/** Reads `index=` tests up to the end of the command. If there are none, the clause matches every index. */
export function parseIndexes(args: Arguments): Clause {
  const wanted: Clause[] = [];
  const unwanted: Clause[] = [];
  while (!args.atEnd()) {
    const [test, not, bang] = args.cursor.match(INDEX_TEST) ?? [];
    if (test === undefined) args.end();
    const value = args.word() ?? args.fail('index= needs a value.');
    const isWanted = Boolean(not) === Boolean(bang);
    (isWanted ? wanted : unwanted).push({
      kind: 'field',
      field: 'index',
      comparison: isWanted ? '=' : '!=',
      value,
      matchCase: false,
    });
  }
  return combine('and', [wanted.length > 0 ? combine('or', wanted) : EVERYTHING, ...unwanted]);
}

/** Returns the buckets of the matching indexes that overlap the time range, by index and then oldest first. */
export async function selectBuckets(indexes: Clause, { store, range }: Environment): Promise<StoredBucket[]> {
  const isChosen = compileMatcher(indexes, ROW_ACCESS);
  const buckets = await store.buckets(
    (entry) => overlaps(entry, range),
    (index) => isChosen(new Map([['index', index]])),
  );
  return buckets.sort((a, b) =>
    a.index === b.index ? a.bucket.earliest - b.bucket.earliest : a.index < b.index ? -1 : 1,
  );
}

export function bucketIdOf({ index, bucket }: StoredBucket): string {
  return `${index}~${bucket.id}`;
}
