/** `search --in`: searches files, and says what they could not give. */

import { isatty } from 'node:tty';
import { refuseOption } from '../../../base/errors.js';
import { inWorkerThread } from '../../../base/threads/rpc.js';
import { WorkerPool } from '../../../base/threads/worker-pool.js';
import type { IngestOptions, Notice, Store } from '../../../index.js';
import { DirectFiles } from '../../../ingest/direct/direct-files.js';
import { STDIN } from '../../../ingest/discover/roots.js';
import { FileSearcher } from '../../../search/files/file-searcher.js';
import type { SearchService } from '../../../search/transports/service.js';
import { WorkerSearcher } from '../../../search/transports/worker.js';
import { EXIT } from '../../failure.js';
import { noticeLines } from '../../output/notices.js';
import { isWatched, say } from '../../output/streams.js';
import type { Engine } from './engine.js';
import type { SearchFlags } from './flags.js';

export interface FilesTarget {
  readonly storePath: string;
  readonly paths: readonly string[];
  readonly options: IngestOptions;
}

const PIPE_PATIENCE_MILLISECONDS = 3000;

export function engineForFiles(store: Store, paths: readonly string[], flags: SearchFlags): Engine {
  const { include, exclude, year, source, sourcetype, host, tz, timeFormat, timeField, encoding, follow } = flags;
  const options = { include, exclude, year, source, sourcetype, host, tz, timeFormat, timeField, encoding, follow };
  const takesInput = paths.includes(STDIN);
  if (takesInput) checkInput(flags);
  const onNotice = follow ? (notice: Notice): void => sayNotices([notice]) : undefined;
  const files = new DirectFiles(store.folder, paths, { ...options, onNotice });
  const sources = async (): Promise<string[]> => files.names;
  if (!flags.timeout) return { searcher: new FileSearcher(store.folder, files), sources };
  const pool = new WorkerPool<SearchService<FilesTarget>>(() =>
    inWorkerThread('files-search-thread.cjs', { takesInput }),
  );
  const target = (): FilesTarget => ({ storePath: store.path, paths, options });
  return { searcher: new WorkerSearcher(pool, { window: 1, target }), sources };
}

export function sayNotices(notices: readonly Notice[]): void {
  for (const line of noticeLines(notices, '')) say(line);
  if (notices.some(({ level }) => level === 'problem')) process.exitCode = EXIT.failure;
}

function checkInput({ termsFrom, follow }: SearchFlags): void {
  if (isatty(0)) refuseOption('Nothing is piped to standard input.', 'Pipe a log in, or give --in a path.');
  if (termsFrom === STDIN) refuseOption('--in and --terms-from cannot both read standard input.', 'Give one a file.');
  if (follow || !isWatched()) return;
  const remind = (): void => {
    if (!process.stdin.readableEnded)
      say('note: The results come when standard input ends. To see them as they arrive, add --follow.');
  };
  setTimeout(remind, PIPE_PATIENCE_MILLISECONDS).unref();
}
