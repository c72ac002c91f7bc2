/** Deletes the events that a query picked. Their logs stay known, so that an ingest does not bring them back. */

import { streamOf } from '../events/events.js';
import type { ContainerState } from '../events/formats/container.js';
import { IdSet } from '../events/id-set.js';
import { mayHold } from '../events/span.js';
import { Ledger, type SourceCheckpoint } from '../ingest/ledger.js';
import { asWriter, isBusy } from '../store/life-cycle/abandoned.js';
import { type Erasure, erase, newErasure, purge, type Victims } from '../store/life-cycle/erase.js';
import { idsIn } from '../store/life-cycle/held-ids.js';
import type { Keeper } from '../store/life-cycle/keeper.js';
import { withUpkeep } from '../store/life-cycle/upkeep-lock.js';
import type { StoreFolder } from '../store/store-folder.js';
import type { Selection } from './selection.js';

/** With nothing selected, it still removes what an earlier deletion had to leave. */
export function deleteEvents(store: StoreFolder, selection: Selection, erasure = newErasure()): Promise<Erasure> {
  erasure.failures.push(...selection.search.session.funnel.losses);
  return withUpkeep(
    store,
    async (keeperOf) => {
      for (const { name } of store.indexes()) {
        const keeper = await keeperOf(name);
        const victims = selection.within(name);
        await dropParts(keeper, selection.ids.get(name) ?? new IdSet(), victims, erasure);
        await erase(keeper, victims, erasure);
        await purge(keeper, erasure);
      }
      return erasure;
    },
    erasure.signal,
  );
}

/** A container's log splits long lines, and its checkpoint has the text of those whose last part has not come. */
function partsOf({ state }: SourceCheckpoint): ContainerState['unfinished'] {
  return (state?.own as Partial<ContainerState> | null | undefined)?.unfinished ?? [];
}

async function dropParts(keeper: Keeper, ids: IdSet, { test }: Victims, { remains }: Erasure): Promise<void> {
  const { index, catalog } = keeper;
  const unfinished = [...new Ledger(catalog.refresh().checkpoints).sources.values()]
    .filter((source) => partsOf(source).length > 0)
    .flatMap(({ provisional }) => provisional.filter(([writer, sequence]) => ids.has(writer, sequence)));
  if (unfinished.length === 0) return;
  const starts = new Set<string>();
  for (const stored of keeper.buckets()) {
    if (!unfinished.some(([writer, sequence]) => mayHold(stored.bucket, [writer, sequence]))) continue;
    await idsIn(index.files, stored, (slice, i) => {
      if (test(slice, i)) starts.add(`${streamOf(slice, i).sourceId} ${slice.lines[i]}`);
      return false;
    });
  }
  try {
    await asWriter(index, 'ingest', (writer) => {
      const ledger = Ledger.keptBy(writer);
      for (const source of ledger.sources.values()) {
        const kept = partsOf(source).filter(({ line }) => !starts.has(`${source.id} ${line}`));
        if (source.state && kept.length < partsOf(source).length)
          ledger.setSource({ ...source, state: { ...source.state, own: { unfinished: kept } } });
      }
      return writer.flush();
    });
  } catch (error) {
    if (!isBusy(error)) throw error;
    remains.push(`The running ingest of index ${index.name} holds a line that has not ended, and will store it again.`);
  }
}
