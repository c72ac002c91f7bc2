/** Says how a field of a block's events can be read without rebuilding them: from their stream, or under a proof. */

import { EventBatch, type Stream } from '../event/events.js';
import { fill, type Skeleton } from '../event/skeleton.js';
import { MESSAGE } from '../event/skeleton-codes.js';
import { isLevelField } from '../formats/level/names.js';
import { type Proof, standIn } from '../formats/proof.js';
import { proofsOf } from '../formats/proofs.js';
import { COMPUTED_FIELDS } from './computed-fields.js';
import {
  DEFAULT_FIELD_NAMES,
  EventCursor,
  type EventFieldReader,
  eventFieldReader,
  indexedLevel,
  indexedValue,
  ownName,
  STREAM_FIELDS,
  type Value,
} from './event-fields.js';
import type { StreamFormats } from './stream-formats.js';

/** What a reading gives for events that it declines. */
export const UNPROVED = Symbol('unproved');

/** A way to read the field from the values that some columns have in one event. */
export interface Reading {
  readonly columns: readonly number[];
  /** Whether one of the columns holds messages, which are slow to decode and seldom repeat. */
  readonly isCostly: boolean;
  /** The reading does not apply to an event that has this text, other than in the column `exceptIn`. */
  readonly unlessHas: string | undefined;
  readonly exceptIn?: number;
  read(values: readonly string[]): Value | undefined | typeof UNPROVED;
}

/** The streams whose events have this field in the same way. */
export interface StreamKind {
  /** The cheapest come first. Skeletons that share a reading can be read together. */
  readingsOf(skeleton: Skeleton): readonly Reading[];
}

export interface ColumnField {
  /** The value that all of a stream's events have, if the stream itself gives one. */
  valueOf(stream: Stream, index: string): Value | undefined;
  /** For a stream that gives no value. */
  kindOf(stream: Stream): StreamKind;
}

const MAX_KINDS = 256;

export class NamedField implements ColumnField {
  private readonly kinds = new Map<string, StreamKind>();
  private readonly cellReadings = new Map<unknown, Reading[]>();
  private readonly absences = new Map<string | undefined, Reading>();
  private readonly own: string;

  constructor(
    private readonly name: string,
    private readonly formats: StreamFormats,
  ) {
    this.own = ownName(name);
  }

  /** Whether the field may ever be read without its event. */
  static canRead(name: string): boolean {
    const isOfStream = name === 'index' || (STREAM_FIELDS as readonly string[]).includes(name);
    return isOfStream || name === '_level' || !(DEFAULT_FIELD_NAMES.includes(name) || COMPUTED_FIELDS.has(name));
  }

  valueOf(stream: Stream, index: string): Value | undefined {
    const { name, own } = this;
    if (name === 'host' || name === 'source' || name === 'sourcetype') return stream[name];
    if (name === 'index') return index;
    if (name === '_level') return indexedLevel(stream);
    return indexedValue(stream, own) ?? this.formats.of(stream).fields?.field(own);
  }

  kindOf(stream: Stream): StreamKind {
    const { sourcetype, table } = stream;
    const level = isLevelField(this.name) && indexedLevel(stream);
    const key = `${this.formats.of(stream).hasDeclared} ${level} ${JSON.stringify(table)} ${sourcetype}`;
    if (this.kinds.size >= MAX_KINDS) this.kinds.clear();
    const kind = this.kinds.get(key) ?? this.newKind(stream);
    this.kinds.set(key, kind);
    return kind;
  }

  private newKind(stream: Stream): StreamKind {
    const known = new WeakMap<Skeleton, Reading[]>();
    const batch = new EventBatch();
    batch.add(Buffer.alloc(0), 0, 0, stream);
    const event = new EventCursor(batch.seal(), '');
    let read: EventFieldReader | undefined;
    const readProbe = (probe: string): Value | undefined => {
      read ??= eventFieldReader(this.name, this.formats);
      return read(event.withText(probe));
    };
    const readingsOf = (skeleton: Skeleton): Reading[] => {
      const proofs = proofsOf(skeleton, this.own, this.formats.of(stream));
      const readings = proofs.flatMap((proof) => this.readingOf(skeleton, proof, readProbe));
      known.set(skeleton, readings);
      return readings;
    };
    return { readingsOf: (skeleton) => known.get(skeleton) ?? readingsOf(skeleton) };
  }

  /** One reading stands for all that find the field absent without a column, so that their rows are read together. */
  private shared(reading: Reading): Reading {
    if (reading.columns.length > 0 || reading.read([]) !== undefined) return reading;
    const { unlessHas } = reading;
    const absent = this.absences.get(unlessHas) ?? { ...reading, read: () => undefined };
    this.absences.set(unlessHas, absent);
    return absent;
  }

  private readingOf(skeleton: Skeleton, proof: Proof, readProbe: (probe: string) => Value | undefined): Reading[] {
    // A name such as `extracted_host` is read from a second key where the first is absent.
    const hasOtherKey = this.own !== this.name;
    if (!('hole' in proof)) return hasOtherKey ? [] : [this.shared(probeReading(skeleton, proof, readProbe))];
    const { column } = skeleton.holes[proof.hole];
    const byColumn = this.cellReadings.get(proof.read) ?? [];
    if (this.cellReadings.size < MAX_KINDS) this.cellReadings.set(proof.read, byColumn);
    byColumn[column] ??= {
      columns: [column],
      isCostly: false,
      unlessHas: undefined,
      read(values) {
        const value = proof.read(values[0]);
        return value === null && !hasOtherKey ? undefined : (value ?? UNPROVED);
      },
    };
    return [byColumn[column]];
  }
}

function probeReading(
  skeleton: Skeleton,
  { holes, unlessHas, holds }: Exclude<Proof, { hole: number }>,
  readProbe: (probe: string) => Value | undefined,
): Reading {
  // The text between the deciding holes is the same in every probe.
  const between = fill(skeleton, (hole, i) => (holes.includes(i) ? '\ud800' : standIn(hole))).split('\ud800');
  return {
    columns: holes.map((hole) => skeleton.holes[hole].column),
    isCostly: holes.some((hole) => skeleton.holes[hole].role === MESSAGE),
    unlessHas,
    read(values) {
      let probe = between[0];
      for (let i = 0; i < values.length; i++) probe += values[i] + between[i + 1];
      return !holds || holds(probe, values) ? readProbe(probe) : UNPROVED;
    },
  };
}
