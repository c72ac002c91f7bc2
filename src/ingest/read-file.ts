/** Reads what is new in one file. */

import { closeSync, constants, fstatSync, openSync, realpathSync } from 'node:fs';
import { systemCode } from '../base/errors.js';
import { unlessMissing } from '../base/file-system.js';
import { isPartOfStore } from '../store/store-folder.js';
import { binaryReason } from './decoding.js';
import { identify } from './identity.js';
import type { Ingestion, Target } from './ingestion.js';
import { type FileCheckpoint, signatureOf } from './ledger.js';
import { CHUNK_BYTES, readRange } from './log-bytes.js';
import { detectLog, type Log, logsInFile } from './logs-in-file.js';
import type { Notice } from './options.js';
import { SAMPLE_BYTES, SourceReader } from './source-reader.js';
import { unreadable } from './walk.js';

const PART_OF_STORE = 'Skipped: it is part of a logidx store. An export is read by "logidx import".';

export interface FileRequest {
  readonly path: string;
  /** The file, if it is open already. It may then have been deleted, and is not recorded under its path. */
  readonly descriptor?: number;
  /** Holds back a last line that has not ended. */
  readonly wholeLinesOnly?: boolean;
  /** Reads it only if it carries on a log that is known. */
  readonly knownOnly?: boolean;
}

/** Never blocks, even if the path has become a FIFO since it was found. */
export function openLog(path: string): number {
  return openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
}

export async function readFile(ingestion: Ingestion, request: FileRequest): Promise<void> {
  const target = await ingestion.targetFor(request.path);
  const reading = new FileReading(ingestion, target, request);
  let descriptor: number | undefined;
  try {
    descriptor = request.descriptor ?? unlessMissing(() => openLog(request.path));
    if (descriptor !== undefined) await reading.read(descriptor);
  } catch (error) {
    // The store's own faults have been worded already, so this one is the file's.
    if (!systemCode(error)) throw error;
    reading.fail(unreadable(request.path, error));
  } finally {
    if (descriptor !== undefined && request.descriptor === undefined) closeSync(descriptor);
  }
}

class FileReading {
  private readonly notices: Notice[] = [];
  private readonly before: FileCheckpoint | undefined;
  private sourceId: string | undefined;
  private isUnfinished = false;
  private bytesDone = 0;

  constructor(
    private readonly ingestion: Ingestion,
    private readonly target: Target,
    private readonly request: FileRequest,
  ) {
    this.before = target.ledger.files.get(request.path);
  }

  async read(descriptor: number): Promise<void> {
    const { ingestion, request } = this;
    const { path } = request;
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return;
    const sameFile = this.before?.inode === stats.ino ? this.before : undefined;
    const remembered = sameFile?.sourceId === undefined ? undefined : this.target.ledger.sources.get(sameFile.sourceId);
    let isArchive = false;

    for await (const log of logsInFile({
      path,
      descriptor,
      size: stats.size,
      modifiedMilliseconds: stats.mtimeMs,
      encodingOf: (name) => ingestion.settings.for(name).encoding ?? remembered?.settings.encoding,
      notify: (notice) => this.skip(notice),
      onRead: (position) => {
        this.bytesDone = position;
      },
    })) {
      isArchive ||= log.name !== path;
      if (isPartOfStore(log.name)) ingestion.notify({ level: 'note', name: path, message: PART_OF_STORE });
      else if (request.knownOnly || ingestion.settings.wantsLog(log.name)) await this.readLog(log, remembered?.id);
      if (ingestion.isStopped) return;
    }
    if (request.descriptor !== undefined || (request.knownOnly && this.sourceId === undefined)) return;
    this.target.ledger.setFile(path, {
      version: 1,
      signature: signatureOf(stats),
      inode: stats.ino,
      realPath: unlessMissing(() => realpathSync.native(path)) ?? path,
      sourceId: this.sourceId,
      filterKey: isArchive ? ingestion.settings.filterKey : undefined,
      isUnfinished: this.isUnfinished || undefined,
      notices: this.notices.length > 0 ? this.notices : undefined,
    });
  }

  fail(notice: Notice): void {
    const { path } = this.request;
    this.ingestion.notify(notice);
    if (this.before?.notices?.[0]?.message === notice.message) return;
    this.target.ledger.setFile(path, {
      version: 1,
      inode: 0,
      realPath: path,
      ...this.before,
      signature: '',
      notices: [notice],
    });
  }

  private skip(notice: Notice): void {
    if (this.request.knownOnly) return;
    this.notices.push(notice);
    this.ingestion.notify(notice);
  }

  private async readLog(log: Log, expectedId: string | undefined): Promise<void> {
    const { ingestion, request } = this;
    const { writer, ledger } = this.target;
    const { name, bytes } = log;
    const head = await readRange(bytes, 0, SAMPLE_BYTES);
    if (head.length === 0) return;
    const reason = binaryReason(head);
    if (reason) return this.skip({ level: 'note', name, message: reason });

    const given = ingestion.settings.for(name);
    const identity = await identify({
      bytes,
      head,
      expectedId,
      ledger,
      writer,
      detect: async () => (await detectLog(log, head, given)).state,
    });
    if (identity.kind === 'new' && request.knownOnly) return;
    const checkpoint = identity.kind === 'new' ? undefined : identity.source;
    if (identity.kind === 'start' || (checkpoint?.isCaughtUp && (await bytes.read(1)).length === 0)) {
      ingestion.counts.sourcesUnchanged++;
      if (log.name === request.path) this.sourceId = checkpoint?.id;
      if (checkpoint?.name !== name) this.skip({ level: 'note', name, message: ALREADY_READ });
      return;
    }

    const settings = { ...checkpoint?.settings, ...given };
    const reader = new SourceReader(
      {
        name,
        modified: () => log.modified,
        settings,
        checkpoint,
        fingerprinter: identity.fingerprinter,
        detect: (sample) => detectLog(log, sample, settings),
        note: (message) => ingestion.notify({ level: 'note', name, message }),
      },
      writer,
      ledger,
    );
    if (log.name === request.path) this.sourceId = reader.id;
    if (!reader.knowsFormat) await reader.learnFormat(head);
    await this.pump(log, reader);
    ingestion.counts.sourcesRead++;
  }

  private async pump({ bytes, isPlain }: Log, reader: SourceReader): Promise<void> {
    const { ingestion } = this;
    const { counts } = ingestion;
    const { events, bytes: bytesBefore } = counts;
    const count = (): void => {
      counts.events = events + reader.eventsAdded;
      counts.bytes = bytesBefore + reader.bytesAdded;
    };
    const start = reader.position;
    await bytes.seek(start);
    bytes.goForward();
    while (!ingestion.isStopped) {
      const chunk = await bytes.read(Math.min(reader.appetite, CHUNK_BYTES));
      if (chunk.length === 0) break;
      await reader.push(chunk);
      count();
      ingestion.reportProgress(isPlain ? bytes.position - start : this.bytesDone);
      // Lets commits, signals and the screen have their turn.
      await new Promise(setImmediate);
    }
    if (!ingestion.isStopped && !(await reader.settle(isPlain && this.request.wholeLinesOnly)))
      this.isUnfinished = true;
    count();
  }
}

const ALREADY_READ = 'Not read again: the same lines were read under another name.';
