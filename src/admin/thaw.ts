/** Restores the frozen buckets that a search says may hold its answer. */

import { isFrozen } from '../bucket/bucket.js';
import type { SearchRequest } from '../search/api.js';
import { Execution } from '../search/execution.js';
import { SearchRun } from '../search/search-run.js';
import { sampleOf } from '../store/catalog/entry.js';
import { entryOf } from '../store/catalog/snapshot.js';
import type { StoreFolder } from '../store/store-folder.js';
import { type Request, thawBuckets } from './maintenance.js';

/** A subsearch may find more in the thawed buckets, so the query is repeated until it needs no further bucket. */
export async function thaw(store: StoreFolder, search: SearchRequest, request: Request): Promise<void> {
  store.mustExist();
  const target = { ...(request.owner?.target ?? { store }), skipsWrites: true };
  for (const tried = new Set<string>(); !request.signal?.aborted; ) {
    const wanted = (await frozenFor(new SearchRun(target, search, request.signal))).filter((id) => !tried.has(id));
    if (wanted.length === 0) return;
    for (const id of wanted) tried.add(id);
    await thawBuckets(store, new Set(wanted), request);
  }
}

async function frozenFor({ context, pipeline }: SearchRun): Promise<string[]> {
  const frozen = context.store.entries().filter((stored) => isFrozen(sampleOf(entryOf(stored))));
  if (frozen.length === 0) return [];
  // Without commands such as `head`, the other buckets cannot affect which frozen ones are needed.
  const among = pipeline.steps.length === 0 ? frozen : undefined;
  const execution = new Execution(context, pipeline, context.settings.direction, { entries: among });
  for await (const _page of execution.pages());
  return context.funnel.frozen.map(({ bucket }) => bucket.id);
}
