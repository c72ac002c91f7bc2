/** Writes the events that a query picked, as its commands left them, as a store of their own in a tar file. */

import { disk } from '../base/file-system.js';
import { totalsOf } from '../store/catalog/entry.js';
import { entryOf } from '../store/catalog/snapshot.js';
import { openCompactor } from '../store/maintenance/store-placement.js';
import { Ownership } from '../store/ownership/ownership.js';
import { bucketBytesFor } from '../store/write/bucket-size.js';
import { EventEditor } from './event-editor.js';
import type { Selection } from './selection.js';
import { copyEvents } from './share/copy-events.js';
import { packStore, withScratchStore } from './share/portable-store.js';

/** Exports only events, with no checkpoints, settings or lookups. Resolves to their count; 0 writes no file. */
export async function exportEvents(selection: Selection, path: string, signal?: AbortSignal): Promise<number> {
  const { search, editingSteps } = selection;
  const mustBeComplete = (): void => {
    const incomplete = selection.incompleteness();
    if (incomplete) throw incomplete;
  };
  mustBeComplete();
  if (selection.count === 0) return 0;
  const editor = editingSteps.length > 0 ? await EventEditor.start(search.context, editingSteps) : undefined;
  // Starting the editor has run any subsearch among its steps, and that may have been incomplete.
  mustBeComplete();
  const { rawBytes, events } = totalsOf(search.context.store.entries().map(entryOf));
  const bucketBytes = bucketBytesFor((selection.count * rawBytes) / events);
  return withScratchStore(async (portable) => {
    let count = 0;
    for (const name of selection.ids.keys()) {
      const { seen, test: isWanted } = await selection.within(name);
      const index = await portable.createIndex(name);
      const copying = { isWanted, edit: editor?.forIndex(name), bucketBytes, signal };
      // An export has only buckets, so this does without the maintenance lock, whose holder seals them.
      const compactor = await openCompactor(index, await Ownership.of(portable));
      const copied = await copyEvents(disk, seen, compactor, copying).finally(() => compactor.pool.stop());
      if (copied === 0) disk.remove(index.path);
      count += copied;
    }
    if (count > 0) await packStore(portable, path, signal);
    return count;
  });
}
