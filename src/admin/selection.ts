/** The events that a query picks. They are held by id, which stays valid if their buckets are rewritten meanwhile. */

import { LogidxError } from '../base/errors.js';
import { mayShareEvents } from '../event/bounds.js';
import { IdSet } from '../event/id-set.js';
import type { SearchRequest } from '../search/api.js';
import { Execution } from '../search/execution.js';
import { SearchRun } from '../search/search-run.js';
import type { SearchTarget } from '../search/store-view.js';
import type { Step } from '../spl/command.js';
import { type EntryTest, totalsOf } from '../store/catalog/entry.js';
import type { StoredBucket } from '../store/catalog/snapshot.js';
import type { EventsToDelete } from '../store/maintenance/erase.js';

export class Selection {
  /** By index. */
  readonly ids = new Map<string, IdSet>();

  /** `editingSteps` have not been run, and may drop more events. */
  private constructor(
    readonly search: SearchRun,
    readonly editingSteps: readonly Step[],
  ) {}

  /** Searches frozen buckets too. With `leavesEdits`, it stops before the first command that may change an event. */
  static async of(target: SearchTarget, request: SearchRequest, leavesEdits = false): Promise<Selection> {
    target.store.mustExist();
    const search = new SearchRun({ ...target, skipsWrites: true }, { ...request, isDirect: true });
    const { context, pipeline } = search;
    const misfit = pipeline.steps.find(({ command }) => command.kind !== 'streaming');
    if (misfit || !pipeline.filter) {
      throw new LogidxError('BAD_QUERY', {
        message: `The query must pick events one by one, which ${misfit ? `"${misfit.name}"` : 'this one'} does not.`,
        remedy: 'Give a search, and after it only commands such as where, regex, rex and eval.',
      });
    }
    const firstEdit = pipeline.steps.findIndex(({ command }) => command.kind === 'streaming' && !command.impliedClause);
    const steps = leavesEdits && firstEdit >= 0 ? pipeline.steps.slice(0, firstEdit) : pipeline.steps;
    const selection = new Selection(search, pipeline.steps.slice(steps.length));
    for await (const page of new Execution(context, { ...pipeline, steps }, -1).matches()) {
      for (let n = 0; n < page.length; n++) {
        const { events, i, index } = page.event(n);
        const ids = selection.ids.get(index) ?? new IdSet();
        selection.ids.set(index, ids);
        ids.add(events.writers[i], events.sequences[i]);
      }
    }
    return selection;
  }

  get warnings(): string[] {
    return [...this.search.context.warnings];
  }

  /** The error to throw if the search could not read everything. */
  incompleteness(): LogidxError | undefined {
    const { incompleteness } = this.search.summary();
    return incompleteness && new LogidxError(incompleteness.code, incompleteness);
  }

  get count(): number {
    return [...this.ids.values()].reduce((sum, { size }) => sum + size, 0);
  }

  /** `seen` are the buckets that the search opened. */
  async within(index: string): Promise<EventsToDelete & { readonly seen: readonly StoredBucket[] }> {
    const { funnel, store } = this.search.context;
    const ids = this.ids.get(index) ?? new IdSet();
    const opened = funnel.reports.filter(({ outcome }) => outcome === 'searched' || outcome === 'unavailable');
    const inIndex = opened.map(({ stored }) => stored).filter((stored) => stored.index === index);
    const seen = [...new Map(inIndex.map((stored) => [stored.folder, stored])).values()];
    // A rewrite of one of those buckets shares events with it.
    const bounds = ids.size > 0 ? totalsOf(seen.map(({ bucket }) => bucket)) : undefined;
    const among: EntryTest = (entry) => bounds !== undefined && mayShareEvents(entry, bounds);
    const skipped = new Set((await store.buckets(among, (name) => name === index)).map(({ folder }) => folder));
    for (const { folder } of seen) skipped.delete(folder);
    return {
      seen,
      among,
      mayBeIn: ({ folder }) => ids.size > 0 && !skipped.has(folder),
      test: (slice, i) => ids.has(slice.writers[i], slice.sequences[i]),
    };
  }
}
