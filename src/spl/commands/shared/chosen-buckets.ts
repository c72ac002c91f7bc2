/** What `dbinspect`, `metadata` and `walklex` share: `index=` any number of times, and the search's time range. */

import { type Clause, combine, EVERYTHING } from '../../../match/clause.js';
import { compileMatcher } from '../../../match/matcher.js';
import type { StoredBucket } from '../../../store/catalog/snapshot.js';
import type { Environment } from '../../environment.js';
import type { Arguments } from '../../parse/arguments.js';
import { ROW_ACCESS } from '../../runtime/subsearch.js';

const INDEX_TEST = /(?:OR\s+)?(NOT\s+)?index\s*(!?)=/y;

/** Reads to the end of the command. With no test, every index is chosen. */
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

/** By index, then oldest first. */
export function chosenBuckets(indexes: Clause, { store, range }: Environment): StoredBucket[] {
  const isChosen = compileMatcher(indexes, ROW_ACCESS);
  return store
    .buckets()
    .filter(({ index }) => isChosen(new Map([['index', index]])))
    .filter(({ bucket }) => bucket.latest >= range.earliest && bucket.earliest < range.latest)
    .sort((a, b) => (a.index === b.index ? a.bucket.earliest - b.bucket.earliest : a.index < b.index ? -1 : 1));
}

export function bucketIdOf({ index, bucket }: StoredBucket): string {
  return `${index}~${bucket.id}`;
}
