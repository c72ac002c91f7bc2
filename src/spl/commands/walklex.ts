import { plural } from '../../base/text.js';
import { wildcardTest } from '../../match/value-match.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import { foldCase } from '../../terms/tokenizer.js';
import type { StoreAccess } from '../context.js';
import { oneOf, TEXT } from '../parse/arguments.js';
import type { Row, Value } from '../rows/row.js';
import { PAGE_ROWS } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';
import { bucketIdOf, parseIndexes, selectBuckets } from './shared/select-buckets.js';

const TYPE = oneOf('all', 'term', 'field', 'fieldvalue');

export const walklex: CommandDefinition = {
  name: 'walklex',
  syntax: 'walklex [type=all|term|field|fieldvalue] [prefix=TEXT | pattern=WILDCARD] [index=NAME]...',
  summary: "Lists the terms in each bucket's lexicon, with the number of events that hold each.",
  example: '| walklex type=term prefix=time | stats sum(count) as count by term',
  parse(args) {
    const start = args.next();
    const options = args.options({ type: TYPE, prefix: TEXT, pattern: TEXT });
    const indexes = parseIndexes(args);
    const { type = 'all', prefix, pattern } = options;
    if (prefix !== undefined && pattern !== undefined)
      args.fail('walklex takes a prefix or a pattern, not both.', start);
    const wanted = foldCase(pattern ?? `${prefix ?? ''}*`);
    const fits = wildcardTest(wanted);
    const column = type === 'field' ? 'field' : 'term';

    const termsOf = async (stored: StoredBucket, store: StoreAccess): Promise<Map<string, number>> => {
      const counts = new Map<string, number>();
      const add = (term: string, events: number): void => {
        const name = type === 'field' ? term.slice(0, term.indexOf('::')) : term;
        if (fits(foldCase(name))) counts.set(name, (counts.get(name) ?? 0) + events);
      };
      if (type !== 'term') await store.walkTerms(stored, 'fields', add);
      if (type === 'term' || type === 'all') await store.walkTerms(stored, 'tokens', add, wanted);
      return counts;
    };
    return {
      kind: 'generating',
      view: 'table',
      start: (environment) => ({
        columns: () => [column, 'count', 'index', 'bucketId'],
        async *run() {
          const buckets = await selectBuckets(indexes, environment);
          const hot = buckets.filter(({ bucket }) => !bucket.lexicon).length;
          if (hot > 0)
            environment.warn(`walklex passed over ${plural(hot, 'hot bucket')}: a lexicon is made at the roll.`);
          const frozen = buckets.filter(({ bucket }) => bucket.state === 'frozen').length;
          if (frozen > 0) environment.warn(`walklex passed over ${plural(frozen, 'frozen bucket')}, with no lexicon.`);
          for (const stored of buckets.filter(({ bucket }) => bucket.lexicon && bucket.state !== 'frozen')) {
            const terms = await termsOf(stored, environment.store);
            const bucketFields: [string, Value][] = [
              ['index', stored.index],
              ['bucketId', bucketIdOf(stored)],
            ];
            let page: Row[] = [];
            for (const [term, count] of terms) {
              if (page.push(new Map([[column, term], ['count', count], ...bucketFields])) < PAGE_ROWS) continue;
              yield page;
              page = [];
            }
            if (page.length > 0) yield page;
            await environment.pause();
          }
        },
      }),
    };
  },
};
