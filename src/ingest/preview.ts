/** Shows how sources would be read, and stores nothing. */

import { closeSync, createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { readConfig } from '../config/config.js';
import { createParser, sourcetypeOf } from '../formats/readers.js';
import type { StoreFolder } from '../store/store-folder.js';
import { nowMicros } from '../time/calendar.js';
import { zoneNamed } from '../time/zone.js';
import { binaryReason } from './decode/binary.js';
import { CHUNK_BYTES, decoded, readRange, type SourceBytes, StreamBytes } from './decode/source-bytes.js';
import { NOT_UTF8, Utf8Check } from './decode/utf8-check.js';
import { LinkGuard } from './discover/link-guard.js';
import { rootsOf, STDIN } from './discover/roots.js';
import { type FoundFile, walk } from './discover/walk.js';
import type { IngestOptions, Notice } from './options.js';
import { errorNotice, isPrematureClose } from './read/file-errors.js';
import { sourcesInPipe } from './read/read-pipe.js';
import { SAMPLE_BYTES } from './read/source-reader.js';
import { detectSource, type OpenSource, sourcesInFile, whyBinary } from './read/sources-in-file.js';
import { SettingsByPath } from './settings.js';

export interface Preview {
  readonly name: string;
  readonly index: string;
  /** The `source` of its events, if that is not its name. */
  readonly source?: string;
  readonly sourcetype: string;
  readonly guesses: readonly string[];
  readonly events: readonly { readonly time: number; readonly line: number; readonly text: string }[];
}

type Previews = AsyncGenerator<Preview | Notice>;
type Notify = (notice: Notice) => void;

const EVENTS_SHOWN = 3;
/** A pipe may never end, so it is checked for text that is not UTF-8 only for this long. */
const PIPE_CHECK_MILLISECONDS = 5000;

export async function* preview(store: StoreFolder, paths: readonly string[], options: IngestOptions): Previews {
  const settings = new SettingsByPath(options, readConfig(store).sources);
  const roots = rootsOf(paths, options);
  const links = new LinkGuard(roots);
  const { files, pipes, notices } = walk(roots, settings, store.path, links);
  const notify = (notice: Notice): void => void notices.push(notice);
  for (const file of files) yield* previewFile(file, settings, links, notify);
  for (const pipe of paths.includes(STDIN) ? [...pipes, STDIN] : pipes) yield* previewPipe(pipe, settings, notify);
  yield* notices;
}

async function* previewFile(
  { path, stats }: FoundFile,
  byPath: SettingsByPath,
  links: LinkGuard,
  notify: Notify,
): Previews {
  const encodingOf = (name: string): string | undefined => byPath.for(name).encoding;
  let descriptor: number | undefined;
  try {
    descriptor = links.open(path).descriptor;
    const file = { path, descriptor, size: stats.size, modifiedMilliseconds: stats.mtimeMs, encodingOf, notify };
    for await (const source of sourcesInFile(file))
      if (byPath.wantsSource(source.name)) yield* previewSource(source, byPath, byPath.indexFor(path));
  } catch (error) {
    notify(errorNotice(path, error));
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

async function* previewPipe(pipe: string, settings: SettingsByPath, notify: Notify): Previews {
  const stream = pipe === STDIN ? process.stdin : createReadStream(pipe);
  const pipeName = pipe === STDIN ? 'stdin' : pipe;
  try {
    for await (const { name, chunks } of sourcesInPipe(pipeName, stream, notify)) {
      if (name !== pipeName && !settings.wantsSource(name)) continue;
      const bytes = new StreamBytes(decoded(chunks, settings.for(name).encoding));
      const source = { name, modified: nowMicros(), bytes, isPlain: false };
      yield* previewSource(source, settings, settings.indexFor(name), stream);
      await bytes.close();
      if (stream.destroyed && !stream.readableEnded) return;
    }
  } catch (error) {
    notify(errorNotice(pipeName, error));
  }
}

async function* previewSource(source: OpenSource, byPath: SettingsByPath, index: string, pipe?: Readable): Previews {
  const { name, bytes } = source;
  try {
    const start = await previewStart(source, byPath, index, pipe);
    yield start;
    if ('level' in start || byPath.for(name).encoding !== undefined) return;
    if (!(await isAllUtf8(bytes, pipe))) yield { level: 'note', name, message: NOT_UTF8.preview };
  } catch (error) {
    if (!pipe || !isPrematureClose(error)) yield errorNotice(name, error);
  }
}

async function isAllUtf8(bytes: SourceBytes, pipe: Readable | undefined): Promise<boolean> {
  const check = new Utf8Check();
  const timer = pipe && setTimeout(() => pipe.destroy(), PIPE_CHECK_MILLISECONDS);
  try {
    await bytes.seek(0);
    bytes.goForward();
    for (let chunk = await bytes.read(CHUNK_BYTES); chunk.length > 0; chunk = await bytes.read(CHUNK_BYTES))
      if (!check.accepts(chunk)) return false;
    return !check.endsSuspiciously;
  } finally {
    clearTimeout(timer);
  }
}

async function previewStart(
  source: OpenSource,
  byPath: SettingsByPath,
  index: string,
  pipe?: Readable,
): Promise<Preview | Notice> {
  const { name, modified, bytes } = source;
  const head = await readRange(bytes, 0, SAMPLE_BYTES);
  if (head.length === 0) return { level: 'note', name, message: 'It is empty.' };
  const reason = pipe ? binaryReason(head) : await whyBinary(bytes, head);
  if (reason) return { level: 'note', name, message: reason };

  const settings = byPath.for(name);
  const { state, guesses } = await detectSource(source, head, settings);
  const events: Preview['events'][number][] = [];
  createParser(state, { zone: zoneNamed(settings.tz), modified, notify: () => {} }).read(head, true, {
    add(source, start, end, time, _zone, line) {
      if (events.length < EVENTS_SHOWN) events.push({ time, line, text: source.toString('utf8', start, end) });
    },
  });
  return {
    name,
    index,
    source: settings.source,
    sourcetype: settings.sourcetype ?? sourcetypeOf(state),
    guesses,
    events,
  };
}
