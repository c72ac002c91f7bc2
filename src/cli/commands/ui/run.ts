/** Starts the full-screen UI on a store or a server, and gives it what it needs of this machine. */

import { existsSync, openSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { LogidxError } from '../../../base/errors.js';
import { shellWord } from '../../../base/text.js';
import type { IngestOptions, Store } from '../../../index.js';
import type { Backend } from '../../../search/browse/backend.js';
import { ThreadBackend } from '../../../search/browse/threads.js';
import { locateStore } from '../../../store/store-folder.js';
import { zoneNamed } from '../../../time/zone.js';
import type { Host } from '../../../ui/state/host.js';
import { reportFailure } from '../../failure.js';
import { shortPath } from '../../output/notices.js';
import { say } from '../../output/streams.js';
import { machineZone } from '../search/target.js';
import { BackgroundIngest } from './background-ingest.js';
import { HistoryFile } from './history-file.js';
import { Saver } from './saver.js';

interface UiFlags extends IngestOptions {
  readonly server?: string;
}

/** What the UI searches. */
interface Engine {
  readonly backend: Backend;
  /** The flags by which `logidx search` finds the same store, in full and as they are shown. */
  readonly flags: readonly string[];
  readonly shownFlags: readonly string[];
  close?(): Promise<void>;
}

export async function openUi(
  store: Store,
  given: string[],
  query: string,
  { server, ...options }: UiFlags,
): Promise<void> {
  const { tz } = options;
  const input = keyboard();
  const paths = given.length === 0 && !process.stdin.isTTY ? ['-'] : given;
  checkPaths(paths);
  zoneNamed(tz);
  const engine = server === undefined ? localEngine(store, paths, tz) : await serverEngine(server, paths, tz);

  const { backend, shownFlags: storeFlags } = engine;
  const ingest = paths.length > 0 ? new BackgroundIngest({ storePath: store.path, paths, options }) : undefined;
  const history = new HistoryFile();
  const zoneFlags = tz ? ['--tz', tz] : [];
  const saver = new Saver([...engine.flags, ...zoneFlags]);
  const host: Host = {
    backend,
    query,
    tz,
    history: history.read(),
    remember: (text) => history.add(text),
    commandFor: (text) =>
      ['logidx', 'search', ...storeFlags, ...zoneFlags, ...(text.startsWith('-') ? ['--'] : []), text]
        .map(shellWord)
        .join(' '),
    save: (...order) => saver.save(...order),
    watchIngest: ingest && ((listener) => ingest.watch(listener)),
  };
  try {
    const ending = await (await import('../../../ui/index.js')).runUi(host, input);
    process.exitCode = ending.exitCode;
    if (ending.exitCode === 0 && ending.query && ending.query !== '*') say(host.commandFor(ending.query));
  } catch (error) {
    reportFailure(error);
  }
  // The UI's listeners stay, and would swallow a Ctrl-C during the wait below.
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => process.exit());
  await Promise.all([engine.close?.(), ingest?.stop(), saver.finish()]);
  process.exit();
}

function localEngine(store: Store, paths: readonly string[], tz: string | undefined): Engine {
  if (paths.length === 0 || store.folder.exists()) store.folder.mustExist();
  const backend = new ThreadBackend(store.path, tz);
  const shownFlags = store.path === locateStore(undefined) ? [] : ['--data', shortPath(store.path)];
  return { backend, flags: ['--data', store.path], shownFlags, close: () => backend.close() };
}

async function serverEngine(url: string, paths: readonly string[], tz: string | undefined): Promise<Engine> {
  if (paths.length > 0) {
    throw new LogidxError('BAD_OPTION', {
      message: 'With --server, the UI reads no logs of this machine.',
      remedy: 'Send them with "logidx forward". A search goes after --query.',
    });
  }
  const backend = new (await import('../../../client/server-searcher.js')).Remote(url, tz ?? machineZone());
  // A wrong URL or token is told before the screen is taken over.
  await backend.summary();
  return { backend, flags: ['--server', backend.url], shownFlags: ['--server', backend.url] };
}

/** When logs are piped in, the keys come from the terminal itself. */
function keyboard(): ReadStream {
  try {
    if (process.stdout.isTTY && process.env.TERM !== 'dumb') {
      return process.stdin.isTTY ? process.stdin : new ReadStream(openSync('/dev/tty', 'r'));
    }
  } catch {
    // The process has no terminal of its own.
  }
  throw new LogidxError('BAD_OPTION', {
    message: 'The UI needs a terminal, and there is none here.',
    remedy: 'Run it in one (with ssh, add -t), or use "logidx search" in scripts and pipes.',
  });
}

function checkPaths(paths: readonly string[]): void {
  const missing = paths.find((path) => (path === '-' ? process.stdin.isTTY : !existsSync(path)));
  if (missing === undefined) return;
  throw new LogidxError('BAD_INPUT', {
    message: missing === '-' ? 'Nothing is piped to standard input.' : `There is no file or folder at ${missing}.`,
    remedy: 'Give the path of a log or of a folder of logs, or pipe one in. A search goes after --query.',
  });
}
