/** Deletes the events that a query picked. Their sources stay known, so that an ingest does not bring them back. */

import { asBuffer } from '../base/bytes.js';
import { LogidxError, systemCode } from '../base/errors.js';
import { streamOf } from '../event/events.js';
import { IdSet } from '../event/id-set.js';
import { READERS } from '../formats/readers.js';
import type { Provisional, SourceCheckpoint } from '../ingest/checkpoints/checkpoint.js';
import { CheckpointStore } from '../ingest/checkpoints/checkpoint-store.js';
import { type SentText, sentText } from '../ingest/checkpoints/overlap.js';
import { asWriter, isBusy } from '../store/maintenance/abandoned.js';
import type { Compactor } from '../store/maintenance/compactor.js';
import { type Erasure, type EventsToDelete, erase, newErasure, purge } from '../store/maintenance/erase.js';
import { idsIn } from '../store/maintenance/held-ids.js';
import { type CompactorOf, withMaintenanceLock } from '../store/maintenance/lock.js';
import { mayHoldAnyOf } from '../store/maintenance/tombstones.js';
import type { StoreFolder } from '../store/store-folder.js';
import type { Selection } from './selection.js';

/** Even with nothing selected, this removes what an earlier deletion had to leave behind. */
export function deleteEvents(store: StoreFolder, selection: Selection, erasure = newErasure()): Promise<Erasure> {
  erasure.failures.push(...selection.search.context.funnel.failures.keys());
  const deleteAll = async (compactorOf: CompactorOf): Promise<Erasure> => {
    for (const { name } of store.indexes()) {
      const compactor = await compactorOf(name);
      const victims = await selection.within(name);
      await keepDeleted(compactor, selection.ids.get(name) ?? new IdSet(), victims, erasure);
      await erase(compactor, victims, erasure);
      await purge(compactor, erasure);
    }
    return erasure;
  };
  return withMaintenanceLock(store, deleteAll, erasure.signal);
}

/** The lines whose text is in the parser's state, such as a container's long line whose last part has not come. */
function heldLines({ state }: SourceCheckpoint): number[] {
  return (state && READERS.get(state.format)?.held?.lines(state.own)) ?? [];
}

/** A source's last events are parsed again when it grows, so its checkpoint must record which were deleted. */
async function keepDeleted(
  compactor: Compactor,
  ids: IdSet,
  { test }: EventsToDelete,
  { leftovers }: Erasure,
): Promise<void> {
  const { index, catalog } = compactor;
  const isDeleted = ([writer, sequence]: Provisional): boolean => ids.has(writer, sequence);
  const known = new CheckpointStore(catalog.refresh().checkpoints);
  const sources = [...known.sources.values()].filter(({ provisional }) => provisional.some(isDeleted));
  if (sources.length === 0) return;
  const deleted = sources.flatMap(({ provisional }) => provisional.filter(isDeleted));
  const wanted = new IdSet(deleted.map(([writer, sequence]) => [writer, sequence] as const));
  const texts = new Map<string, SentText>();
  const starts = new Set<string>();
  for (const stored of await compactor.buckets(mayHoldAnyOf([...wanted]))) {
    await idsIn(index.files, stored, (slice, i) => {
      if (!wanted.has(slice.writers[i], slice.sequences[i]) || !test(slice, i)) return false;
      const text = asBuffer(slice.text).subarray(slice.offsets[i], slice.offsets[i + 1] - 1);
      texts.set(`${slice.writers[i]} ${slice.sequences[i]}`, sentText(text, slice.lines[i]));
      starts.add(`${streamOf(slice, i).sourceId} ${slice.lines[i]}`);
      return false;
    }).catch((error) => {
      // The erasure reads the same bucket later, and reports the error then.
      if (!(error instanceof LogidxError) && !systemCode(error)) throw error;
    });
  }
  try {
    await asWriter(index, 'ingest', (writer) => {
      const checkpoints = CheckpointStore.keptBy(writer);
      for (const source of checkpoints.sources.values()) {
        if (!source.provisional.some(isDeleted)) continue;
        const provisional = source.provisional.map((event): Provisional => {
          const sent = texts.get(`${event[0]} ${event[1]}`);
          return sent ? [event[0], event[1], event[2], sent] : event;
        });
        const { id, state } = source;
        const own = state && READERS.get(state.format)?.held?.without(state.own, (line) => starts.has(`${id} ${line}`));
        checkpoints.setSource({ ...source, provisional, state: own ? { ...state, own } : state });
      }
      return writer.flush();
    });
  } catch (error) {
    if (!isBusy(error)) throw error;
    const ingest = `The running ingest of index ${index.name}`;
    if (sources.some((source) => heldLines(source).length > 0))
      leftovers.push(`${ingest} holds a line that has not ended, and will store it again.`);
    else if (sources.some(({ provisional }) => isDeleted(provisional[provisional.length - 1])))
      leftovers.push(`${ingest} will store a log's last event again if that event grows.`);
  }
}
