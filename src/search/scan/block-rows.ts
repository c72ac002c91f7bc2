/** Makes the rows for a search's commands from a block's columns, without rebuilding the events. */

import { type ColumnBlock, idsAt } from '../../bucket/columns.js';
import { countEvents, type EventSet, listEvents } from '../../bucket/event-set.js';
import { EventCursor, type EventFieldReader, eventFieldReader } from '../../fields/event-fields.js';
import { type RegexWords, regexSubject } from '../../fields/regex-subject.js';
import { MANY_FIELDS } from '../../match/matcher.js';
import type { Step } from '../../spl/command.js';
import { namedIn, type RequiredFields, requiresAll } from '../../spl/rows/required-fields.js';
import type { Row } from '../../spl/rows/row.js';
import type { RowBatch } from '../../spl/rows/row-batch.js';
import { requiredFieldsOf } from '../../spl/runtime/run.js';
import { vectorSources } from './derived-vectors.js';
import type { FieldReaders } from './field-readers.js';
import { type OpenBlock, type ProvedRows, readVector, readVectors, type VectorSource } from './field-vectors.js';

/** Each event has its own value of these, which is stored beside its text. */
export const NUMBER_FIELDS = ['_time', '_line'];

export class BlockRows {
  /** Whether events that have the same values in their columns make the same row. */
  readonly canRepeat: boolean;
  /** For each name, its reader, or the position of its vector. */
  private readonly sources: readonly (EventFieldReader | number)[];

  private constructor(
    private readonly names: readonly string[],
    private readonly fields: readonly VectorSource[],
  ) {
    let position = 0;
    this.sources = names.map((name) => (NUMBER_FIELDS.includes(name) ? eventFieldReader(name) : position++));
    this.canRepeat = fields.length === names.length;
  }

  /** Undefined if some field can be read only from whole events. `regex` is the only reader of `_raw`, if that is known. */
  static of(required: RequiredFields, readers: FieldReaders, regex: RegexWords | undefined): BlockRows | undefined {
    const names = namedIn(required).filter((name) => !regex || name !== '_raw');
    if (requiresAll(required) || names.length >= MANY_FIELDS) return undefined;
    const fields = vectorSources(
      readers,
      names.filter((name) => !NUMBER_FIELDS.includes(name)),
    );
    if (!fields || !regex) return fields && new BlockRows(names, fields);
    const subject = regexSubject(regex);
    return new BlockRows(['_raw', ...names], [(open, rows) => readVector(open, subject, rows), ...fields]);
  }

  read(open: OpenBlock, wanted: EventSet): Promise<ProvedRows> {
    return readVectors(open, this.fields, wanted);
  }

  /** Has each distinct row once, with its number of events. */
  distinct(block: ColumnBlock, { rows, vectors }: ProvedRows): RowBatch {
    if (vectors.length === 0) return { weights: Uint32Array.of(countEvents(rows)), columns: new Map() };
    const { firsts, weights } = block.group(
      rows,
      vectors.map(({ ids }) => ids),
    );
    const columns = new Map(vectors.map(({ values, ids }, i) => [this.names[i], { values, ids: idsAt(ids, firsts) }]));
    return { weights, columns };
  }

  /** Gives each event's row. The event has no text. */
  async each(
    block: ColumnBlock,
    index: string,
    { rows, vectors }: ProvedRows,
    use: (event: EventCursor, row: Row) => void,
  ): Promise<void> {
    const { names, sources } = this;
    const event = new EventCursor(await block.events(), index);
    // These are copied, since reading an event's numbers may move the block's memory.
    const ids = vectors.map(({ ids }) => ids.view().slice());
    for (const i of listEvents(rows, block.count)) {
      event.moveTo(i);
      const row: Row = new Map();
      for (let field = 0; field < names.length; field++) {
        const source = sources[field];
        const value = typeof source === 'number' ? vectors[source].values[ids[source][i]] : source(event);
        if (value !== undefined) row.set(names[field], value);
      }
      use(event, row);
    }
  }
}

/** Describes the first step's regex, if nothing else reads `_raw`. */
export function onlyUseOfRaw([first, ...others]: readonly Step[]): RegexWords | undefined {
  const later = requiredFieldsOf(others);
  return first?.command.kind !== 'streaming' || requiresAll(later) || later.has('_raw')
    ? undefined
    : first.command.rawRegex;
}
