/** Reads what is new in one file. Any error in it is reported, and does not stop the other files from being read. */

import { closeSync, fstatSync, type Stats } from 'node:fs';
import { unlessMissing } from '../../base/file-system.js';
import type { Detection } from '../../formats/detect.js';
import { isPartOfStore } from '../../store/store-folder.js';
import type { FileCheckpoint, KnownSource } from '../checkpoints/checkpoint.js';
import { mayOnlyHaveGrown, signatureOf, unreadFile } from '../checkpoints/checkpoint.js';
import { Fingerprinter } from '../checkpoints/fingerprint.js';
import type { SourceIdentity } from '../checkpoints/identity.js';
import { encodingOfFile, encodingOfMember } from '../decode/kept-encoding.js';
import { CHUNK_BYTES, readRange, type SourceBytes } from '../decode/source-bytes.js';
import type { GuardedFile } from '../discover/link-guard.js';
import type { Ingestion, Target } from '../ingestion.js';
import type { Notice } from '../options.js';
import { SETTINGS_DIFFER } from '../settings.js';
import { errorNotice, isReadError } from './file-errors.js';
import { SAMPLE_BYTES, SourceReader } from './source-reader.js';
import { detectSource, type OpenSource, sourcesInFile, whyBinary } from './sources-in-file.js';

const PART_OF_STORE = 'Skipped: it is part of a logidx store. An export is read by "logidx import".';
export const ALREADY_READ = 'Not read again: the same lines were read under another name.';
const PARTLY_READ =
  'It starts as a longer log did, whose file is gone. Its last lines could not be checked against that log, so they were read, and may be repeats.';
/** How many digests of earlier copies a checkpoint keeps. */
const MAX_STARTS = 32;

export interface FileRequest {
  readonly path: string;
  /** The file, if it is open already. It may then have been deleted, and is not recorded under its path. */
  readonly opened?: GuardedFile;
  /** Holds back a last line that has not ended. */
  readonly wholeLinesOnly?: boolean;
  /** Reads the file only if it continues a known source. */
  readonly knownOnly?: boolean;
  /** The users who must be allowed to read the file, because it was found by following their links. */
  readonly linkOwners?: readonly number[];
  /** Only upgrades the file's checkpoints to the current version, since the file has not changed. */
  readonly isUpgrade?: boolean;
  /** Postpones a source that may be a copy of another, until the files that may hold the original have been read. */
  readonly mayPostpone?: boolean;
}

/** Returns false if the file was postponed, and must be read again without `mayPostpone`. */
export async function readFile(ingestion: Ingestion, request: FileRequest): Promise<boolean> {
  const reading = new FileReading(ingestion, await ingestion.targetFor(request.path), request);
  let opened: GuardedFile | undefined;
  try {
    opened = request.opened ?? unlessMissing(() => ingestion.links.open(request.path, request.linkOwners));
    if (opened) await reading.read(opened);
  } catch (error) {
    reading.fail(errorNotice(request.path, error));
  } finally {
    if (opened && !request.opened) closeSync(opened.descriptor);
  }
  return !reading.isPostponed;
}

class FileReading {
  isPostponed = false;
  private readonly notices: Notice[] = [];
  private readonly before: FileCheckpoint | undefined;
  private sourceId: string | undefined;
  private checkDue: number | undefined;
  private isUnfinished = false;
  private hasFailed = false;
  private bytesDone = 0;
  private sourcesUnchanged = 0;

  constructor(
    private readonly ingestion: Ingestion,
    private readonly target: Target,
    private readonly request: FileRequest,
  ) {
    this.before = target.checkpoints.files.get(request.path);
  }

  async read({ descriptor, realPath, linkOwners }: GuardedFile): Promise<void> {
    const { ingestion, request, before } = this;
    const { path } = request;
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return;
    const isUnchanged = before?.signature === signatureOf(stats);
    const isUpgrade = request.isUpgrade === true && isUnchanged;
    const encodingOf = await this.encodings(stats, isUnchanged);
    let isArchive = false;

    for await (const source of sourcesInFile({
      path,
      descriptor,
      size: stats.size,
      modifiedMilliseconds: stats.mtimeMs,
      encodingOf,
      notify: (notice) => isUpgrade || this.skip(notice),
      onRead: (position) => (this.bytesDone = position),
    })) {
      const { name } = source;
      isArchive ||= name !== path;
      try {
        if (isPartOfStore(name)) ingestion.notify({ level: 'note', name: path, message: PART_OF_STORE });
        else if (isUpgrade) await this.upgradeSource(source, stats);
        else if (request.knownOnly || ingestion.settings.wantsSource(name))
          await this.readSource(source, stats, encodingOf(name));
      } catch (error) {
        const notice = errorNotice(name, error);
        this.hasFailed = true;
        this.notices.push(notice);
        ingestion.notify(notice);
      }
      if (ingestion.isStopped) return;
    }
    if (this.isPostponed) return;
    ingestion.counts.sourcesUnchanged += this.sourcesUnchanged;
    if (request.opened || (request.knownOnly && this.sourceId === undefined)) return;
    const place = { version: 2, realPath, linkOwners: linkOwners.length > 0 ? linkOwners : undefined } as const;
    if (isUpgrade && before) return this.target.checkpoints.setFile(path, { ...before, ...place });
    this.target.checkpoints.setFile(path, {
      ...place,
      signature: signatureOf(stats),
      inode: stats.ino,
      sourceId: this.sourceId ?? (this.hasFailed && before?.inode === stats.ino ? before.sourceId : undefined),
      filterKey: isArchive ? ingestion.settings.filterKey : undefined,
      isUnfinished: this.isUnfinished || undefined,
      hasFailed: this.hasFailed || undefined,
      checkDue: this.checkDue,
      notices: this.notices.length > 0 ? this.notices : undefined,
    });
  }

  fail(notice: Notice): void {
    const { before, request } = this;
    this.ingestion.notify(notice);
    if (request.opened || (before?.hasFailed && before.notices?.[0]?.message === notice.message)) return;
    const unread = unreadFile(request.path, notice);
    this.target.checkpoints.setFile(request.path, { ...unread, ...before, hasFailed: true, notices: [notice] });
  }

  private skip(notice: Notice): void {
    if (this.request.knownOnly) return;
    this.hasFailed ||= isReadError(notice);
    this.notices.push(notice);
    this.ingestion.notify(notice);
  }

  private async encodings(stats: Stats, isUnchanged: boolean): Promise<(name: string) => string | undefined> {
    const { settings, links } = this.ingestion;
    const { checkpoints } = this.target;
    const { path } = this.request;
    const own = this.before?.inode === stats.ino ? checkpoints.sourceAt(path) : undefined;
    const ofFile = await encodingOfFile(checkpoints, links, path, settings.for(path).encoding, own);
    return (name) =>
      name === path ? ofFile : encodingOfMember(checkpoints, name, settings.for(name).encoding, isUnchanged);
  }

  private identify({ name, bytes }: OpenSource, head: Buffer, stats: Stats): Promise<SourceIdentity> {
    const { before, request } = this;
    return this.target.identifier.identify({
      name,
      bytes,
      head,
      host: this.ingestion.settings.for(name).host,
      modified: request.opened ? undefined : stats.mtimeMs,
      expectedId: before?.inode === stats.ino ? before.sourceId : undefined,
      mayOnlyHaveGrown: before !== undefined && mayOnlyHaveGrown(before, stats),
    });
  }

  /** Upgrades a version 1 checkpoint. That version counted the file as read, so an unverifiable end counts too. */
  private async upgradeSource(source: OpenSource, stats: Stats): Promise<void> {
    const head = await readRange(source.bytes, 0, SAMPLE_BYTES);
    if (head.length === 0) return;
    const identity = await this.identify(source, head, stats);
    if (identity.kind !== 'new') this.recordCopy(source.name, identity);
  }

  private async readSource(source: OpenSource, stats: Stats, encoding: string | undefined): Promise<void> {
    const { ingestion, request } = this;
    const { writer, checkpoints, identifier } = this.target;
    const { name, bytes } = source;
    const head = await readRange(bytes, 0, SAMPLE_BYTES);
    if (head.length === 0) return;
    const reason = await whyBinary(bytes, head);
    if (reason) return this.skip({ level: 'note', name, message: reason });

    const notify = (message: string): void => ingestion.notify({ level: 'note', name, message });
    const given = ingestion.settings.for(name);
    if ((given.encoding ?? encoding) !== encoding) notify(SETTINGS_DIFFER);
    const identity = await this.identify(source, head, stats);
    if (request.knownOnly && (identity.kind === 'new' || identity.kind === 'partly')) return;
    if (identity.kind === 'partly' && request.mayPostpone) {
      this.isPostponed = true;
      return;
    }
    const known = identity.kind === 'known' ? identity : undefined;
    this.checkDue = known?.checkDue;
    const isAllRead = known?.source.isCaughtUp && (await bytes.read(1)).length === 0;
    const copy = identity.kind === 'start' ? identity : isAllRead ? known : undefined;
    if (copy) {
      this.sourcesUnchanged++;
      this.recordCopy(name, copy);
      if (name === request.path) this.sourceId = copy.source.id;
      if (known && ingestion.options.follow) identifier.follow(known.source.id, known.text, known.checkDue);
      if (copy.source.name !== name) this.skip({ level: 'note', name, message: ALREADY_READ });
      return;
    }

    const checkpoint = known && { ...known.source, rotated: this.rotationOf(known.source, name, stats.mtimeMs) };
    const settings = { ...checkpoint?.settings, ...given, encoding };
    const fingerprinter = known?.text ?? new Fingerprinter();
    const detect = (sample: Buffer): Promise<Detection> => detectSource(source, sample, settings);
    const options = { name, modified: () => source.modified, settings, checkpoint, fingerprinter, detect, notify };
    const reader = new SourceReader(options, writer, checkpoints);
    if (name === request.path) this.sourceId = reader.id;
    if (!reader.knowsFormat) await reader.learnFormat(head);
    if (identity.kind === 'partly') {
      await reader.skipStored(firstBytes(bytes, identity.provenLength));
      this.skip({ level: 'note', name, message: PARTLY_READ });
    }
    await this.pump(source, reader);
    if (ingestion.options.follow) identifier.follow(reader.id, fingerprinter, known?.checkDue);
    ingestion.counts.sourcesRead++;
  }

  /** Records this copy in the checkpoint, so that it is recognised at once under yet another name. */
  private recordCopy(name: string, { kind, source, text }: Exclude<SourceIdentity, { kind: 'new' }>): void {
    const { checkpoints } = this.target;
    const { id, starts = [] } = source;
    if (kind !== 'known') {
      if (!starts.includes(text.digest)) checkpoints.amend(id, { starts: [...starts, text.digest].slice(-MAX_STARTS) });
      return;
    }
    const alsoAt = name === source.name ? source.alsoAt : name;
    const rotated = this.rotationOf(source, name);
    if (alsoAt !== source.alsoAt || rotated !== source.rotated || !source.fingerprint.digest)
      checkpoints.amend(id, { alsoAt, rotated, fingerprint: text.fingerprint });
  }

  /** A source may be moved back to the path that it was rotated from, with the lines that it has gained since. */
  private rotationOf({ rotated }: KnownSource, name: string, grownAt = 0): KnownSource['rotated'] {
    if (!rotated || this.request.opened) return rotated;
    if (rotated.path === name) return undefined;
    return grownAt > rotated.modified ? { ...rotated, modified: grownAt } : rotated;
  }

  private async pump({ bytes, isPlain }: OpenSource, reader: SourceReader): Promise<void> {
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
      const chunk = await bytes.read(Math.min(reader.readSize, CHUNK_BYTES));
      if (chunk.length === 0) break;
      await reader.push(chunk);
      count();
      ingestion.reportProgress(isPlain ? bytes.position - start : this.bytesDone);
      // Yields to the event loop, so that commits, signals and the screen are not starved.
      await new Promise(setImmediate);
    }
    if (!ingestion.isStopped && !(await reader.flush(isPlain && this.request.wholeLinesOnly))) this.isUnfinished = true;
    count();
  }
}

async function* firstBytes(bytes: SourceBytes, length: number): AsyncGenerator<Buffer> {
  await bytes.seek(0);
  while (bytes.position < length) {
    const chunk = await bytes.read(Math.min(length - bytes.position, CHUNK_BYTES));
    if (chunk.length === 0) return;
    yield chunk;
  }
}
