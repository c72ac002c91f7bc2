import { diskBytesOf, hasLexicon, isUnreadable } from '../../bucket/bucket.js';
import { thisMachine } from '../../fields/computed-fields.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import type { Environment } from '../command.js';
import type { Row, Value } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { bucketIdOf, parseIndexes, selectBuckets } from './shared/select-buckets.js';

const FIELDS = new Map<string, (stored: StoredBucket) => Value>([
  ['bucketId', bucketIdOf],
  ['id', ({ bucket }) => bucket.id],
  ['index', ({ index }) => index],
  ['state', ({ bucket }) => bucket.state],
  ['startEpoch', ({ bucket }) => Math.floor(bucket.earliest / MICROS_PER_SECOND)],
  ['endEpoch', ({ bucket }) => Math.floor(bucket.latest / MICROS_PER_SECOND)],
  ['eventCount', ({ bucket, tombstones }) => bucket.events - tombstones.length],
  ['rawSize', ({ bucket }) => bucket.rawBytes],
  ['sizeOnDiskMB', ({ bucket }) => (diskBytesOf(bucket) / 2 ** 20).toFixed(6)],
  ['path', ({ folder }) => folder],
  ['splunk_server', () => thisMachine()],
]);

/** The column that counts the distinct values of each default field. */
const COUNTS = new Map([
  ['host', 'hostCount'],
  ['source', 'sourceCount'],
  ['sourcetype', 'sourceTypeCount'],
]);

export const dbinspect: CommandDefinition = {
  name: 'dbinspect',
  syntax: 'dbinspect [index=NAME]...',
  summary: 'Gives a row for each bucket: its state, its time range, its number of events and its size.',
  example: '| dbinspect index=main | stats sum(eventCount) sum(sizeOnDiskMB) by state',
  parse(args) {
    const indexes = parseIndexes(args);
    return {
      kind: 'generating',
      view: 'table',
      start: (environment) => ({
        columns: () => [...FIELDS.keys(), ...COUNTS.values()],
        async *run() {
          for (const stored of await selectBuckets(indexes, environment)) {
            const fields = Array.from(FIELDS, ([name, read]) => [name, read(stored)] as const);
            yield [new Map([...fields, ...(await countsOf(stored, environment))])];
          }
        },
      }),
    };
  },
};

/** The counts come from the lexicon, so a hot or frozen bucket has none. */
async function countsOf(stored: StoredBucket, { store, warn }: Environment): Promise<Row> {
  const counts = new Map<string, number>();
  if (!hasLexicon(stored.bucket)) return counts;
  try {
    await store.walkTerms(stored, 'fields', (term) => {
      const column = COUNTS.get(term.slice(0, term.indexOf('::')));
      if (column) counts.set(column, (counts.get(column) ?? 0) + 1);
    });
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    warn(error.message);
  }
  return counts;
}
