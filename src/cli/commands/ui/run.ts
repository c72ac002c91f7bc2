/** Starts the full-screen UI on a store or a server, and supplies its history, saving and ingest. */

import { existsSync, openSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { LogidxError, refuseOption } from '../../../base/errors.js';
import { shellWord } from '../../../base/text.js';
import { type IngestOptions, open, type Store } from '../../../index.js';
import type { Searcher } from '../../../search/api.js';
import { searcherInThreads } from '../../../search/transports/thread.js';
import { isBeingWritten } from '../../../store/locks/role-lock.js';
import { zoneNamed } from '../../../time/zone.js';
import type { Host } from '../../../ui/state/host.js';
import { reportFailure } from '../../failure.js';
import { say } from '../../output/streams.js';
import { changesText, dataFlags, flagsOf, storedSources } from '../../stored-logs.js';
import { BackgroundIngest } from './background-ingest.js';
import { HistoryFile } from './history-file.js';
import { MarksFile } from './marks-file.js';
import { makePrivateStore, removePrivateStore } from './private-store.js';
import { Saver } from './saver.js';

interface UiFlags extends IngestOptions {
  readonly server?: string;
}

/** The store or server that the UI searches. */
interface Engine {
  readonly searcher: Searcher;
  /** The flags that make `logidx search` use the same store. `shownFlags` is their short form, for the user. */
  readonly flags: readonly string[];
  readonly shownFlags: readonly string[];
  /** Present for a store on this machine. */
  readonly store?: Store;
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
  const engine = await (server === undefined ? localEngine(store, paths, options) : serverEngine(server, paths));

  const { searcher, shownFlags: storeFlags } = engine;
  const own = paths.length > 0 ? engine.store : undefined;
  const ingest = own && new BackgroundIngest({ storePath: own.path, paths, options });
  if (own) process.on('exit', () => removePrivateStore(own.path));
  const isShared = engine.store && !own;
  const history = new HistoryFile();
  const zoneFlags = tz ? ['--tz', tz] : [];
  const saver = new Saver([...engine.flags, ...zoneFlags]);
  const host: Host = {
    searcher,
    query,
    tz,
    history: history.read(),
    remember: (text) => history.add(text),
    commandFor: (text) =>
      ['logidx', 'search', ...storeFlags, ...zoneFlags, ...(text.startsWith('-') ? ['--'] : []), text]
        .map(shellWord)
        .join(' '),
    save: (...request) => saver.save(...request),
    saveText: (path, text) => saver.saveText(path, text),
    marks: new MarksFile(),
    isTemporary: own !== undefined,
    sources: () => (engine.store ? storedSources(engine.store) : []),
    staleness: isShared ? () => changesText(store) : undefined,
    isBeingWritten: isShared ? () => isBeingWritten(store.folder) : undefined,
    watchIngest: ingest && ((listener) => ingest.watch(listener)),
  };
  try {
    const exit = await (await import('../../../ui/index.js')).runUi(host, input);
    process.exitCode = exit.exitCode;
    if (exit.exitCode === 0 && exit.query && exit.query !== '*') say(host.commandFor(exit.query));
  } catch (error) {
    reportFailure(error);
  }
  // The UI's signal listeners remain, and would swallow a Ctrl-C during the wait below.
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => process.exit());
  await Promise.all([engine.close?.(), ingest?.stop(), saver.finish()]);
  process.exit();
}

/** With paths, the store is a private one, so that only they are shown and nothing is stored twice. */
async function localEngine(given: Store, paths: readonly string[], options: IngestOptions): Promise<Engine> {
  if (paths.length === 0) given.folder.mustExist();
  const store = paths.length > 0 ? await open(await makePrivateStore(given)) : given;
  // The threads have a low priority, so that the keys stay responsive during a scan.
  const searcher = searcherInThreads(store.path, { niceness: 10 });
  const { include, exclude, year } = options;
  const shownFlags = [
    ...dataFlags(given),
    ...paths.flatMap((path) => ['--in', path]),
    ...flagsOf({ include, exclude, year }),
  ];
  return { searcher, store, flags: ['--data', store.path], shownFlags, close: () => searcher.close() };
}

async function serverEngine(url: string, paths: readonly string[]): Promise<Engine> {
  if (paths.length > 0)
    refuseOption(
      'With --server, the UI reads no logs of this machine.',
      'Send them with "logidx forward". A search goes after --query.',
    );
  const searcher = new (await import('../../../client/http-searcher.js')).HttpSearcher(url);
  // Reports a wrong URL or token before the UI takes over the screen.
  await searcher.ask('overview', null);
  return { searcher, flags: ['--server', searcher.url], shownFlags: ['--server', searcher.url] };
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
  return refuseOption(
    'The UI needs a terminal, and there is none here.',
    'Run it in one (with ssh, add -t), or use "logidx search" in scripts and pipes.',
  );
}

function checkPaths(paths: readonly string[]): void {
  const missing = paths.find((path) => (path === '-' ? process.stdin.isTTY : !existsSync(path)));
  if (missing === undefined) return;
  throw new LogidxError('BAD_INPUT', {
    message: missing === '-' ? 'Nothing is piped to standard input.' : `There is no file or folder at ${missing}.`,
    remedy: 'Give the path of a log or of a folder of logs, or pipe one in. A search goes after --query.',
  });
}
