/**
 * The entry of the process that ingests for `logidx ui PATH...`, and then follows the paths. It is a process, and not a
 * thread, so that it can be given the UI's standard input and a lower priority. It stops when the UI disconnects.
 */

import { rmSync, statSync } from 'node:fs';
import { reasonAndRemedy } from '../base/errors.js';
import { type IngestOptions, type IngestProgress, type Notice, open } from '../index.js';

export interface IngestRequest {
  readonly storePath: string;
  readonly paths: readonly string[];
  readonly options: IngestOptions;
}

export interface IngestReport {
  readonly progress?: IngestProgress;
  readonly notices?: readonly Notice[];
  readonly failure?: string;
  readonly isCaughtUp?: boolean;
}

const REPORT_MILLISECONDS = 200;

async function ingest({ storePath, paths, options }: IngestRequest, signal: AbortSignal): Promise<void> {
  let progress: IngestProgress | undefined;
  let isCaughtUp = false;
  const notices: Notice[] = [];
  const report = (more: IngestReport = {}): void => {
    // Notices are held until the first pass ends, so that those with the same message can share a line.
    isCaughtUp ||= more.isCaughtUp === true;
    const due = isCaughtUp || notices.some(({ level }) => level === 'problem') ? notices.splice(0) : [];
    // Without a callback, a send to a UI that has just exited would raise an error.
    if (process.connected) process.send?.({ progress, notices: due, ...more }, () => {});
    progress = undefined;
  };
  const timer = setInterval(() => (progress || notices.length > 0) && report(), REPORT_MILLISECONDS);
  const watched: IngestOptions = {
    ...options,
    signal,
    onNotice: (notice) => notices.push(notice),
    onProgress(latest) {
      progress = latest;
    },
  };
  try {
    const store = await open(storePath);
    // The first pass does not follow, because only a plain ingest rolls its last bucket.
    await store.ingest(paths, watched);
    report({ isCaughtUp: true });
    const followable = paths.filter((path) => path !== '-' && !statSync(path, { throwIfNoEntry: false })?.isFIFO());
    if (followable.length > 0) await store.ingest(followable, { ...watched, follow: true, onProgress: undefined });
  } catch (error) {
    report({ failure: `The ingest has stopped. ${reasonAndRemedy(error)}`, isCaughtUp: true });
  }
  clearInterval(timer);
}

const parent = process.ppid;
const stop = new AbortController();
for (const name of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort());
process.once('message', async (request: IngestRequest) => {
  await ingest(request, stop.signal);
  if (!stop.signal.aborted) await new Promise((resolve) => stop.signal.addEventListener('abort', resolve));
  // A UI that was killed cannot remove its store. One that is quitting may still be saving results from it.
  if (process.ppid !== parent) rmSync(request.storePath, { recursive: true, force: true });
  process.exit();
});
