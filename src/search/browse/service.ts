/** Answers the questions of a `Backend` from a store, in the thread that it is called in. */

import { Catalog } from '../../store/catalog/catalog.js';
import { bucketsOf, type StoredBucket, withBucket } from '../../store/catalog/snapshot.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { whyEmpty } from '../diagnostics/why-empty.js';
import { SearchRun, sessionFor } from '../search.js';
import type { Session } from '../session.js';
import type {
  AnswerOf,
  AskOptions,
  Backend,
  BucketFigures,
  Overview,
  Page,
  Questions,
  RequestOf,
  SearchRequest,
} from './backend.js';
import { neighboursPage } from './neighbours.js';
import { isTimeline, outlineOf } from './outline.js';
import { PageMaker } from './page-maker.js';
import { numberedPage, timelinePage } from './paging.js';
import { wordsFor } from './words.js';

type Answerers = {
  [Name in keyof Questions]: (request: RequestOf<Name>, options: AskOptions<AnswerOf<Name>>) => Promise<AnswerOf<Name>>;
};

export class StoreBackend implements Backend {
  /** Kept, so that asking again reads only the new commits. */
  private readonly catalogs = new Map<string, Catalog>();

  private readonly answerers: Answerers = {
    overview: async () => this.overview(),
    outline: async ({ query }) => outlineOf(this.session(), query),
    search: (request, options) => this.search(request, options),
    whyEmpty: async ({ query }) => {
      const search = new SearchRun(this.store, query, { tz: this.tz });
      // What can be said of commands rests on counts that only running the search again would give.
      return search.pipeline.steps.length === 0 ? whyEmpty(search) : [];
    },
    neighbours: (request) => {
      const session = this.session();
      return neighboursPage(session, request, new PageMaker(session, request.limit));
    },
    bucket: async ({ id }) => {
      const stored = this.buckets().find(({ bucket }) => bucket.id === id);
      return stored ? this.figuresOf(stored) : null;
    },
    words: (request) => wordsFor(this.session(), request),
  };

  constructor(
    private readonly store: StoreFolder,
    private readonly tz: string | undefined,
  ) {}

  ask<Name extends keyof Questions>(
    name: Name,
    request: RequestOf<Name>,
    options: AskOptions<AnswerOf<Name>> = {},
  ): Promise<AnswerOf<Name>> {
    return this.answerers[name](request, options);
  }

  private async search(request: SearchRequest, { signal, onPart }: AskOptions<Page>): Promise<Page> {
    const session = this.session(signal);
    const pipeline = session.parse(request.query);
    const maker = new PageMaker(session, request.limit, onPart);
    // An ingest that has just started has not made the store yet.
    if (pipeline.filter && !this.store.exists()) return maker.finish(true);
    if (request.wantsFunnel) maker.includeFunnel(pipeline);
    return (isTimeline(pipeline) ? timelinePage : numberedPage)(session, pipeline, request, maker);
  }

  private overview(): Overview {
    const buckets = this.buckets();
    const version = [...this.catalogs].map(([name, { commit }]) => `${name}:${commit}`).join();
    if (buckets.length === 0) return { version, events: 0 };
    return {
      version,
      events: buckets.reduce((sum, { bucket, superseded }) => sum + bucket.events - superseded.length, 0),
      earliest: buckets.reduce((least, { bucket }) => Math.min(least, bucket.earliest), Number.POSITIVE_INFINITY),
      latest: buckets.reduce((most, { bucket }) => Math.max(most, bucket.latest), Number.NEGATIVE_INFINITY),
    };
  }

  private async figuresOf(stored: StoredBucket): Promise<BucketFigures> {
    const filter = await withBucket(this.store.files, stored, (reader) => reader.filterFigures());
    return { ...stored.bucket, index: stored.index, filter };
  }

  private buckets(): StoredBucket[] {
    return (this.store.exists() ? this.store.indexes() : []).flatMap((folder) => {
      const catalog = this.catalogs.get(folder.name) ?? new Catalog(folder);
      this.catalogs.set(folder.name, catalog);
      return bucketsOf(catalog.refresh());
    });
  }

  private session(signal?: AbortSignal): Session {
    return sessionFor(this.store, { tz: this.tz, signal });
  }
}
