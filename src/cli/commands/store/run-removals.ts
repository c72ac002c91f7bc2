/** Runs the commands that destroy events: each counts them, asks, and says where any text remains. */

import { createInterface } from 'node:readline';
import { LogidxError } from '../../../base/errors.js';
import { plural } from '../../../base/text.js';
import { deleteEvents } from '../../../curate/delete.js';
import { forget, recall } from '../../../curate/forget.js';
import { Selection } from '../../../curate/selection.js';
import type { Store } from '../../../index.js';
import type { Erasure } from '../../../store/life-cycle/erase.js';
import { EXIT } from '../../failure.js';
import { printLines, say, warn } from '../../output/streams.js';
import { type QueryFlags, resolveQuery } from '../../query-flags.js';

interface RemovalFlags {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
  readonly index?: string;
}

export async function runDelete(
  store: Store,
  words: readonly string[],
  flags: RemovalFlags & QueryFlags,
): Promise<void> {
  store.folder.mustStandAlone();
  const { query, options } = await resolveQuery(store, words, flags);
  const selection = await Selection.of(store.folder, query, options);
  const { count, search } = selection;
  for (const warning of search.warnings) warn(warning);
  await printLines([
    `${plural(count, 'event matches', 'events match')}, of ${plural(search.stats.events.total, 'event')}.`,
  ]);
  const incomplete = search.incompleteness();
  // A subsearch that missed something can make the query pick events that it should not.
  const hasSubsearch = [search.pipeline.filter, ...search.pipeline.steps].some((part) => part?.subsearches.length);
  if (incomplete && (hasSubsearch || !flags.yes || flags.dryRun)) throw incomplete;
  if (flags.dryRun) return;
  if (hasSubsearch && flags.yes && search.warnings.length > 0) {
    throw new LogidxError('INCOMPLETE', {
      message: 'Nothing was deleted, since a subsearch that gives a warning may pick the wrong events.',
      remedy: 'Mend what it warns of, or leave out --yes and answer in a terminal.',
    });
  }
  if (count === 0 || (await isAgreed(flags, `Delete ${count === 1 ? 'it' : 'them'} for good?`)))
    await tell(await deleteEvents(store.folder, selection));
}

export async function runForget({ folder }: Store, names: readonly string[], flags: RemovalFlags): Promise<void> {
  folder.mustStandAlone();
  const memories = await recall(folder, names, flags.index);
  await printLines(
    memories.map(
      ({ index, names, events }) =>
        `Index ${index.name} has ${plural(events, 'event')} from ${plural(names.length, 'source')} so named.`,
    ),
  );
  if (flags.dryRun || !(await isAgreed(flags, 'Delete them, and forget how far they were read?'))) return;
  await tell(await forget(folder, names, memories));
}

async function isAgreed({ yes }: RemovalFlags, question: string): Promise<boolean> {
  if (yes) return true;
  if (!process.stdin.isTTY) {
    throw new LogidxError('BAD_OPTION', {
      message: 'Nothing was deleted, since there is no terminal to ask on.',
      remedy: 'Add --yes to go ahead.',
    });
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string | undefined>((resolve) =>
    terminal.on('close', () => resolve(undefined)).question(`${question} [y/N] `, resolve),
  );
  terminal.close();
  if (/^y(?:es)?$/i.test(answer?.trim() ?? '')) return true;
  // Ctrl-C and Ctrl-D leave the cursor after the question.
  say(`${answer === undefined ? '\n' : ''}Nothing was deleted.`);
  process.exitCode = EXIT.nothingFound;
  return false;
}

async function tell({ events, failures, remains }: Erasure): Promise<void> {
  await printLines([`Deleted ${plural(events, 'event')}.`]);
  for (const place of new Set(remains)) warn(`The text may remain, though no search finds it: ${place}`);
  if (failures.length === 0) return;
  throw new LogidxError('INCOMPLETE', {
    message: `Events may remain in buckets that could not be read or rewritten: ${[...new Set(failures)].join(' ')}`,
    remedy: 'Bring those within reach, or run "logidx fsck", and then run the command again.',
  });
}
