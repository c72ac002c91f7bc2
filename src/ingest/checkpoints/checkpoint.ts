/**
 * What ingest keeps in an index's catalog, as JSON, in the same commit as the events that it accounts for.
 *
 *   key              value
 *   source:ID        a `SourceCheckpoint`: one source, whatever files hold it
 *   source:pipe:NAME the same, shared by all pipes of one name, with no fingerprint
 *   marks:ID         `{marks}` of a long source's fingerprint, kept apart since they change far less often
 *   lines:ID:OFFSET  a page of line hashes; see line-hashes.ts
 *   file:PATH        a `FileCheckpoint`: what one path looked like when it was last read
 *
 * Version 1 has a weaker fingerprint and only `source:` and `file:` keys. Its files are hashed once more, which
 * stores no events, and are then of version 2.
 */

import type { Stats } from 'node:fs';
import type { ParserState } from '../../formats/reader.js';
import type { Notice } from '../options.js';
import type { Settings } from '../settings.js';
import type { Fingerprint } from './fingerprint.js';
import type { SentText } from './overlap.js';

/** A stored event that was ended only by the end of the input, so that more input could change it. */
export type Provisional = readonly [writer: number, sequence: number, digest: number, sent?: SentText];

export interface SourceCheckpoint {
  readonly version: 1 | 2;
  readonly id: string;
  /** The source's name when it was last read. */
  readonly name: string;
  /** The hashes of all that has been read. Absent for a pipe, which cannot be read again. */
  readonly fingerprint?: Fingerprint;
  /** The file's modification time when it was last read, in milliseconds. Absent for a pipe, and in version 1. */
  readonly modified?: number;
  /** Where to resume parsing, and with what state. With no state, the format is detected again from offset 0. */
  readonly offset: number;
  readonly state?: ParserState;
  /** How many events after `offset` were stored for good before the parser failed. */
  readonly storedAhead?: number;
  /** The provisional events, in order. They follow the events that `storedAhead` counts. */
  readonly provisional: readonly Provisional[];
  /** The text that is already stored of later events, which could not be tombstoned when those events changed. */
  readonly overlap?: readonly SentText[];
  /** Whether all of the fingerprinted bytes are in stored events. */
  readonly isCaughtUp: boolean;
  readonly settings: Settings;
  readonly sourcetype: string;
  readonly events: number;
  /** The time range of the source's events, in microseconds. Absent while it has none. */
  readonly range?: readonly [earliest: number, latest: number];
  readonly notes: readonly string[];
  /** The last other name under which the whole source was found. */
  readonly alsoAt?: string;
  /** The digests of shorter copies that were shown to be prefixes of this source. */
  readonly starts?: readonly string[];
  /** The path that the source was rotated from. Text written there after `modified` (in ms) is another source. */
  readonly rotated?: { readonly path: string; readonly modified: number };
  /** Whether version 1 read some of this pipe, under ids that share no prefix. */
  readonly hasUnrelatedIds?: boolean;
}

/** A source that has a fingerprint, and so can be recognised again. */
export type KnownSource = SourceCheckpoint & { readonly fingerprint: Fingerprint };

export interface FileCheckpoint {
  readonly version: 1 | 2;
  /** Size, inode and times. While they stay the same, the file is not opened. */
  readonly signature: string;
  readonly inode: number;
  readonly realPath: string;
  /** The other users whose links lead from the path to `realPath`. */
  readonly linkOwners?: readonly number[];
  /** The source that the file holds, unless it is an archive. */
  readonly sourceId?: string;
  /** For an archive, the globs that chose its members. */
  readonly filterKey?: string;
  /** Whether a line that had not ended was held back. */
  readonly isUnfinished?: boolean;
  /** Whether the reading ended in an error, so that it must be tried again. */
  readonly hasFailed?: boolean;
  /** When to hash the old lines, if a follower read the new ones without doing so. In milliseconds since 1970. */
  readonly checkDue?: number;
  /** Why the file, or some of its members, were skipped. */
  readonly notices?: readonly Notice[];
}

export function signatureOf({ size, ino, mtimeMs, ctimeMs }: Stats): string {
  return `${size} ${ino} ${mtimeMs} ${ctimeMs}`;
}

/** The file's size and times, in milliseconds, at its last reading. Each is NaN if it was never read. */
export function lastSeen({ signature }: FileCheckpoint): { size: number; modified: number; changed: number } {
  const [size, , modified = Number.NaN, changed = Number.NaN] = signature.split(' ').map(Number.parseFloat);
  return { size, modified, changed };
}

/** Whether this is the file that was read before, with nothing done to its text but perhaps an append. */
export function mayOnlyHaveGrown(before: FileCheckpoint, now: Stats): boolean {
  const { size, modified } = lastSeen(before);
  return now.ino === before.inode && (now.size > size || (now.size === size && now.mtimeMs === modified));
}

/** The checkpoint of a path at which nothing could be read. */
export function unreadFile(path: string, notice: Notice): FileCheckpoint {
  return { version: 2, signature: '', inode: 0, realPath: path, notices: [notice] };
}
