/** What a store knows of the logs that it was given. */

import { CatalogReader } from '../../store/catalog/catalog-reader.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { isoTime } from '../../time/calendar.js';
import { CheckpointStore } from './checkpoint-store.js';

export interface SourceInfo {
  readonly source: string;
  readonly index: string;
  /** Absent if the source was skipped. */
  readonly sourcetype?: string;
  /** The number that were read, including any that have since been deleted. */
  readonly events: number;
  /** ISO 8601. Absent if it has no events. */
  readonly earliest?: string;
  readonly latest?: string;
  /** What was guessed, or why it was skipped. */
  readonly notes: readonly string[];
  /** How to find the source's events: its id, and its time range in microseconds. Absent if it has no events. */
  readonly stored?: {
    readonly id: string;
    readonly range: readonly [earliest: number, latest: number];
    /** Each reading of a pipe has an id of its own, and `id` is only the last. */
    readonly isPipe: boolean;
  };
}

export function listSources(store: StoreFolder): SourceInfo[] {
  store.mustExist();
  return store.indexes().flatMap((folder) => {
    const index = folder.name;
    const { sources, files } = new CheckpointStore(new CatalogReader(folder, true).refresh().checkpoints);
    const skips = new Map<string, string[]>();
    for (const { name, message } of [...files.values()].flatMap(({ notices = [] }) => notices))
      skips.set(name, [...(skips.get(name) ?? []), message]);

    const read = [...sources.values()].map(
      ({ id, name, fingerprint, sourcetype, events, range, notes, settings }): SourceInfo => {
        const problems = skips.get(name) ?? [];
        skips.delete(name);
        const [earliest, latest] = range?.map(isoTime) ?? [];
        const label = (settings.source ?? name) === name ? [] : [`Its events have the source ${settings.source}.`];
        return {
          source: name,
          index,
          sourcetype,
          events,
          earliest,
          latest,
          notes: [...label, ...notes, ...problems],
          stored: range && { id, range, isPipe: !fingerprint },
        };
      },
    );
    const skipped = [...skips].map(([source, notes]): SourceInfo => ({ source, index, events: 0, notes }));
    return [...read, ...skipped].sort((a, b) => (a.source < b.source ? -1 : Number(a.source > b.source)));
  });
}
