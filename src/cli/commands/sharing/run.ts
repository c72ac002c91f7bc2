/** Runs the commands that pass events between stores. */

import { exportEvents } from '../../../admin/export.js';
import { Selection } from '../../../admin/selection.js';
import { attach, detach } from '../../../admin/share/attach.js';
import { importStore } from '../../../admin/share/import.js';
import { expectFileName } from '../../../admin/share/portable-store.js';
import { LogidxError } from '../../../base/errors.js';
import { formatCount, plural, printable } from '../../../base/text.js';
import type { Store } from '../../../index.js';
import { EXIT, reportFailure } from '../../failure.js';
import { printLines, say, warn } from '../../output/streams.js';
import { localQuery, type QueryFlags } from '../../query-flags.js';
import { untilStopped } from '../../stop-signal.js';

export async function runExport(
  store: Store,
  words: readonly string[],
  flags: QueryFlags & { output: string },
): Promise<void> {
  expectFileName(flags.output);
  const selection = await Selection.of({ store: store.folder }, await localQuery(store, words, flags), true);
  await untilStopped(async (signal) => {
    const count = await exportEvents(selection, flags.output, signal).finally(() => {
      for (const warning of selection.warnings) warn(warning);
    });
    if (count > 0)
      return void (await printLines([`Exported ${plural(count, 'event')} to ${printable(flags.output)}.`]));
    say('No events match, so nothing was written.');
    process.exitCode = EXIT.nothingFound;
  });
}

export function runImport({ folder }: Store, path: string, index: string | undefined): Promise<void> {
  return untilStopped(async (signal) => {
    const { added, known, someDiffer } = await importStore(folder, path, index, signal);
    await printLines([`Imported ${plural(added, 'event')}${alreadyThere(known)}.`]);
    if (someDiffer)
      warn(
        'The file has some of those in another form, edited by an export, and the store keeps its own. For both, import it with --index NAME; for those of the file, delete the others first.',
      );
  });
}

export async function runAttach({ folder }: Store, url: string): Promise<void> {
  const { added, known, dropped, unreadable, archived } = await attach(folder, url);
  const gone = dropped > 0 ? `; dropped ${formatCount(dropped)} that the owner no longer has there` : '';
  await printLines([`Attached ${plural(added, 'bucket')}${alreadyThere(known)}${gone}.`]);
  if (archived.length > 0) {
    const [{ code, message, remedy }] = archived;
    const lost = `${plural(archived.length, 'bucket')} could not be attached`;
    reportFailure(new LogidxError(code, { message: `${lost}: ${message}`, remedy }));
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
