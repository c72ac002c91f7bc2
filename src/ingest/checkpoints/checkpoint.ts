/**
 * What ingest keeps in an index's catalog, as JSON, in the same commit as the events that it accounts for.
 *
 *   key              value
 *   source:ID        a `SourceCheckpoint`: one log, whatever files hold it
 *   source:pipe:NAME the same for all that came down pipes of one name, with no fingerprint
 *   marks:ID         `{marks}` of a long log's fingerprint, kept apart since they change far less often than the rest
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

/** An event that the end of the bytes closed, and that more bytes could change. */
export type Provisional = readonly [writer: number, sequence: number, digest: number, sent?: SentText];

export interface SourceCheckpoint {
  readonly version: 1 | 2;
  readonly id: string;
  /** What it was called when it was last read. */
  readonly name: string;
  /** Absent for a pipe, which cannot be read again. */
  readonly fingerprint?: Fingerprint;
  /** When its file had been last written by then, in milliseconds. Absent for a pipe, and in version 1. */
  readonly modified?: number;
  /** Where to go on parsing, and with what. With no state, the format is detected afresh from offset 0. */
  readonly offset: number;
  readonly state?: ParserState;
  /** How many events after `offset` were stored for good before the parser failed. */
  readonly storedAhead?: number;
  /** The events after those that are stored already, in order. */
  readonly provisional: readonly Provisional[];
  /** What is stored of the events after those, which could not be taken back when they changed. */
  readonly overlap?: readonly SentText[];
  /** Whether all of the fingerprinted bytes are in stored events. */
  readonly isCaughtUp: boolean;
  readonly settings: Settings;
  readonly sourcetype: string;
  readonly events: number;
  /** Of its events, in microseconds. Absent while it has none. */
  readonly range?: readonly [earliest: number, latest: number];
  readonly notes: readonly string[];
  /** The last other name under which all of it was found. */
  readonly alsoAt?: string;
  /** The digests of shorter copies that were shown to be its start. */
  readonly starts?: readonly string[];
  /** The path that it was rotated away from. What is written there after `modified`, in milliseconds, is another log. */
  readonly rotated?: { readonly path: string; readonly modified: number };
  /** For a pipe: whether version 1 read some of it, under ids that have nothing in common. */
  readonly hasUnrelatedIds?: boolean;
}

/** A log that can be known again. */
export type KnownSource = SourceCheckpoint & { readonly fingerprint: Fingerprint };

export interface FileCheckpoint {
  readonly version: 1 | 2;
  /** Size, inode and times. While they stay the same, the file is not opened. */
  readonly signature: string;
  readonly inode: number;
  readonly realPath: string;
  /** The other users whose links lead from the path to `realPath`. */
  readonly linkOwners?: readonly number[];
  /** The log that the file holds, unless it is an archive. */
  readonly sourceId?: string;
  /** For an archive, the globs that chose its members. */
  readonly filterKey?: string;
  /** Whether a line that had not ended was held back. */
  readonly isUnfinished?: boolean;
  /** Whether the reading ended in an error, so that it must be tried again. */
  readonly hasFailed?: boolean;
  /** If a follower read its new lines without hashing the old ones: when to do that, in milliseconds since 1970. */
  readonly checkDue?: number;
  /** Why it, or some of its members, were skipped. */
  readonly notices?: readonly Notice[];
}

export function signatureOf({ size, ino, mtimeMs, ctimeMs }: Stats): string {
  return `${size} ${ino} ${mtimeMs} ${ctimeMs}`;
}

/** Each is NaN for a file that was never read. The times are in milliseconds. */
export function lastSeen({ signature }: FileCheckpoint): { size: number; modified: number; changed: number } {
  const [size, , modified = Number.NaN, changed = Number.NaN] = signature.split(' ').map(Number.parseFloat);
  return { size, modified, changed };
}

/** Whether this is the file that was read before, with nothing done to its text but perhaps an append. */
export function mayOnlyHaveGrown(before: FileCheckpoint, now: Stats): boolean {
  const { size, modified } = lastSeen(before);
  return now.ino === before.inode && (now.size > size || (now.size === size && now.mtimeMs === modified));
}

/** For a path at which nothing could be read. */
export function unreadFile(path: string, notice: Notice): FileCheckpoint {
  return { version: 2, signature: '', inode: 0, realPath: path, notices: [notice] };
}
