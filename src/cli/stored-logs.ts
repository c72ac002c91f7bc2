/** What `search` and `ui` say of the logs behind a store: which they are, and whether the store is behind them. */

import { formatCount, shellWord } from '../base/text.js';
import type { Store } from '../index.js';
import { type ChangedLogs, changedLogs } from '../ingest/changes/changed-logs.js';
import { type IngestedPath, READ_OPTIONS } from '../ingest/changes/ingested-paths.js';
import { listSources } from '../ingest/checkpoints/sources.js';
import { tryOrUndefined } from '../ingest/discover/try.js';
import { isBeingWritten } from '../store/locks/role-lock.js';
import { locateStore } from '../store/store-folder.js';
import { flagFor } from './flags.js';
import { shortPath } from './output/notices.js';

const FILES_SHOWN = 3;
const WRITER_POLL_MILLISECONDS = 1000;

/** These are only hints, so an error gives none. The search itself reports a store that cannot be read. */
export function storedSources({ folder }: Store): string[] {
  return tryOrUndefined(() => listSources(folder).flatMap(({ source, events }) => (events > 0 ? source : []))) ?? [];
}

/** Undefined if no log has changed since it was read. */
export function changesText(store: Store): string | undefined {
  const { files = [], ingests = [] } = tryOrUndefined(() => changedLogs(store.folder)) ?? {};
  if (files.length === 0) return undefined;
  const more = files.length > FILES_SHOWN ? ` and ${formatCount(files.length - FILES_SHOWN)} more` : '';
  const names = files.slice(0, FILES_SHOWN).map(shortPath).join(', ') + more;
  const commands = ingests.map((ingest) => commandFor(store, ingest)).join('; ');
  return `${names} ${files.length > 1 ? 'have' : 'has'} changed since the last ingest. To add what is new, run: ${commands}`;
}

/** Says so whenever no process is writing to the store, since a follower would then wait in vain. */
export function watchWriters(store: Store, remedy: string, say: (text: string | undefined) => void): void {
  let wasWritten = true;
  const check = (): void => {
    const isWritten = tryOrUndefined(() => isBeingWritten(store.folder)) ?? true;
    if (wasWritten && !isWritten) {
      say(`Nothing is writing to the store, so no new event will come. ${remedy}`);
      say(changesText(store));
    }
    wasWritten = isWritten;
  };
  check();
  setInterval(check, WRITER_POLL_MILLISECONDS).unref();
}

export function dataFlags({ path }: Store): string[] {
  return path === locateStore(undefined) ? [] : ['--data', shortPath(path)];
}

/** The flags that give these options. */
export function flagsOf(options: IngestedPath['options']): string[] {
  return (['index', ...READ_OPTIONS] as const).flatMap((name) =>
    [options[name] ?? []].flat().flatMap((value) => [flagFor(name), String(value)]),
  );
}

function commandFor(store: Store, { paths, options }: ChangedLogs['ingests'][number]): string {
  const shown = paths.map((path) => (path === process.cwd() ? '.' : shortPath(path).replace(/^-/, './-')));
  return ['logidx', 'ingest', ...dataFlags(store), ...flagsOf(options), ...shown].map(shellWord).join(' ');
}
