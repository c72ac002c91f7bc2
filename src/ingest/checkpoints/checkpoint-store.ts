/** The checkpoints of one index, in memory: how far each source has been read, and what each file looked like then. */

import { unrotated } from '../discover/rotated-name.js';
import type { EventWriter } from '../event-writer.js';
import type { FileCheckpoint, KnownSource, SourceCheckpoint } from './checkpoint.js';
import { LINE_MARKS_LENGTH } from './fingerprint.js';
import { LINES, LineHashes, type LinePage } from './line-hashes.js';
import { SourceIndex } from './source-index.js';

const SOURCE = 'source:';
const MARKS = 'marks:';
const FILE = 'file:';

const pipeKey = (name: string): string => `pipe:${name}`;

/** A pipe is never resumed, so all pipes of one name share a checkpoint, which only counts their events. */
function keyOf({ id, name, fingerprint }: SourceCheckpoint): string {
  return fingerprint ? id : pipeKey(name);
}

const isKnown = (source: SourceCheckpoint | undefined): source is KnownSource => source?.fingerprint !== undefined;
const hasMarksApart = ({ fingerprint }: KnownSource): boolean => fingerprint.marks.length > LINE_MARKS_LENGTH;

export class CheckpointStore {
  readonly sources = new Map<string, SourceCheckpoint>();
  readonly files = new Map<string, FileCheckpoint>();
  readonly lineHashes: LineHashes;
  /** For each pipe's name, its checkpoint from before the reading that is under way. */
  private readonly earlierPipes = new Map<string, SourceCheckpoint | undefined>();
  /** The ids of the sources by their encoding, and then by their name less what a rotation adds. */
  private readonly idsByEncoding = new Map<string | undefined, Map<string, Set<string>>>();
  private sourceIndex: SourceIndex | undefined;

  /** Returns a checkpoint store whose changes go into the writer's next commit. */
  static keptBy(writer: EventWriter): CheckpointStore {
    return new CheckpointStore(writer.catalog.checkpoints, (key, value) => writer.setCheckpoint(key, value));
  }

  /** `record` is called with each change, to commit it with the events that it accounts for. */
  constructor(
    stored: ReadonlyMap<string, object>,
    private readonly record: (key: string, value: object | null) => void = () => {},
  ) {
    this.lineHashes = new LineHashes(record);
    for (const [key, value] of stored) {
      if (key.startsWith(FILE)) this.files.set(key.slice(FILE.length), value as FileCheckpoint);
      else if (key.startsWith(LINES)) this.lineHashes.remember(value as LinePage);
      else if (key.startsWith(SOURCE)) {
        const source = value as KnownSource;
        const apart = stored.get(MARKS + source.id) as { marks: string } | undefined;
        this.remember(apart ? { ...source, fingerprint: { ...source.fingerprint, marks: apart.marks } } : source);
      }
    }
  }

  /** The index is built on demand, since a run that finds nothing new does not use it. */
  get index(): SourceIndex {
    if (!this.sourceIndex) {
      this.sourceIndex = new SourceIndex();
      for (const source of this.sources.values()) if (isKnown(source)) this.sourceIndex.add(source);
    }
    return this.sourceIndex;
  }

  /** The source that a path held when it was last read. */
  sourceAt(path: string): KnownSource | undefined {
    return this.sources.get(this.files.get(path)?.sourceId ?? '') as KnownSource | undefined;
  }

  /** The sources that were read under this name or a rotation of it, in any encoding that passes the test. */
  withRotatedName(name: string, wantsEncoding: (encoding: string | undefined) => boolean = () => true): KnownSource[] {
    return [...this.idsByEncoding]
      .flatMap(([encoding, byName]) => (wantsEncoding(encoding) ? [...(byName.get(unrotated(name)) ?? [])] : []))
      .map((id) => this.sources.get(id))
      .filter(isKnown);
  }

  pipeNamed(name: string): SourceCheckpoint | undefined {
    return this.sources.get(pipeKey(name));
  }

  setSource(checkpoint: SourceCheckpoint): void {
    const kept = checkpoint.fingerprint ? checkpoint : this.withEarlierPipes(checkpoint);
    const key = keyOf(kept);
    const marksBefore = this.sources.get(key)?.fingerprint?.marks;
    this.remember(kept);
    if (isKnown(kept) && hasMarksApart(kept)) {
      const { marks } = kept.fingerprint;
      if (marks !== marksBefore) this.record(MARKS + key, { version: 2, marks });
      this.record(SOURCE + key, { ...kept, fingerprint: { ...kept.fingerprint, marks: '' } });
    } else {
      this.record(SOURCE + key, kept);
    }
  }

  /** Updates some properties of a source's checkpoint. */
  amend(id: string, change: Partial<KnownSource>): void {
    this.setSource({ ...(this.sources.get(id) as KnownSource), ...change, version: 2 });
  }

  dropSource(checkpoint: SourceCheckpoint): void {
    const key = keyOf(checkpoint);
    const source = this.sources.get(key);
    if (isKnown(source)) {
      this.sourceIndex?.remove(source);
      this.lineHashes.drop(key);
      if (hasMarksApart(source)) this.record(MARKS + key, null);
    }
    this.sources.delete(key);
    this.record(SOURCE + key, null);
  }

  setFile(path: string, checkpoint: FileCheckpoint | null): void {
    if (checkpoint) this.files.set(path, checkpoint);
    else this.files.delete(path);
    this.record(FILE + path, checkpoint);
  }

  private withEarlierPipes(checkpoint: SourceCheckpoint): SourceCheckpoint {
    const { id, name, events, range = [] } = checkpoint;
    const latest = this.pipeNamed(name);
    if (latest?.id !== id) this.earlierPipes.set(name, latest);
    const earlier = this.earlierPipes.get(name);
    if (!earlier?.range) return checkpoint;
    const times = [...earlier.range, ...range];
    return {
      ...checkpoint,
      events: earlier.events + events,
      range: [Math.min(...times), Math.max(...times)],
      hasUnrelatedIds: earlier.version === 1 || earlier.hasUnrelatedIds,
    };
  }

  private remember(checkpoint: SourceCheckpoint): void {
    const key = keyOf(checkpoint);
    const before = this.sources.get(key);
    this.sources.set(key, checkpoint);
    if (isKnown(before)) this.sourceIndex?.remove(before);
    if (!isKnown(checkpoint)) return;
    this.sourceIndex?.add(checkpoint);
    const { encoding } = checkpoint.settings;
    const byName = this.idsByEncoding.get(encoding) ?? new Map<string, Set<string>>();
    const name = unrotated(checkpoint.name);
    this.idsByEncoding.set(encoding, byName.set(name, (byName.get(name) ?? new Set<string>()).add(key)));
  }
}
