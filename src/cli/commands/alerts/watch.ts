/** `watch`: follows logs and runs the alerts, until a signal stops it. */

import { AlertRunner } from '../../../alerts/runner.js';
import { FileKeeper } from '../../../alerts/state.js';
import { pause } from '../../../base/async/pacing.js';
import { plural } from '../../../base/text.js';
import { parseInterval } from '../../../config/alerts.js';
import type { IngestOptions, Store } from '../../../index.js';
import { searcherInThreads } from '../../../search/transports/thread.js';
import { noticeLines, shortPath } from '../../output/notices.js';
import { say, warn } from '../../output/streams.js';
import { stopSignal } from '../../stop-signal.js';
import { watchWriters } from '../../stored-logs.js';
import { alertsOf } from './run.js';

/** Logs that never pause must not keep the alerts from starting. */
const MAX_CATCH_UP_MILLISECONDS = 60_000;

export async function runWatch(store: Store, paths: readonly string[], options: IngestOptions): Promise<void> {
  const alerts = alertsOf(store);
  store.folder.mustStandAlone();
  await store.folder.createIfMissing();
  const failed = new AbortController();
  const signal = AbortSignal.any([stopSignal(), failed.signal]);
  const searcher = searcherInThreads(store.path);
  const stamped = (message: string): void => say(`${new Date().toISOString()} ${message}`);
  const runner = new AlertRunner(store.folder, { searcher, keeper: new FileKeeper(store.folder), say: stamped, warn });
  await runner.prepare();

  // A log that has not been read yet would pass for one that has gone quiet.
  const caughtUp = new AbortController();
  const following = async (): Promise<void> => {
    await store.ingest(paths, {
      ...options,
      follow: true,
      signal,
      onProgress: ({ isWaiting }) => isWaiting && caughtUp.abort(),
      onNotice: (notice) => noticeLines([notice]).forEach(say),
    });
    if (!signal.aborted) say('The input has ended. The alerts go on until Ctrl-C.');
    caughtUp.abort();
  };
  const ingest = paths.length > 0 ? following().catch((error: unknown) => failed.abort(error)) : caughtUp.abort();
  const shortest = Math.min(
    MAX_CATCH_UP_MILLISECONDS,
    ...alerts.map(({ every }) => (parseInterval(every) as number) * 10),
  );
  await pause(shortest, AbortSignal.any([caughtUp.signal, signal]));

  if (!signal.aborted) {
    say(`Watching ${shortPath(store.path)} with ${plural(alerts.length, 'alert')}.`);
    if (!runner.isInCharge) say('Another logidx is running them. This one takes over if that one stops.');
    if (paths.length === 0)
      watchWriters(store, 'Give "logidx watch" the paths of the logs.', (text) => text && warn(text));
  }
  await runner.run(signal);
  await Promise.all([ingest, searcher.close()]);
  failed.signal.throwIfAborted();
}
