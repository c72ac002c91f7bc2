/** The checkpoints of one index: how far each log has been read, and what each file looked like then. */

import type { Stats } from 'node:fs';
import type { ParserState } from '../events/format.js';
import type { EventWriter } from './event-writer.js';
import { FIRST_MARK_LENGTH, type Fingerprint } from './fingerprint.js';
import type { Notice } from './options.js';
import type { SentText } from './overlap.js';
import type { Settings } from './settings.js';

/** An event that the end of the bytes closed, and that more bytes could change. */
export type Provisional = readonly [writer: number, sequence: number, digest: number, sent?: SentText];

export interface SourceCheckpoint {
  readonly version: 1;
  readonly id: string;
  /** What it was called when it was last read. */
  readonly name: string;
  /** Absent for a pipe, which cannot be read again. */
  readonly fingerprint?: Fingerprint;
  /** Where to go on parsing, and with what. With no state, the format is detected afresh from offset 0. */
  readonly offset: number;
  readonly state?: ParserState;
  /** The events after `offset` that are stored already, in order. */
  readonly provisional: readonly Provisional[];
  /** What a forwarder has sent of the events after those, which it could not take back when they changed. */
  readonly overlap?: readonly SentText[];
  /** Whether all of the fingerprinted bytes are in stored events. */
  readonly isCaughtUp: boolean;
  readonly settings: Settings;
  readonly sourcetype: string;
  readonly events: number;
  /** Of its events, in microseconds. Absent while it has none. */
  readonly range?: readonly [earliest: number, latest: number];
  readonly notes: readonly string[];
}

/** A log that can be known again. */
export type Known = SourceCheckpoint & { readonly fingerprint: Fingerprint };

export interface FileCheckpoint {
  readonly version: 1;
  /** Size, inode and times. While they stay the same, the file is not opened. */
  readonly signature: string;
  readonly inode: number;
  readonly realPath: string;
  /** The log that a plain file holds. */
  readonly sourceId?: string;
  /** For an archive, the globs that chose its members. */
  readonly filterKey?: string;
  /** Whether a line that had not ended was held back. */
  readonly isUnfinished?: boolean;
  /** Why it, or some of its members, were skipped. */
  readonly notices?: readonly Notice[];
}

const SOURCE = 'source:';
const FILE = 'file:';

export function signatureOf({ size, ino, mtimeMs, ctimeMs }: Stats): string {
  return `${size} ${ino} ${mtimeMs} ${ctimeMs}`;
}

/** A pipe is never resumed, so all that came under one name share a checkpoint, which only counts them. */
function keyOf({ id, name, fingerprint }: SourceCheckpoint): string {
  return fingerprint ? id : `pipe:${name}`;
}

export class Ledger {
  readonly sources = new Map<string, SourceCheckpoint>();
  readonly files = new Map<string, FileCheckpoint>();
  /** For each pipe's name, what had come down it before the reading that is under way. */
  private readonly earlierPipes = new Map<string, SourceCheckpoint | undefined>();
  private readonly idsByFirstMark = new Map<string, Set<string>>();

  /** One whose changes go into the writer's next commit. */
  static keptBy(writer: EventWriter): Ledger {
    return new Ledger(writer.catalog.checkpoints, (key, value) => writer.setCheckpoint(key, value));
  }

  /** `record` is told of each change, to commit it with the events that it accounts for. */
  constructor(
    stored: ReadonlyMap<string, object>,
    private readonly record: (key: string, value: object | null) => void = () => {},
  ) {
    for (const [key, value] of stored) {
      if (key.startsWith(SOURCE)) this.remember(value as SourceCheckpoint);
      else if (key.startsWith(FILE)) this.files.set(key.slice(FILE.length), value as FileCheckpoint);
    }
  }

  setSource(checkpoint: SourceCheckpoint): void {
    const kept = checkpoint.fingerprint ? checkpoint : this.withEarlierPipes(checkpoint);
    this.remember(kept);
    this.record(SOURCE + keyOf(kept), kept);
  }

  dropSource(checkpoint: SourceCheckpoint): void {
    this.sources.delete(keyOf(checkpoint));
    for (const ids of this.idsByFirstMark.values()) ids.delete(checkpoint.id);
    this.record(SOURCE + keyOf(checkpoint), null);
  }

  setFile(path: string, checkpoint: FileCheckpoint | null): void {
    if (checkpoint) this.files.set(path, checkpoint);
    else this.files.delete(path);
    this.record(FILE + path, checkpoint);
  }

  /** The logs whose first lines are these, as far as both go. */
  sourcesLike(marks: string): Known[] {
    const ids = new Set([
      ...(this.idsByFirstMark.get(marks.slice(0, FIRST_MARK_LENGTH)) ?? []),
      ...(this.idsByFirstMark.get('') ?? []),
    ]);
    const like = [];
    for (const id of ids) {
      const source = this.sources.get(id) as Known;
      if (marks.startsWith(source.fingerprint.marks) || source.fingerprint.marks.startsWith(marks)) like.push(source);
    }
    return like;
  }

  private withEarlierPipes(checkpoint: SourceCheckpoint): SourceCheckpoint {
    const { id, name, events, range = [] } = checkpoint;
    const latest = this.sources.get(keyOf(checkpoint));
    if (latest?.id !== id) this.earlierPipes.set(name, latest);
    const earlier = this.earlierPipes.get(name);
    if (!earlier?.range) return checkpoint;
    const times = [...earlier.range, ...range];
    return { ...checkpoint, events: earlier.events + events, range: [Math.min(...times), Math.max(...times)] };
  }

  private remember(checkpoint: SourceCheckpoint): void {
    const { id, fingerprint } = checkpoint;
    this.sources.set(keyOf(checkpoint), checkpoint);
    if (!fingerprint) return;
    const key = fingerprint.marks.slice(0, FIRST_MARK_LENGTH);
    this.idsByFirstMark.get('')?.delete(id);
    this.idsByFirstMark.set(key, (this.idsByFirstMark.get(key) ?? new Set<string>()).add(id));
  }
}
