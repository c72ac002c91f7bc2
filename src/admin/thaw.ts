/** Restores the frozen buckets that a search says may hold its answer. */

import { Execution } from '../search/execution.js';
import type { SearchOptions } from '../search/options.js';
import { SearchRun } from '../search/search.js';
import type { StoreFolder } from '../store/store-folder.js';
import { type Request, thawBuckets } from './maintenance.js';

/** What a subsearch finds in thawed buckets may lead to more, so a query with any is asked until it wants none. */
export async function thaw(store: StoreFolder, query: string, options: SearchOptions, request: Request): Promise<void> {
  store.mustExist();
  for (const tried = new Set<string>(); !request.signal?.aborted; ) {
    const wanted = (await frozenFor(new SearchRun(store, query, { ...options, signal: request.signal }))).filter(
      (id) => !tried.has(id),
    );
    if (wanted.length === 0) return;
    for (const id of wanted) tried.add(id);
    await thawBuckets(store, new Set(wanted), request);
  }
}

async function frozenFor({ session, pipeline }: SearchRun): Promise<string[]> {
  const frozen = session.buckets.filter(({ bucket }) => bucket.state === 'frozen');
  if (frozen.length === 0) return [];
  const steps = pipeline.steps.filter(({ name }) => name !== 'outputlookup');
  // With no commands, the other buckets have no say in it.
  const execution = new Execution(
    session,
    { ...pipeline, steps },
    session.settings.direction,
    steps.length === 0 ? frozen : undefined,
  );
  for await (const _page of execution.pages());
  return session.funnel.frozen.map(({ bucket }) => bucket.id);
}
