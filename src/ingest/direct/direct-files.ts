/** Reads logs for a search that has no store. They are found, unpacked and parsed as an ingest would do it. */

import { closeSync, createReadStream, fstatSync } from 'node:fs';
import { readConfig } from '../../config/config.js';
import type { FileEvents, FilesReport, FilesRequest, LogFiles } from '../../event/log-files.js';
import { isPartOfStore, type StoreFolder } from '../../store/store-folder.js';
import { nowMicros } from '../../time/calendar.js';
import { decoded, FileBytes, StreamBytes } from '../decode/source-bytes.js';
import { LinkGuard } from '../discover/link-guard.js';
import { rootsOf, STDIN } from '../discover/roots.js';
import { COMPRESSED_NAME } from '../discover/rotated-name.js';
import { inTimeOrder } from '../discover/time-order.js';
import { type FoundFile, walk } from '../discover/walk.js';
import type { IngestOptions, Notice } from '../options.js';
import { errorNotice } from '../read/file-errors.js';
import { sourcesInPipe } from '../read/read-pipe.js';
import { type OpenSource, sourcesInFile } from '../read/sources-in-file.js';
import { SettingsByPath } from '../settings.js';
import { KeptPipe } from './kept-pipe.js';
import type { Sieve } from './sieve.js';
import type { FileVerdicts } from './sieve-job.js';
import { eventsOf, type SourceRequest } from './source-events.js';
import { rarestOf, startSieve } from './start-sieve.js';

/** A source's number is its file's times this, plus its position in the file if that is an archive. */
const NUMBERS_PER_FILE = 2 ** 24;
const PAUSE_MILLISECONDS = 50;

type Counts = SourceRequest['counts'];
/** One reading of the files. */
type Reading = FilesRequest & { readonly sieve: Sieve | undefined; readonly counts: Counts };

export class DirectFiles implements LogFiles {
  private readonly settings: SettingsByPath;
  private readonly links: LinkGuard;
  private readonly files: readonly FoundFile[];
  private readonly pipes: readonly KeptPipe[];
  private readonly notices = new Map<string, Notice>();
  private ranks: number[] | undefined;
  private counts: Counts | undefined;
  private readonly startedAt = nowMicros();
  private pausedAt = 0;

  /** The store gives only its `logidx.toml`, and need not exist. */
  constructor(
    private readonly store: StoreFolder,
    private readonly paths: readonly string[],
    private readonly options: IngestOptions,
  ) {
    const roots = rootsOf(paths, options);
    this.settings = new SettingsByPath(options, readConfig(store).sources);
    this.links = new LinkGuard(roots);
    const { files, pipes, notices } = walk(roots, this.settings, store.path, this.links);
    for (const notice of options.follow ? [] : notices) this.notify(notice);
    this.files = files;
    const stdin = paths.includes(STDIN) ? [new KeptPipe('stdin', () => process.stdin)] : [];
    this.pipes = [...pipes.map((path) => new KeptPipe(path, () => createReadStream(path))), ...stdin];
  }

  get names(): string[] {
    return this.files.map(({ path }) => path);
  }

  get report(): FilesReport {
    return { ...(this.counts ?? noCounts()), notices: [...this.notices.values()] };
  }

  get canReread(): boolean {
    return this.pipes.every(({ canReread }) => canReread);
  }

  expectRereading(): void {
    for (const pipe of this.pipes) pipe.keepsAll = true;
  }

  async *follow(signal: AbortSignal | undefined): AsyncGenerator<FileEvents | 'caughtUp'> {
    const { arrivals } = await import('./arrivals.js');
    for (const pipe of this.pipes) pipe.giveUp();
    const onNotice = (notice: Notice): void => this.notify(notice);
    yield* arrivals(this.store, this.paths, { ...this.options, signal, onNotice }, this.pipes.length > 0);
  }

  async *read(request: FilesRequest): AsyncGenerator<FileEvents> {
    const { files, links } = this;
    const { lines, signal } = request;
    const withLines = lines && new Set(Array.from(lines.keys(), (id) => Math.floor(Number(id) / NUMBERS_PER_FILE)));
    const isWanted = (file: number): boolean => withLines?.has(file) ?? true;
    const needles = lines ? [] : rarestOf(request.needles ?? [], files, links);
    const isSieved = (i: number): boolean =>
      isWanted(i) && !COMPRESSED_NAME.test(files[i].path) && this.isAskedFor(request, files[i].path);
    const job = needles && startSieve(files, needles, isSieved);
    const reading = { ...request, sieve: job?.sieve, counts: noCounts() };
    this.counts ??= reading.counts;
    try {
      for (const i of [...files.keys()].filter(isWanted)) {
        const verdicts = isSieved(i) ? await job?.verdictsOf(i, () => this.pause(signal)) : undefined;
        yield* this.readFile(reading, i, verdicts);
      }
    } finally {
      job?.stop();
    }
    for (const [i, pipe] of this.pipes.entries())
      if (isWanted(files.length + i)) yield* this.readPipe(reading, files.length + i, pipe);
  }

  private async *readFile(reading: Reading, i: number, verdicts: FileVerdicts | undefined): AsyncGenerator<FileEvents> {
    const { path, stats } = this.files[i];
    let descriptor: number | undefined;
    let number = i * NUMBERS_PER_FILE;
    try {
      descriptor = this.links.open(path).descriptor;
      const now = fstatSync(descriptor);
      const isSame = now.ino === stats.ino && now.size >= stats.size;
      // What is added during the search is left out, so that each reading gives the same events.
      const file = { descriptor, size: (isSame ? stats : now).size };
      const encodingOf = (name: string): string | undefined => this.settings.for(name).encoding;
      const notify = (notice: Notice): void => this.notify(notice);
      const modifiedMilliseconds = stats.mtimeMs;
      for await (const source of sourcesInFile({ ...file, path, modifiedMilliseconds, encodingOf, notify })) {
        const isAsItIs = isSame && source.bytes instanceof FileBytes && source.bytes.start === 0;
        yield* this.readSource(
          reading,
          source,
          number++,
          path,
          verdicts && isAsItIs ? { file, ...verdicts } : undefined,
        );
      }
    } catch (error) {
      this.fail(reading, path, error);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  private async *readPipe(reading: Reading, i: number, pipe: KeptPipe): AsyncGenerator<FileEvents> {
    const stream = pipe.read();
    let number = i * NUMBERS_PER_FILE;
    try {
      for await (const { name, chunks } of sourcesInPipe(pipe.name, stream, (notice) => this.notify(notice))) {
        const bytes = new StreamBytes(decoded(chunks, this.settings.for(name).encoding));
        const source = { name, modified: this.startedAt, bytes, isPlain: false };
        yield* this.readSource(reading, source, number++, pipe.name);
      }
    } catch (error) {
      this.fail(reading, pipe.name, error);
    }
  }

  private async *readSource(
    reading: Reading,
    source: OpenSource,
    number: number,
    path: string,
    sieved?: SourceRequest['sieved'],
  ): AsyncGenerator<FileEvents> {
    const { name } = source;
    const { sieve, counts, margin = 0, signal } = reading;
    const lines = reading.lines?.get(String(number));
    if ((reading.lines && !lines) || !this.isAskedFor(reading, name)) return;
    if (isPartOfStore(name) || (name !== path && !this.settings.wantsSource(name))) return;
    const notify = (message: string): void => this.notify({ level: 'note', name, message });
    const request = {
      source,
      id: String(number),
      writer: () => this.writerOf(number),
      settings: this.settings.for(name),
      sieve,
      sieved,
      lines,
      margin,
      counts,
      notify,
    };
    const index = this.settings.indexFor(path);
    try {
      for await (const events of eventsOf(request)) {
        // An indexed field's value need not be in its event's text.
        const isAllText = events?.streams.every(({ fields }) => !fields);
        if (events) yield { events, index, candidates: isAllText && !lines ? sieve?.ofEvents(events) : undefined };
        await this.pause(signal);
      }
    } catch (error) {
      this.fail(reading, name, error);
    }
  }

  private isAskedFor({ wantsSource }: FilesRequest, name: string): boolean {
    return wantsSource?.(this.settings.sourceFor(name)) ?? true;
  }

  /** Numbers the sources in the order in which an ingest reads them, so that events of equal time have that order. */
  private writerOf(number: number): number {
    const file = Math.floor(number / NUMBERS_PER_FILE);
    if (!this.ranks) {
      this.ranks = [];
      for (const [rank, { i }] of inTimeOrder(this.files.map((file, i) => ({ ...file, i }))).entries())
        this.ranks[i] = rank;
    }
    return number + ((this.ranks[file] ?? file) - file) * NUMBERS_PER_FILE;
  }

  /** Lets timers run now and then, since one may stop the search. */
  private async pause(signal: AbortSignal | undefined): Promise<void> {
    if (Date.now() - this.pausedAt < PAUSE_MILLISECONDS) return;
    await new Promise(setImmediate);
    this.pausedAt = Date.now();
    signal?.throwIfAborted();
  }

  private fail({ signal }: Reading, name: string, error: unknown): void {
    signal?.throwIfAborted();
    this.notify(errorNotice(name, error));
  }

  private notify(notice: Notice): void {
    const key = `${notice.name}\n${notice.message}`;
    if (this.options.onNotice) this.options.onNotice(notice);
    else this.notices.set(key, notice);
  }
}

const noCounts = (): Counts => ({ sources: 0, bytes: 0, parsedBytes: 0 });
