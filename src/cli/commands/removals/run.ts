/** Runs the commands that destroy events: each counts them, asks, and says where any text remains. */

import { createInterface } from 'node:readline';
import { deleteEvents } from '../../../admin/delete.js';
import { findSources, forget } from '../../../admin/forget.js';
import { adopt } from '../../../admin/maintenance.js';
import { Selection } from '../../../admin/selection.js';
import { readStates } from '../../../alerts/state.js';
import { LogidxError, refuseOption } from '../../../base/errors.js';
import { formatCount, plural } from '../../../base/text.js';
import type { Store } from '../../../index.js';
import { tryOrUndefined } from '../../../ingest/discover/try.js';
import { withBorrowedSpace } from '../../../store/maintenance/borrow-space.js';
import { type Erasure, newErasure } from '../../../store/maintenance/erase.js';
import type { StoreFolder } from '../../../store/store-folder.js';
import { emptyCache } from '../../../store/tiers/s3/store-cache.js';
import { EXIT } from '../../failure.js';
import { printLines, say, warn } from '../../output/streams.js';
import { localQuery, type QueryFlags } from '../../query-flags.js';
import { untilStopped } from '../../stop-signal.js';
import { type ClusterFlags, withAnyCluster } from '../in-cluster.js';

interface RemovalFlags {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
  readonly index?: string;
}

export async function runDelete(
  store: Store,
  words: readonly string[],
  flags: RemovalFlags & QueryFlags & ClusterFlags,
): Promise<void> {
  const request = await localQuery(store, words, flags);
  return withAnyCluster(store.folder, flags, async (owner) => {
    const selection = await Selection.of(owner?.target ?? { store: store.folder }, request);
    if (!(await isToBeDeleted(selection, flags))) return;
    const cluster = owner && (await import('../../../cluster/maintenance/delete.js'));
    await erasing(store.folder, selection.count, (folder, erasure) =>
      owner && cluster ? cluster.deleteInCluster(owner, selection, erasure) : deleteEvents(folder, selection, erasure),
    );
  });
}

/** Says how many events match, and asks. */
async function isToBeDeleted(selection: Selection, flags: RemovalFlags): Promise<boolean> {
  const { count, search } = selection;
  for (const warning of selection.warnings) warn(warning);
  const { total } = search.summary().stats.events;
  await printLines([`${plural(count, 'event matches', 'events match')}, of ${plural(total, 'event')}.`]);
  const incomplete = selection.incompleteness();
  // A subsearch that missed something can make the query pick events that it should not.
  const hasSubsearch = [search.pipeline.filter, ...search.pipeline.steps].some((part) => part?.subsearches.length);
  if (incomplete && (hasSubsearch || !flags.yes || flags.dryRun)) throw incomplete;
  if (flags.dryRun) return false;
  if (hasSubsearch && flags.yes && selection.warnings.length > 0) {
    throw new LogidxError('INCOMPLETE', {
      message: 'Nothing was deleted, since a subsearch that gives a warning may pick the wrong events.',
      remedy: 'Mend what it warns of, or leave out --yes and answer in a terminal.',
    });
  }
  return count === 0 || isAgreed(flags, `Delete ${count === 1 ? 'it' : 'them'} for good?`);
}

export async function runForget({ folder }: Store, names: readonly string[], flags: RemovalFlags): Promise<void> {
  folder.mustStandAlone();
  const matches = await findSources(folder, names, flags.index);
  await printLines(
    matches.map(
      ({ index, names, events }) =>
        `Index ${index.name} has ${plural(events, 'event')} from ${plural(names.length, 'source')} so named.`,
    ),
  );
  if (flags.dryRun || !(await isAgreed(flags, 'Delete them, and forget how far they were read?'))) return;
  const count = matches.reduce((sum, { events }) => sum + events, 0);
  await erasing(folder, count, (borrowing, erasure) => {
    const chosen = matches.map((match) => ({ ...match, index: borrowing.index(match.index.name) }));
    return forget(borrowing, names, chosen, erasure);
  });
}

export async function runAdopt({ folder }: Store, flags: RemovalFlags): Promise<void> {
  folder.mustExist();
  const question = 'The original must be gone for good, or it will lose events. Remove the files that only it uses?';
  if (!(await isAgreed(flags, question))) return;
  const wasCopy = await adopt(folder, warn);
  await printLines([wasCopy ? "The store owns its original's files." : 'The store owns its files already.']);
}

/** Runs a deletion of `count` events, and says how far it got, however it ends. */
function erasing(
  store: StoreFolder,
  count: number,
  work: (store: StoreFolder, erasure: Erasure) => Promise<unknown>,
): Promise<void> {
  return untilStopped(async (signal) => {
    const erasure = newErasure(signal);
    const progress = (): string =>
      `Deleted ${formatCount(erasure.events)} of ${plural(count, 'event')}, and then stopped.`;
    // A second Ctrl-C ends the process at once.
    const onExit = (): void => say(progress());
    process.once('exit', onExit);
    try {
      await withBorrowedSpace(store, (borrowing) => work(borrowing, erasure), warn);
    } catch (error) {
      await printLines([progress()]);
      if (erasure.events > 0) {
        // Removing the cache makes a server drop its jobs. If that fails too, the first error is the one to report.
        await emptyCache(store).catch(() => {});
        warn('Their text may remain in old copies until the command has run to its end.');
      }
      throw error;
    } finally {
      process.off('exit', onExit);
    }
    erasure.leftovers.push(...heldByAlerts(store));
    await report(erasure);
  });
}

function heldByAlerts(store: StoreFolder): string[] {
  // No alert runs while that file is damaged, and it says so then.
  return [...(tryOrUndefined(() => readStates(store)) ?? [])].flatMap(([name, { outbox, held }]) =>
    [held, ...outbox.map(({ finding }) => finding)].some((finding) => finding?.rows.length)
      ? `The alert ${name} has rows that it has yet to post. Removing it from logidx.toml drops them.`
      : [],
  );
}

async function isAgreed({ yes }: RemovalFlags, question: string): Promise<boolean> {
  if (yes) return true;
  if (!process.stdin.isTTY)
    refuseOption('Nothing was deleted, since there is no terminal to ask on.', 'Add --yes to go ahead.');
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

async function report({ events, failures, leftovers }: Erasure): Promise<void> {
  await printLines([`Deleted ${plural(events, 'event')}.`]);
  for (const location of new Set(leftovers)) warn(`The text may remain, though no search finds it: ${location}`);
  if (failures.length === 0) return;
  throw new LogidxError('INCOMPLETE', {
    message: `Events may remain in buckets that could not be read or rewritten: ${[...new Set(failures)].join(' ')}`,
    remedy: 'Bring those within reach, or run "logidx fsck", and then run the command again.',
  });
}
