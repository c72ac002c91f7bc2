/** Runs the commands that pass events between stores. */

import { LogidxError } from '../../../base/errors.js';
import { formatCount, plural, printable } from '../../../base/text.js';
import { exportEvents } from '../../../curate/export.js';
import { Selection } from '../../../curate/selection.js';
import type { Store } from '../../../index.js';
import { attach, detach } from '../../../store/share/attach.js';
import { importStore } from '../../../store/share/import.js';
import { EXIT } from '../../failure.js';
import { printLines, say } from '../../output/streams.js';
import { type QueryFlags, resolveQuery } from '../../query-flags.js';

export async function runExport(
  store: Store,
  words: readonly string[],
  flags: QueryFlags & { output: string },
): Promise<void> {
  const { query, options } = await resolveQuery(store, words, flags);
  const selection = await Selection.of(store.folder, query, options);
  for (const warning of selection.search.warnings) say(`warning: ${warning}`);
  const incomplete = selection.search.incompleteness();
  if (incomplete) throw incomplete;
  if (selection.count === 0) {
    say('No events match, so nothing was written.');
    process.exitCode = EXIT.nothingFound;
    return;
  }
  await exportEvents(selection, flags.output);
  await printLines([`Exported ${plural(selection.count, 'event')} to ${printable(flags.output)}.`]);
}

export async function runImport({ folder }: Store, path: string, index: string | undefined): Promise<void> {
  const { added, known } = await importStore(folder, path, index);
  await printLines([`Imported ${plural(added, 'event')}${alreadyThere(known)}.`]);
}

export async function runAttach({ folder }: Store, url: string): Promise<void> {
  const { added, known, dropped, unreadable } = await attach(folder, url);
  const gone = dropped > 0 ? `; dropped ${formatCount(dropped)} that the owner no longer has there` : '';
  await printLines([`Attached ${plural(added, 'bucket')}${alreadyThere(known)}${gone}.`]);
  if (unreadable.length === 0) return;
  throw new LogidxError('BUCKET_DAMAGED', {
    message: `${plural(unreadable.length, 'bucket')} could not be attached: ${unreadable[0]} is damaged.`,
    remedy: 'Run "logidx fsck --repair" on the store that offloaded them, and attach again.',
  });
}

export async function runDetach({ folder }: Store, url: string): Promise<void> {
  const count = await detach(folder, url);
  await printLines([`Detached ${plural(count, 'bucket')}.`]);
  if (count === 0) process.exitCode = EXIT.nothingFound;
}

const alreadyThere = (count: number): string => (count > 0 ? `; the store had ${formatCount(count)} already` : '');
