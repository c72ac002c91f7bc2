/** Answers the requests of `Searcher.ask` from a store, in this thread. */

import { CatalogReader } from '../../store/catalog/catalog-reader.js';
import { totalsOf } from '../../store/catalog/entry.js';
import { bucketsOf, entriesOf, entryOf, type StoredBucket, withBucket } from '../../store/catalog/snapshot.js';
import { hintsFor } from '../diagnostics/hints.js';
import { incompleteness } from '../diagnostics/incompleteness.js';
import { whyEmpty } from '../diagnostics/why-empty.js';
import { QueryContext } from '../query-context.js';
import { type SearchTarget, visibleIndexes } from '../store-view.js';
import { neighboursPage } from './neighbours.js';
import { isTimeline, outlineOf } from './outline.js';
import { PageMaker } from './page-maker.js';
import { numberedPage, timelinePage } from './paging.js';
import type {
  AnswerOf,
  AskOptions,
  BucketFigures,
  Overview,
  Page,
  PageRequest,
  RangedQuery,
  RequestOf,
  Requests,
} from './requests.js';
import { wordsFor } from './words.js';

type Answerers = {
  [Name in keyof Requests]: (request: RequestOf<Name>, options: AskOptions<AnswerOf<Name>>) => Promise<AnswerOf<Name>>;
};

export class Browser {
  /** Kept between requests, so that asking again reads only the new commits. */
  private readonly catalogs = new Map<string, CatalogReader>();

  readonly answerers: Answerers = {
    overview: async () => this.overview(),
    outline: async (request, options) => outlineOf(this.context(options, request), request.query),
    time: async ({ name, text }, options) => this.context(options).timeOption(name, text),
    search: (request, options) => this.search(request, options),
    whyEmpty: async (request, { tz }) => {
      const context = QueryContext.open(this.target, { ...request, tz });
      const pipeline = context.parse(request.query);
      const { matched } = request;
      return pipeline.steps.length > 0 && matched === undefined ? [] : whyEmpty(context, pipeline, matched ?? 0);
    },
    hints: (request, { tz }) => hintsFor(QueryContext.open(this.target, { ...request, tz }), request),
    neighbours: (request, options) => {
      const context = this.context(options);
      return neighboursPage(context, request, new PageMaker(context, request.limit));
    },
    bucket: async ({ id }) => {
      for (const catalog of this.freshCatalogs()) {
        const bucket = await catalog.bucket(id);
        if (bucket) return this.figuresOf(bucketsOf(catalog, false, [bucket])[0]);
      }
      return null;
    },
    words: (request, options) => wordsFor(this.context(options), request),
    savedSearches: async (_request, options) =>
      Array.from(this.context(options).definitions().searches, ([name, query]) => ({ name, query })),
  };

  constructor(private readonly target: SearchTarget) {}

  private async search(request: PageRequest, options: AskOptions<Page>): Promise<Page> {
    const context = this.context(options, request);
    const pipeline = context.parse(request.query);
    const maker = new PageMaker(context, request.limit, options.onPart);
    // An ingest that has just started has not made the store yet.
    if (pipeline.filter && !this.target.store.exists()) return maker.finish(true);
    if (request.wantsFunnel) maker.includeFunnel(pipeline);
    const page = await (isTimeline(pipeline) ? timelinePage : numberedPage)(context, pipeline, request, maker);
    const { query, earliest, latest } = request;
    // The remedies are worded for a reader on another machine, since only the search page shows them.
    return {
      ...page,
      incompleteness: incompleteness(context, { query, earliest, latest, tz: options.tz, client: {} }),
    };
  }

  private overview(): Overview {
    const catalogs = this.freshCatalogs();
    const version = catalogs.map(({ index, lastCommit }) => `${index.name}:${lastCommit}`).join();
    const stored = catalogs.flatMap((catalog) => entriesOf(catalog));
    if (stored.length === 0) return { version, events: 0 };
    const { events, earliest, latest } = totalsOf(stored.map(entryOf));
    const hidden = stored.reduce((sum, { tombstones }) => sum + tombstones.length, 0);
    return { version, events: events - hidden, earliest, latest };
  }

  private async figuresOf(stored: StoredBucket): Promise<BucketFigures> {
    const filter = await withBucket(this.target.store.files, stored, (reader) => reader.filterFigures());
    return { ...stored.bucket, index: stored.index, filter };
  }

  private freshCatalogs(): CatalogReader[] {
    return (this.target.store.exists() ? visibleIndexes(this.target) : []).map((folder) => {
      const catalog = this.catalogs.get(folder.name) ?? new CatalogReader(folder);
      this.catalogs.set(folder.name, catalog);
      return catalog.refresh();
    });
  }

  private context(
    { tz, signal }: AskOptions<never>,
    { earliest, latest, now }: Partial<RangedQuery> = {},
  ): QueryContext {
    return QueryContext.open(this.target, { tz, earliest, latest, now }, signal);
  }
}
