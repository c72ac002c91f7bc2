/** Writes the events that a query picked as a store of their own, in a tar file. */

import { disk } from '../base/file-system.js';
import { bucketBytesFor } from '../store/bucket-size.js';
import { withUpkeep } from '../store/life-cycle/upkeep-lock.js';
import { copyEvents } from '../store/share/copy-events.js';
import { packStore, withScratchStore } from '../store/share/portable-store.js';
import type { StoredBucket } from '../store/snapshot.js';
import type { Selection } from './selection.js';

/** Only the events go in: no checkpoint, setting or lookup. */
export function exportEvents(selection: Selection, path: string, signal?: AbortSignal): Promise<void> {
  const total = (name: 'rawBytes' | 'events'): number =>
    selection.buckets.reduce((sum, { bucket }) => sum + bucket[name], 0);
  const bucketBytes = bucketBytesFor((selection.count * total('rawBytes')) / total('events'));
  return withScratchStore(async (portable) => {
    for (const name of selection.ids.keys()) {
      const { mayBeIn, test } = selection.within(name);
      const sources: StoredBucket[] = [];
      for (const stored of selection.buckets)
        if (stored.index === name && (await mayBeIn(stored))) sources.push(stored);
      await portable.createIndex(name);
      await withUpkeep(portable, async (keeperOf) =>
        copyEvents(disk, sources, test, await keeperOf(name), bucketBytes, signal),
      );
    }
    await packStore(portable, path, signal);
  });
}
