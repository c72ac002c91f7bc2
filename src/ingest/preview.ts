/** Shows how logs would be read, and stores nothing. */

import { closeSync, createReadStream } from 'node:fs';
import { systemCode } from '../base/errors.js';
import { createParser, sourcetypeOf } from '../events/detect.js';
import { readConfig } from '../store/config.js';
import type { StoreFolder } from '../store/store-folder.js';
import { nowMicros } from '../time/calendar.js';
import { zoneNamed } from '../time/zone.js';
import { binaryReason } from './decoding.js';
import { rootsOf, STDIN } from './ingest.js';
import { decoded, readRange, StreamBytes } from './log-bytes.js';
import { detectLog, type Log, logsInFile } from './logs-in-file.js';
import type { IngestOptions, Notice } from './options.js';
import { openLog } from './read-file.js';
import { contentsOfPipe } from './read-pipe.js';
import { SettingsByPath } from './settings.js';
import { SAMPLE_BYTES } from './source-reader.js';
import { type Found, unreadable, walk } from './walk.js';

export interface Preview {
  readonly name: string;
  readonly index: string;
  readonly sourcetype: string;
  readonly guesses: readonly string[];
  readonly events: readonly { readonly time: number; readonly line: number; readonly text: string }[];
}

const EVENTS_SHOWN = 3;

export async function* preview(
  store: StoreFolder,
  paths: readonly string[],
  options: IngestOptions,
): AsyncGenerator<Preview | Notice> {
  const settings = new SettingsByPath(options, readConfig(store).sources);
  const { files, pipes, notices } = walk(rootsOf(paths, options), settings, store.path);
  const notify = (notice: Notice): void => void notices.push(notice);
  for (const file of files) yield* previewFile(file, settings, notify);
  for (const pipe of paths.includes(STDIN) ? [...pipes, STDIN] : pipes) yield* previewPipe(pipe, settings, notify);
  yield* notices;
}

async function* previewFile(
  { path, stats }: Found['files'][number],
  settings: SettingsByPath,
  notify: (notice: Notice) => void,
): AsyncGenerator<Preview | Notice> {
  const encodingOf = (name: string): string | undefined => settings.for(name).encoding;
  let descriptor: number | undefined;
  try {
    descriptor = openLog(path);
    const file = { path, descriptor, size: stats.size, modifiedMilliseconds: stats.mtimeMs, encodingOf, notify };
    for await (const log of logsInFile(file))
      if (settings.wantsLog(log.name)) yield await previewLog(log, settings, settings.indexFor(path));
  } catch (error) {
    if (!systemCode(error)) throw error;
    notify(unreadable(path, error));
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

async function* previewPipe(
  pipe: string,
  settings: SettingsByPath,
  notify: (notice: Notice) => void,
): AsyncGenerator<Preview | Notice> {
  const stream = pipe === STDIN ? process.stdin : createReadStream(pipe);
  const pipeName = pipe === STDIN ? 'stdin' : pipe;
  for await (const { name, chunks } of contentsOfPipe(pipeName, stream, notify)) {
    if (name !== pipeName && !settings.wantsLog(name)) continue;
    const bytes = new StreamBytes(decoded(chunks, settings.for(name).encoding), async function* () {});
    yield await previewLog({ name, modified: nowMicros(), bytes, isPlain: false }, settings, settings.indexFor(name));
    await bytes.close();
  }
}

async function previewLog(log: Log, byPath: SettingsByPath, index: string): Promise<Preview | Notice> {
  const { name, modified, bytes } = log;
  const head = await readRange(bytes, 0, SAMPLE_BYTES);
  const reason = head.length === 0 ? 'It is empty.' : binaryReason(head);
  if (reason) return { level: 'note', name, message: reason };

  const settings = byPath.for(name);
  const { state, guesses } = await detectLog(log, head, settings);
  const events: Preview['events'][number][] = [];
  createParser(state, { zone: zoneNamed(settings.tz), modified, note: () => {} }).read(head, true, {
    add(source, start, end, time, _zone, line) {
      if (events.length < EVENTS_SHOWN) events.push({ time, line, text: source.toString('utf8', start, end) });
    },
  });
  return { name, index, sourcetype: settings.sourcetype ?? sourcetypeOf(state), guesses, events };
}
