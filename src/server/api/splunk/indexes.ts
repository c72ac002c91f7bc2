/** Splunk's `data/indexes`: the indexes that a token may use, with their sizes if it may search them. */

import { setImmediate as nextTurn } from 'node:timers/promises';
import { readConfig } from '../../../config/config.js';
import { INDEX_NAME } from '../../../config/index-name.js';
import { parseSize } from '../../../config/quantities.js';
import { CatalogReader } from '../../../store/catalog/catalog-reader.js';
import { entryDiskBytes } from '../../../store/catalog/entry.js';
import { entriesOf, entryOf, type StoredEntry } from '../../../store/catalog/snapshot.js';
import { settingsOf } from '../../../store/maintenance/policy.js';
import { DEFAULT_INDEX } from '../../../store/store-folder.js';
import type { Caller } from '../../auth/authenticator.js';
import { may } from '../../auth/grant.js';
import type { Services } from '../../services.js';
import type { Collection, Member } from './collection.js';
import { splunkTime } from './output-modes.js';

const MEBIBYTE = 1024 * 1024;
const KIND = { datatype: 'event', disabled: false, isInternal: false };

export const INDEXES: Collection = {
  path: 'data/indexes',
  remedy: 'The first event that names an index creates it, and logidx.toml has its settings.',
  members(caller, services, name, params) {
    if (params.text('datatype') === 'metric') return [];
    return may(caller, 'search') ? searchable(caller, services, name) : writable(caller, name);
  },
};

/** A token that only sends is told where it may write, and not which indexes exist or what they hold. */
function writable({ indexes }: Caller, wanted: string | undefined): Member[] {
  const names = indexes ?? [wanted ?? DEFAULT_INDEX].filter((name) => INDEX_NAME.test(name));
  return names.map((name) => ({ name, content: KIND }));
}

/** An index that a token names is listed even before it has events, so that an SDK can send it the first. */
async function searchable(caller: Caller, { store }: Services, wanted: string | undefined): Promise<Member[]> {
  const existing = store.indexes().map(({ name }) => name);
  const config = readConfig(store);
  const members: Member[] = [];
  for (const name of [...new Set(caller.indexes ?? [DEFAULT_INDEX, ...existing])].sort()) {
    if (wanted !== undefined && name !== wanted) continue;
    const entries = existing.includes(name) ? entriesOf(new CatalogReader(store.index(name)).refresh()) : [];
    const { max_size } = settingsOf(config, name);
    const maxTotalDataSizeMB = Math.ceil((parseSize(max_size ?? '') ?? 0) / MEBIBYTE);
    members.push({ name, content: { ...KIND, ...figuresOf(entries), maxTotalDataSizeMB } });
    // Reading a catalog blocks the event loop.
    await nextTurn();
  }
  return members;
}

function figuresOf(entries: readonly StoredEntry[]): object {
  let [events, bytes, earliest, latest] = [0, 0, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const stored of entries) {
    const entry = entryOf(stored);
    events += entry.events - stored.tombstones.length;
    bytes += entryDiskBytes(entry);
    earliest = Math.min(earliest, entry.earliest);
    latest = Math.max(latest, entry.latest);
  }
  const [minTime, maxTime] = [earliest, latest].map((time) => (Number.isFinite(time) ? splunkTime(time) : ''));
  return { totalEventCount: events, currentDBSizeMB: Math.ceil(bytes / MEBIBYTE), minTime, maxTime };
}
