/**
 * Tells whether some bytes are a log that is known: all that was read of it and perhaps more, or only its start.
 *
 * Invariant: bytes are passed over only if the hashes in a checkpoint show that they were read before. Stored events
 * have no say, since they may have been deleted. Files that begin alike and then differ are each read whole.
 */

import { crc32 } from 'node:zlib';
import { thisMachine } from '../../fields/computed-fields.js';
import { hasTime } from '../../formats/log-lines.js';
import { readRange, type SourceBytes } from '../decode/log-bytes.js';
import type { LinkGuard } from '../discover/link-guard.js';
import { isEarlierRotation, isRotationOf, uncompressed } from '../discover/rotated-name.js';
import { statOrNothing } from '../discover/walk.js';
import { SAMPLE_BYTES } from '../read/source-reader.js';
import { type KnownSource, lastSeen } from './checkpoint.js';
import type { CheckpointStore } from './checkpoint-store.js';
import { EarlierCopies } from './earlier-copy.js';
import { Fingerprinter, marksOf } from './fingerprint.js';
import { hashUpTo } from './reread.js';

export type Identity =
  | { readonly kind: 'new' }
  /** With `checkDue`, only its two ends were looked at, and the rest should be by that time. */
  | ({ readonly kind: 'known'; readonly checkDue?: number } & Match)
  /** An earlier copy of a log that has been read further. */
  | ({ readonly kind: 'start' } & Match)
  /** The same as far as hashes were kept, with no way to check its last lines. */
  | ({ readonly kind: 'partly'; readonly provenLength: number } & Match);

export interface IdentityRequest {
  readonly name: string;
  readonly bytes: SourceBytes;
  /** The first `SAMPLE_BYTES`. */
  readonly head: Buffer;
  /** The host that a flag or a rule gives it. */
  readonly host: string | undefined;
  /** When the file that is at this path was last written, in milliseconds. Undefined if it is there no longer. */
  readonly modified: number | undefined;
  /** The log that this very file held last time. */
  readonly expectedId: string | undefined;
  /** Whether the file has at most been added to since then, to judge by its size and times. */
  readonly mayOnlyHaveGrown: boolean;
}

type SourceTest = (source: KnownSource) => boolean;

interface Match {
  readonly source: KnownSource;
  readonly text: Fingerprinter;
}

/** Marks that more logs than this share are of a common header, and say little of whose start a text is. */
const MAX_LONGER_SOURCES = 8;
/** A follower hashes a growing file's old text at this rate at most, which takes under 1% of a core. */
const CHECKED_BYTES_PER_MILLISECOND = 8192;
const MAX_FOLLOWED_SOURCES = 4096;
/** Files that are closer in age than this may have been copied together. */
const MIN_ROTATION_MILLISECONDS = 900;

export class Identifier {
  readonly copies: EarlierCopies;
  /** A hash's state cannot be stored, so a follower keeps those of the logs that it read last. */
  private readonly followed = new Map<string, { text: Fingerprinter; checkDue: number }>();

  constructor(
    private readonly checkpoints: CheckpointStore,
    links: LinkGuard,
  ) {
    this.copies = new EarlierCopies(checkpoints, links);
  }

  /** Leaves the bytes of a `known` log at the end of what was read of it. */
  async identify(request: IdentityRequest): Promise<Identity> {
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
    // All but the longest would have some bytes read twice.
    const longest = matches.findLast(({ source }) => fits(source));
    const hasEnded = isShort || (lengths.at(-1) ?? 0) > Math.max(text.length, head.length);
    if (isShort) text.add(head.subarray(text.length));

    // With no whole line yet, there is too little to go by.
    if (hasEnded && text.marks !== '' && longest?.text.length !== text.length) {
      const start = await this.startOf(text, fits, longest?.text.length ?? 0);
      if (start) return start;
    }
    if (!longest) return NEW;
    await bytes.seek(longest.text.length);
    return { kind: 'known', ...longest };
  }

  /** Lets the next look at this log hash only what has been added. */
  follow(id: string, text: Fingerprinter, checkDue = Date.now() + text.length / CHECKED_BYTES_PER_MILLISECOND): void {
    this.followed.delete(id);
    if (text.length > SAMPLE_BYTES) this.followed.set(id, { text, checkDue });
    if (this.followed.size > MAX_FOLLOWED_SOURCES) this.followed.delete(this.followed.keys().next().value as string);
  }

  private async resume(request: IdentityRequest): Promise<Identity | undefined> {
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

  /** The logs that the bytes start with, by length, and then with the likeliest last. */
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

  private async startOf(text: Fingerprinter, fits: SourceTest, knownLength: number): Promise<Identity | undefined> {
    const longer: KnownSource[] = [];
    for (const source of this.checkpoints.index.longerThan(text.length, text.marks))
      if (fits(source) && longer.push(source) > MAX_LONGER_SOURCES) break;
    const hasManyCandidates = longer.length > MAX_LONGER_SOURCES;

    let partly: Identity | undefined;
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
   * A job's output may be rotated several times between two looks. If an earlier file of the series has this very text
   * too, the logs that were written by then are not this file's. A copy that a rotation makes is newer than its original.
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

  /** Less than a line, such as a process id, starts many a log by chance. While its own file is there, it is no start. */
  private isFragmentOfAnother({ id, name, fingerprint }: KnownSource, { head, expectedId }: IdentityRequest): boolean {
    if (fingerprint.marks !== '' || id === expectedId || head.length === fingerprint.length) return false;
    const file = this.checkpoints.files.get(name);
    return file?.sourceId === id && statOrNothing(name)?.ino === file.inode;
  }
}

const NEW: Identity = { kind: 'new' };

/** Of several logs with the same bytes, a file most likely holds the one with the highest rank. */
function rank(source: KnownSource, request: IdentityRequest): number {
  const { id, rotated } = source;
  const { expectedId, modified } = request;
  const hints = [id === expectedId, isOwnSource(source, request), rotated, rotated?.modified === modified];
  return hints.reduce((sum, hint) => sum * 2 + (hint ? 1 : 0), 0);
}

/** A job may write the same lines every night. */
function wasWrittenAnew({ rotated }: KnownSource, { name, modified }: IdentityRequest): boolean {
  return rotated?.path === name && modified !== undefined && modified > rotated.modified;
}

/** Whether the log was read from this file, or from the one that it was rotated from. A new host then only renames it. */
function isOwnSource(source: KnownSource, { name, expectedId, mayOnlyHaveGrown }: IdentityRequest): boolean {
  if (source.id !== expectedId && source.name !== name) return isRotationOf(name, source.name);
  return mayOnlyHaveGrown || source.settings.host === undefined;
}

/** The same bytes under another host are another log. A file with no host given goes by that of its own log, if any. */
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
