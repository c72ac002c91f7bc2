/** Runs the commands that merge and move buckets, and says what each did. */

import { resolve } from 'node:path';
import { freeze, maintain, offload, type Request } from '../../../admin/maintenance.js';
import { refuseOption } from '../../../base/errors.js';
import { isUrl } from '../../../config/quantities.js';
import type { Store } from '../../../index.js';
import { QueryContext } from '../../../search/query-context.js';
import { withBorrowedSpace } from '../../../store/maintenance/borrow-space.js';
import { describeSteps } from '../../../store/maintenance/describe-steps.js';
import type { MaintenanceStep } from '../../../store/maintenance/steps.js';
import { reportFailure } from '../../failure.js';
import { printLines, say, warn } from '../../output/streams.js';
import { localQuery, type QueryFlags } from '../../query-flags.js';
import { untilStopped } from '../../stop-signal.js';
import { type ClusterFlags, withAnyCluster } from '../in-cluster.js';

interface MoveFlags extends ClusterFlags {
  readonly index?: string;
  readonly oldestFirst?: boolean;
  readonly dryRun?: boolean;
  readonly before?: string;
  readonly to?: string;
  readonly tz?: string;
}

export function runMaintain({ folder }: Store, flags: MoveFlags): Promise<void> {
  return reporting(flags, 'There is nothing to do.', (request) => maintain(folder, request));
}

export function runFreeze(store: Store, flags: MoveFlags): Promise<void> {
  if (isUrl(flags.to ?? '')) refuseOption('--to takes a folder.', 'For S3, use "logidx offload".');
  if (flags.to !== undefined && store.folder.isOfNode())
    refuseOption(
      "A cluster's archives go to frozen.archives/ under its prefix, where each node can read them.",
      'Leave out --to.',
    );
  const before = beforeOf(store, flags);
  return reporting(flags, 'No bucket that can be frozen ends before that time.', (request) =>
    withAnyCluster(store.folder, flags, (owner) =>
      withBorrowedSpace(
        store.folder,
        (own) => freeze(own, before, flags.to && resolve(flags.to), { ...request, owner }),
        warn,
      ),
    ),
  );
}

export function runOffload(store: Store, url: string | undefined, flags: MoveFlags): Promise<void> {
  const before = beforeOf(store, flags);
  const ifIdle = flags.before
    ? 'No warm or cold bucket ends before that time.'
    : 'There is no warm or cold bucket to offload.';
  return reporting(flags, ifIdle, (request) =>
    withBorrowedSpace(store.folder, (own) => offload(own, url, before, request), warn),
  );
}

export async function runThaw(store: Store, words: readonly string[], flags: MoveFlags & QueryFlags): Promise<void> {
  const search = await localQuery(store, words, flags);
  const { thaw } = await import('../../../admin/thaw.js');
  return reporting(flags, 'No frozen bucket can hold this.', (request) =>
    withAnyCluster(store.folder, flags, (owner) =>
      thaw(store.folder, { ...search, oldestFirst: flags.oldestFirst }, { ...request, owner }),
    ),
  );
}

function beforeOf({ folder }: Store, { before, tz }: MoveFlags): number {
  if (before === undefined) return Number.POSITIVE_INFINITY;
  return QueryContext.open({ store: folder }, { tz }).timeOption('--before', before);
}

function reporting(
  { index, dryRun }: MoveFlags,
  ifIdle: string,
  work: (request: Request) => Promise<void>,
): Promise<void> {
  return untilStopped(async (signal) => {
    const steps: MaintenanceStep[] = [];
    const failures = new Set<string>();
    const onFailure: Request['onFailure'] = (error) => {
      if (!failures.has(error.message)) reportFailure(error);
      failures.add(error.message);
    };
    try {
      await work({ index, dryRun, signal, onStep: (step) => steps.push(step), onWarning: warn, onFailure });
    } finally {
      await printLines(describeSteps(steps, dryRun));
    }
    if (steps.length + failures.size === 0 && !signal.aborted) say(ifIdle);
  });
}
