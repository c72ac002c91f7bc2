/** Runs the commands that pass events between stores. */

import { LogidxError } from '../../../base/errors.js';
import { formatCount, plural, printable } from '../../../base/text.js';
import { exportEvents } from '../../../curate/export.js';
import { Selection } from '../../../curate/selection.js';
import type { Store } from '../../../index.js';
import { attach, detach } from '../../../store/share/attach.js';
import { importStore } from '../../../store/share/import.js';
import { expectFileName } from '../../../store/share/portable-store.js';
import { EXIT, reportFailure } from '../../failure.js';
import { printLines, say, warn } from '../../output/streams.js';
import { type QueryFlags, resolveQuery } from '../../query-flags.js';
import { untilStopped } from '../../stop-signal.js';

export async function runExport(
  store: Store,
  words: readonly string[],
  flags: QueryFlags & { output: string },
): Promise<void> {
  expectFileName(flags.output);
  const { query, options } = await resolveQuery(store, words, flags);
  const selection = await Selection.of(store.folder, query, options);
  for (const warning of selection.search.warnings) warn(warning);
  const incomplete = selection.search.incompleteness();
  if (incomplete) throw incomplete;
  if (selection.count === 0) {
    say('No events match, so nothing was written.');
    process.exitCode = EXIT.nothingFound;
    return;
  }
  await untilStopped(async (signal) => {
    await exportEvents(selection, flags.output, signal);
    await printLines([`Exported ${plural(selection.count, 'event')} to ${printable(flags.output)}.`]);
  });
}

export function runImport({ folder }: Store, path: string, index: string | undefined): Promise<void> {
  return untilStopped(async (signal) => {
    const { added, known } = await importStore(folder, path, index, signal);
    await printLines([`Imported ${plural(added, 'event')}${alreadyThere(known)}.`]);
  });
}

export async function runAttach({ folder }: Store, url: string): Promise<void> {
  const { added, known, dropped, unreadable, archived } = await attach(folder, url);
  const gone = dropped > 0 ? `; dropped ${formatCount(dropped)} that the owner no longer has there` : '';
  await printLines([`Attached ${plural(added, 'bucket')}${alreadyThere(known)}${gone}.`]);
  if (archived.length > 0) {
    const [{ code, message, remedy }] = archived;
    reportFailure(
      new LogidxError(code, {
        message: `${plural(archived.length, 'bucket')} could not be attached: ${message}`,
        remedy,
      }),
    );
  }
  if (unreadable.length === 0) return;
  throw new LogidxError('BUCKET_DAMAGED', {
    message: `${plural(unreadable.length, 'bucket')} could not be attached: ${unreadable[0]} is damaged, or has just been replaced.`,
    remedy: 'Attach again. If that fails too, run "logidx fsck --repair" on the store that offloaded them.',
  });
}

export async function runDetach({ folder }: Store, url: string): Promise<void> {
  const count = await detach(folder, url);
  if (count > 0) return void (await printLines([`Detached ${plural(count, 'bucket')}.`]));
  say('Nothing is attached from there. "logidx buckets --format json" gives the location of each bucket.');
  process.exitCode = EXIT.nothingFound;
}

const alreadyThere = (count: number): string => (count > 0 ? `; the store had ${formatCount(count)} already` : '');
