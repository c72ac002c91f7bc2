/**
 * Decides whether some bytes are a known source: all that was read of it and perhaps more, or only its start.
 *
 * Invariant: bytes are skipped only if the hashes in a checkpoint show that they were read before. Stored events are
 * not consulted, since they may have been deleted. Files that begin alike and then differ are each read whole.
 */

import { crc32 } from 'node:zlib';
import { thisMachine } from '../../fields/computed-fields.js';
import { hasTime } from '../../formats/log-lines.js';
import { readRange, type SourceBytes } from '../decode/source-bytes.js';
import type { LinkGuard } from '../discover/link-guard.js';
import { isEarlierRotation, isRotationOf, uncompressed } from '../discover/rotated-name.js';
import { statOrNothing } from '../discover/walk.js';
import { SAMPLE_BYTES } from '../read/source-reader.js';
import { type KnownSource, lastSeen } from './checkpoint.js';
import type { CheckpointStore } from './checkpoint-store.js';
import { EarlierCopies } from './earlier-copy.js';
import { Fingerprinter, marksOf } from './fingerprint.js';
import { hashUpTo } from './reread.js';

export type SourceIdentity =
  | { readonly kind: 'new' }
  /** The bytes hold all that was read. With `checkDue`, only both ends were checked; the rest is due at that time. */
  | ({ readonly kind: 'known'; readonly checkDue?: number } & Match)
  /** An earlier copy of a source that has been read further. */
  | ({ readonly kind: 'start' } & Match)
  /** The bytes match a source up to `provenLength`, and no hashes are left to check their last lines. */
  | ({ readonly kind: 'partly'; readonly provenLength: number } & Match);

export interface IdentityRequest {
  readonly name: string;
  readonly bytes: SourceBytes;
  /** The first `SAMPLE_BYTES`. */
  readonly head: Buffer;
  /** The host that a flag or a rule gives to the source. */
  readonly host: string | undefined;
  /** When the file was last written, in milliseconds. Undefined if it is no longer at this path. */
  readonly modified: number | undefined;
  /** The source that this very file held last time. */
  readonly expectedId: string | undefined;
  /** Whether the file has at most been added to since then, to judge by its size and times. */
  readonly mayOnlyHaveGrown: boolean;
}

type SourceTest = (source: KnownSource) => boolean;

interface Match {
  readonly source: KnownSource;
  readonly text: Fingerprinter;
}

/** If more sources than this share some marks, those come from a common header and identify none of them. */
const MAX_LONGER_SOURCES = 8;
/** A follower hashes a growing file's old text at this rate at most, which takes under 1% of a core. */
const CHECKED_BYTES_PER_MILLISECOND = 8192;
const MAX_FOLLOWED_SOURCES = 4096;
/** Files that are closer in age than this may have been copied together. */
const MIN_ROTATION_MILLISECONDS = 900;

export class Identifier {
  readonly copies: EarlierCopies;
  /** A hash's running state cannot be stored, so a follower keeps it in memory for the sources that it read last. */
  private readonly followed = new Map<string, { text: Fingerprinter; checkDue: number }>();

  constructor(
    private readonly checkpoints: CheckpointStore,
    links: LinkGuard,
  ) {
    this.copies = new EarlierCopies(checkpoints, links);
  }

  /** For a `known` source, this leaves `bytes` positioned at the end of what was read before. */
  async identify(request: IdentityRequest): Promise<SourceIdentity> {
    const resumed = await this.resume(request);
    if (resumed) return resumed;

    const { bytes, head } = request;
    const { index } = this.checkpoints;
    const marks = marksOf(head);
    const isShort = head.length < SAMPLE_BYTES;
    const lengths = index.lengthsWithin(marks, isShort);
    if (lengths.length === 0 && (marks === '' || index.longerThan(head.length, marks).next().done)) return NEW;

    const text = new Fingerprinter();
    const matches = await this.prefixesOf(request, text, lengths);
    const fits = fitsWith(request, matches);
    // Resuming any match but the longest would read some bytes twice.
    const longest = matches.findLast(({ source }) => fits(source));
    const hasEnded = isShort || (lengths.at(-1) ?? 0) > Math.max(text.length, head.length);
    if (isShort) text.add(head.subarray(text.length));

    // Text with no whole line has no marks, which is too little to identify it by.
    if (hasEnded && text.marks !== '' && longest?.text.length !== text.length) {
      const start = await this.startOf(text, fits, longest?.text.length ?? 0);
      if (start) return start;
    }
    if (!longest) return NEW;
    await bytes.seek(longest.text.length);
    return { kind: 'known', ...longest };
  }

  /** Keeps a source's running hash, so that the next reading hashes only what has been added. */
  follow(id: string, text: Fingerprinter, checkDue = Date.now() + text.length / CHECKED_BYTES_PER_MILLISECOND): void {
    this.followed.delete(id);
    if (text.length > SAMPLE_BYTES) this.followed.set(id, { text, checkDue });
    if (this.followed.size > MAX_FOLLOWED_SOURCES) this.followed.delete(this.followed.keys().next().value as string);
  }

  private async resume(request: IdentityRequest): Promise<SourceIdentity | undefined> {
    const { name, bytes, head, expectedId = '', mayOnlyHaveGrown } = request;
    const followed = this.followed.get(expectedId);
    if (!followed || !mayOnlyHaveGrown || !bytes.isRandomAccess || Date.now() >= followed.checkDue) return undefined;
    const { text, checkDue } = followed;
    const source = this.checkpoints.sources.get(expectedId) as KnownSource;
    if (source.name !== name || wasWrittenAnew(source, request) || !text.equals(source.fingerprint)) return undefined;
    if (!text.marks.startsWith(marksOf(head))) return undefined;
    const tail = await readRange(bytes, text.length - text.tail.length, text.tail.length);
    return tail.equals(text.tail) ? { kind: 'known', source, text, checkDue } : undefined;
  }

  /** The sources that are prefixes of the bytes, shortest first. Among those of one length, the likeliest is last. */
  private async prefixesOf(request: IdentityRequest, text: Fingerprinter, lengths: Float64Array): Promise<Match[]> {
    const { bytes, head } = request;
    const { index } = this.checkpoints;
    const matches: Match[] = [];
    await bytes.seek(0);
    // Thousands of lengths may end within the head, and a CRC alone is far quicker to try at each.
    for (let i = 0, at = 0, checksum = 0; i < lengths.length; i++) {
      const length = lengths[i];
      if (length <= head.length) {
        [at, checksum] = [length, crc32(head.subarray(at, length), checksum)];
        if (index.withChecksum({ length, checksum }).length === 0) continue;
      }
      if (!(await hashUpTo(text, bytes, length))) break;
      const alike = index.withChecksum(text);
      const sources = (length === head.length ? this.sinceEarlierRotation(alike, request) : alike).filter(
        (source) => !wasWrittenAnew(source, request) && !this.isFragmentOfAnother(source, request),
      );
      const copy = sources.length > 0 ? text.copy() : text;
      const { digest } = copy;
      const same = sources.filter(({ fingerprint }) => fingerprint.digest === digest || copy.equals(fingerprint));
      for (const source of same.sort((a, b) => rank(a, request) - rank(b, request)))
        matches.push({ source, text: copy });
    }
    return matches;
  }

  private async startOf(
    text: Fingerprinter,
    fits: SourceTest,
    knownLength: number,
  ): Promise<SourceIdentity | undefined> {
    const longer: KnownSource[] = [];
    for (const source of this.checkpoints.index.longerThan(text.length, text.marks))
      if (fits(source) && longer.push(source) > MAX_LONGER_SOURCES) break;
    const hasManyCandidates = longer.length > MAX_LONGER_SOURCES;

    let partly: SourceIdentity | undefined;
    let provenLength = knownLength;
    for (const source of longer) {
      let isStart = this.copies.byHashes(text, source);
      if (!hasManyCandidates || source === longer[0])
        isStart ??= await this.copies.byOriginal(text, source, !hasManyCandidates);
      if (isStart) return { kind: 'start', source, text };
      if (isStart === false || hasManyCandidates || this.copies.provenLength(text, source) <= provenLength) continue;
      provenLength = this.copies.provenLength(text, source);
      partly = { kind: 'partly', source, text, provenLength };
    }
    return partly;
  }

  /**
   * A job may write the same text each time, and be rotated several times between two polls. If an older file of the
   * series has this text too, the sources that were written by then belong to older files, and are left out. A copy
   * that a rotation makes is newer than its original, so it does not count as older.
   */
  private sinceEarlierRotation(sources: KnownSource[], request: IdentityRequest): KnownSource[] {
    const { name, head, modified = 0, expectedId } = request;
    const mayBeSnapshot = (): boolean => hasTime({ bytes: head, start: 0, end: head.length });
    let earlier = Number.NEGATIVE_INFINITY;
    for (const other of sources.flatMap((source) => [source.name, source.alsoAt ?? name])) {
      const file = this.checkpoints.files.get(other);
      if (!file || !isEarlierRotation(other, name, mayBeSnapshot)) continue;
      const written = Math.ceil(lastSeen(file).modified);
      const isOlder = written + MIN_ROTATION_MILLISECONDS <= modified;
      if (written > earlier && isOlder && sources.some(({ id }) => id === file.sourceId)) earlier = written;
    }
    const isStillHere = (source: KnownSource): boolean =>
      source.id === expectedId || (!source.rotated && uncompressed(source.name) === uncompressed(name));
    return sources.filter((source) => isStillHere(source) || (source.modified ?? modified) > earlier);
  }

  /** Less than a line, such as a process id, starts many sources by chance. It is no match while its file exists. */
  private isFragmentOfAnother({ id, name, fingerprint }: KnownSource, { head, expectedId }: IdentityRequest): boolean {
    if (fingerprint.marks !== '' || id === expectedId || head.length === fingerprint.length) return false;
    const file = this.checkpoints.files.get(name);
    return file?.sourceId === id && statOrNothing(name)?.ino === file.inode;
  }
}

const NEW: SourceIdentity = { kind: 'new' };

/** Ranks sources that have the same bytes. A file most likely holds the one with the highest rank. */
function rank(source: KnownSource, request: IdentityRequest): number {
  const { id, rotated } = source;
  const { expectedId, modified } = request;
  const hints = [id === expectedId, isOwnSource(source, request), rotated, rotated?.modified === modified];
  return hints.reduce((sum, hint) => sum * 2 + (hint ? 1 : 0), 0);
}

/** Whether the path was written again after the source was rotated away, as by a job with the same output nightly. */
function wasWrittenAnew({ rotated }: KnownSource, { name, modified }: IdentityRequest): boolean {
  return rotated?.path === name && modified !== undefined && modified > rotated.modified;
}

/** Whether the source was read from this file, or from the one it was rotated from. If so, its host may change. */
function isOwnSource(source: KnownSource, { name, expectedId, mayOnlyHaveGrown }: IdentityRequest): boolean {
  if (source.id !== expectedId && source.name !== name) return isRotationOf(name, source.name);
  return mayOnlyHaveGrown || source.settings.host === undefined;
}

/** The same bytes under another host are another source. A file with no host given takes its own source's host. */
function fitsWith(request: IdentityRequest, matches: readonly Match[]): SourceTest {
  const hostOf = ({ settings }: KnownSource): string => settings.host ?? thisMachine();
  const own =
    matches.find(({ source }) => source.id === request.expectedId && isOwnSource(source, request)) ??
    matches.findLast(({ source }) => isOwnSource(source, request));
  const hosts = [request.host, own && hostOf(own.source)].filter((host) => host !== undefined);
  return (source) =>
    !wasWrittenAnew(source, request) &&
    (hosts.length === 0 || hosts.includes(hostOf(source)) || (!own && isOwnSource(source, request)));
}
