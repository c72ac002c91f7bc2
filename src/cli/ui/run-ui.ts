/** Starts the full-screen UI on a store, and gives it what it needs of this machine. */

import { existsSync, openSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { LogidxError } from '../../base/errors.js';
import type { IngestOptions, Store } from '../../index.js';
import { ThreadBackend } from '../../search/browse/threads.js';
import { locateStore } from '../../store/store-folder.js';
import { zoneNamed } from '../../time/zone.js';
import type { Host } from '../../ui/state/host.js';
import { reportFailure } from '../failure.js';
import { shortPath } from '../output/notices.js';
import { say } from '../output/streams.js';
import { BackgroundIngest } from './background-ingest.js';
import { HistoryFile } from './history-file.js';
import { Saver } from './saver.js';

export async function openUi(store: Store, given: string[], query: string, options: IngestOptions): Promise<void> {
  const { tz } = options;
  const input = keyboard();
  const paths = given.length === 0 && !process.stdin.isTTY ? ['-'] : given;
  checkPaths(paths);
  zoneNamed(tz);
  if (paths.length === 0 || store.folder.exists()) store.folder.mustExist();

  const backend = new ThreadBackend(store.path, tz);
  const ingest = paths.length > 0 ? new BackgroundIngest({ storePath: store.path, paths, options }) : undefined;
  const history = new HistoryFile();
  const zoneFlags = tz ? ['--tz', tz] : [];
  const saver = new Saver(['--data', store.path, ...zoneFlags]);
  const storeFlags = store.path === locateStore(undefined) ? [] : ['--data', shortPath(store.path)];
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
    const ending = await (await import('../../ui/index.js')).runUi(host, input);
    process.exitCode = ending.exitCode;
    if (ending.exitCode === 0 && ending.query && ending.query !== '*') say(host.commandFor(ending.query));
  } catch (error) {
    reportFailure(error);
  }
  // The UI's listeners stay, and would swallow a Ctrl-C during the wait below.
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => process.exit());
  await Promise.all([backend.close(), ingest?.stop(), saver.finish()]);
  process.exit();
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

function shellWord(word: string): string {
  return /^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
