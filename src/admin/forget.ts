/**
 * Deletes a source's events and then its checkpoints, so that it can be ingested afresh. Events that were sent,
 * imported or attached stay, whatever their source, since no ingest could bring them back.
 *
 * Invariant: the checkpoints go last, and only if every event has. Otherwise an ingest would store some twice.
 */

import { resolve, sep } from 'node:path';
import { LogidxError } from '../base/errors.js';
import { streamOf } from '../event/events.js';
import type { SourceCheckpoint } from '../ingest/checkpoints/checkpoint.js';
import { CheckpointStore } from '../ingest/checkpoints/checkpoint-store.js';
import { isReadingOf, wasMadeIn } from '../ingest/checkpoints/source-id.js';
import type { CatalogView } from '../store/catalog/catalog.js';
import { CatalogReader, LOSS_MARK } from '../store/catalog/catalog-reader.js';
import { bucketsOf } from '../store/catalog/snapshot.js';
import { asWriter } from '../store/maintenance/abandoned.js';
import { type Erasure, type EventsToDelete, erase, newErasure, purge, stillThere } from '../store/maintenance/erase.js';
import { idsIn } from '../store/maintenance/held-ids.js';
import { type CompactorOf, withMaintenanceLock } from '../store/maintenance/lock.js';
import { mayHoldAny } from '../store/read/source-events.js';
import type { IndexFolder, StoreFolder } from '../store/store-folder.js';
import { fieldKey, SOURCE_ID_FIELD } from '../terms/keys.js';

/** What one index has of the sources that were named. */
export interface NamedSources {
  readonly index: IndexFolder;
  readonly names: readonly string[];
  readonly events: number;
}

/** Each name is a source as `sources` lists it, a path to one, a folder or archive of them, or a given `--source`. */
export async function findSources(
  store: StoreFolder,
  names: readonly string[],
  indexName?: string,
): Promise<NamedSources[]> {
  const matches: NamedSources[] = [];
  const unknown = new Set(names);
  for (const index of store.chosenIndexes(indexName)) {
    const catalog = new CatalogReader(index, true).refresh();
    const known = new CheckpointStore(catalog.checkpoints);
    const sources = sourcesNamed(known, names);
    const found = new Set([...sources.map(({ name }) => name), ...filesNamed(known, names)]);
    const labels = new Set(sources.map(({ settings }) => settings.source));
    const victims = eventsOf(catalog, known, names);
    let events = 0;
    for (const stored of bucketsOf(catalog, true)) {
      if (!(await victims.mayBeIn(stored))) continue;
      const isThere = stillThere(stored, victims);
      const ids = await idsIn(index.files, stored, (slice, i) => {
        if (!isThere(slice, i)) return false;
        const { source } = streamOf(slice, i);
        if (!labels.has(source)) found.add(source);
        return true;
      });
      events += ids.size;
    }
    for (const name of unknown) if (labels.has(name) || [...found].some(isNamedBy([name]))) unknown.delete(name);
    if (found.size > 0) matches.push({ index, names: [...found], events });
  }
  if (unknown.size === 0) return matches;
  throw new LogidxError('BAD_INPUT', {
    message: `The store has no source called ${[...unknown].map((name) => `"${name}"`).join(' or ')} that was ingested here.`,
    remedy: `Run "logidx sources" to see those that it has. If their checkpoints were lost, give a file's whole path. Other events go with: logidx delete 'source=/PATH/*'`,
  });
}

export function forget(
  store: StoreFolder,
  names: readonly string[],
  matches: readonly NamedSources[],
  erasure = newErasure(),
): Promise<Erasure> {
  const forgetAll = async (compactorOf: CompactorOf): Promise<Erasure> => {
    for (const { index } of matches) {
      const compactor = await compactorOf(index.name);
      await asWriter(index, 'ingest', async (writer) => {
        const known = CheckpointStore.keptBy(writer);
        await erase(compactor, eventsOf(writer.catalog, known, names), erasure);
        if (erasure.failures.length > 0) return;
        for (const path of filesNamed(known, names)) known.setFile(path, null);
        for (const source of sourcesNamed(known, names)) known.dropSource(source);
        await writer.flush();
      });
      await purge(compactor, erasure);
    }
    return erasure;
  };
  return withMaintenanceLock(store, forgetAll, erasure.signal);
}

const isWithin = (name: string, outer: string): boolean =>
  name === outer || [sep, '!/'].some((separator) => name.startsWith(outer + separator));

function isNamedBy(names: readonly string[]): (source: string) => boolean {
  // An empty name would resolve to the working directory, and so name every log in it.
  const paths = names.filter(Boolean).map((name) => resolve(name));
  return (source) => names.includes(source) || paths.some((path) => isWithin(source, path));
}

/** The checkpoints of the named sources. Naming a copy picks the log that it copies; a rotated log is not picked. */
function sourcesNamed({ sources, files }: CheckpointStore, names: readonly string[]): SourceCheckpoint[] {
  const isNamed = isNamedBy(names);
  const ids = new Set([...files].flatMap(([path, { sourceId }]) => (isNamed(path) ? [sourceId] : [])));
  const inFiles = new Set([...files.values()].map(({ sourceId }) => sourceId));
  const wasRotated = ({ id, name }: SourceCheckpoint): boolean =>
    inFiles.has(id) && (files.get(name)?.sourceId ?? id) !== id;
  // A path means the log at that path, even if other logs were given it as their source.
  const labels = names.filter((name) => !files.has(resolve(name)));
  const hasLabel = ({ settings }: SourceCheckpoint): boolean => labels.some((name) => name === settings.source);
  return [...sources.values()].filter(
    (source) => ids.has(source.id) || (isNamed(source.name) && !wasRotated(source)) || hasLabel(source),
  );
}

/** The named files' paths. An archive is included if any member is; its other members are recognised by content. */
function filesNamed(known: CheckpointStore, names: readonly string[]): string[] {
  const isNamed = isNamedBy(names);
  const sources = sourcesNamed(known, names);
  const ids = new Set(sources.map(({ id }) => id));
  const isArchiveOfOne = (path: string): boolean => sources.some(({ name }) => isWithin(name, path));
  return [...known.files]
    .filter(([path, { sourceId }]) => isNamed(path) || (sourceId ? ids.has(sourceId) : isArchiveOfOne(path)))
    .map(([path]) => path);
}

/**
 * A log that was rotated keeps its old name in its events, so it is matched by its id. Only a pipe, or a log whose
 * checkpoint was lost, is matched by name, and then its id must show that it was read here.
 */
function eventsOf(catalog: CatalogView, known: CheckpointStore, names: readonly string[]): EventsToDelete {
  const { files, path } = catalog.index;
  // If no checkpoint was lost, the events of an unknown log were imported after it was forgotten, so they stay.
  const hasLostAny = catalog.checkpoints.has(LOSS_MARK);
  const sources = sourcesNamed(known, names);
  const ids = new Set(sources.map(({ id }) => id));
  const pipes = new Map(sources.filter(({ fingerprint }) => !fingerprint).map((pipe) => [pipe.name, pipe]));
  const spellings = new Set([...names, ...names.map((name) => resolve(name)), ...sources.map(({ name }) => name)]);
  const keys = [
    ...[...ids].map((id) => fieldKey(SOURCE_ID_FIELD, id)),
    ...[...spellings].map((name) => fieldKey('source', name)),
  ];
  return {
    mayBeIn: async (stored) => !stored.bucket.isAttached && mayHoldAny(files, stored, keys),
    test(slice, i) {
      const { sourceId, source } = streamOf(slice, i);
      if (ids.has(sourceId)) return true;
      if (known.sources.has(sourceId) || !spellings.has(source)) return false;
      const pipe = pipes.get(source);
      return (pipe && isReadingOf(pipe, sourceId)) || (hasLostAny && wasMadeIn(path, sourceId));
    },
  };
}
