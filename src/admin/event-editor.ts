/**
 * Runs streaming commands on stored events, and makes an event again of each row that comes out.
 *
 * Invariant: a search of the new event shows what the commands set, and no value that they took away. A change that
 * an event cannot carry is refused.
 */

import { LogidxError } from '../base/errors.js';
import type { EditedEvent } from '../bucket/merger.js';
import { EventBatch, type Events, type Stream, type TableLayout } from '../event/events.js';
import { DEFAULT_FIELD_NAMES, EventCursor, ownName, STREAM_FIELDS, visibleName } from '../fields/event-fields.js';
import { splitCells } from '../formats/csv/cells.js';
import { environmentOf } from '../search/execution.js';
import type { QueryContext } from '../search/query-context.js';
import type { Step, StreamingStage } from '../spl/command.js';
import { ALL_FIELDS, requiringAll } from '../spl/rows/required-fields.js';
import { numberOf, type Row, textOf, type Value, valuesOf } from '../spl/rows/row.js';
import { chainStages, requiredFieldsOf, startStages } from '../spl/runtime/run.js';
import { MICROS_PER_SECOND } from '../time/calendar.js';
import { removedTextTest } from './removed-text.js';

type Pair = readonly [name: string, value: string];

export class EventEditor {
  private readonly feed: (row: Row) => void;
  private rows: Row[] = [];

  private constructor(
    private readonly context: QueryContext,
    stages: readonly StreamingStage[],
    private readonly makeRow: (event: EventCursor) => Row,
  ) {
    this.feed = chainStages(stages, (row) => this.rows.push(new Map(row)));
  }

  /** The steps must be streaming ones. */
  static async start(context: QueryContext, steps: readonly Step[]): Promise<EventEditor> {
    const stages = await startStages(steps, environmentOf(context));
    return new EventEditor(context, stages, context.fields.rowMaker(requiringAll(requiredFieldsOf(steps, ALL_FIELDS))));
  }

  /** The function returns undefined for an event that the commands drop. */
  forIndex(index: string): (events: Events, i: number) => EditedEvent | undefined {
    return (events, i) => {
      const event = new EventCursor(events, index).moveTo(i);
      const before = this.makeRow(event);
      this.rows = [];
      this.feed(new Map(before));
      const [first, ...others] = this.rows.map((after) => this.eventOf(event, before, after));
      if (others.some((other) => !isSameEvent(first, other)))
        refuse(
          'The query makes several different rows of one event.',
          'Leave out the command that does, such as mvexpand.',
        );
      return first;
    };
  }

  private eventOf(event: EventCursor, before: Row, after: Row): EditedEvent {
    const { events, i, stream } = event;
    const changed = new Set(
      [...before.keys(), ...after.keys()].filter((name) => !isSameValue(before.get(name), after.get(name))),
    );
    mustKeepEssentials(after, changed);
    const text = textOf(after.get('_raw') as Value);
    const hasRemovedText = removedTextTest(event.text, text);
    const [host, source, sourcetype] = STREAM_FIELDS.map((name) => {
      const value = textOf(after.get(name) ?? '');
      if (!changed.has(name) && hasRemovedText(value))
        this.context.warn(
          `Some events' ${name} has text that was taken out of _raw. To hide it, set ${name} with eval too.`,
        );
      return value;
    });
    const isRemoved = (name: string): boolean => changed.has(visibleName(name)) && !after.has(visibleName(name));
    const table =
      stream.table && tableAfter(stream.table, event.text, text, (name) => isRemoved(name) || hasRemovedText(name));
    if (stream.table && !table)
      this.context.warn(
        'Some rows of a table have no columns in the export, since the edit changed their number of cells.',
      );
    const edited: EditedEvent = {
      text: changed.has('_raw')
        ? Buffer.from(text)
        : events.text.subarray(events.offsets[i], events.offsets[i + 1] - 1),
      time: changed.has('_time') ? microsOf(after.get('_time')) : events.times[i],
      stream: { sourceId: stream.sourceId, source, host, sourcetype, table },
    };
    this.mustBeOutOfText(event, edited.text, changed, before, after);
    const fields = indexedFieldsAfter(stream, after, changed).filter(([name, value]) => {
      if (!hasRemovedText(value)) return true;
      this.context.warn(`The field ${name} is left out wherever it has text that was taken out of _raw.`);
      return false;
    });
    return fields.length > 0 ? { ...edited, stream: { ...edited.stream, fields } } : edited;
  }

  /** Most fields are extracted from the text, so changing one leaves its value there unless the text is edited too. */
  private mustBeOutOfText(
    event: EventCursor,
    text: Uint8Array,
    changed: ReadonlySet<string>,
    before: Row,
    after: Row,
  ): void {
    const extracted = [...changed].filter((name) => before.has(name) && !DEFAULT_FIELD_NAMES.includes(name));
    if (extracted.length === 0) return;
    const batch = new EventBatch();
    batch.add(text, 0, text.length, { ...event.stream, fields: undefined });
    const shown = this.makeRow(new EventCursor(batch.seal(), event.index));
    for (const name of extracted) {
      const gone = valuesOf(before.get(name)).filter((value) => !valuesOf(after.get(name)).includes(value));
      if (!valuesOf(shown.get(name)).some((value) => gone.includes(value))) continue;
      refuse(
        `The query ${after.has(name) ? 'changes' : 'removes'} the field ${name}, whose value would still be in the event's text.`,
        'To hide the value, edit _raw too, as with: | rex mode=sed "s/password=\\S+/password=XXX/". Otherwise leave that field as it is, and give any new value another name.',
      );
    }
  }
}

function mustKeepEssentials(after: Row, changed: ReadonlySet<string>): void {
  for (const name of ['_raw', '_time']) {
    if (!after.has(name))
      refuse(`The query removes ${name}, which every event must have.`, `Keep it, or give it another value with eval.`);
  }
  for (const name of ['index', '_line', '_level']) {
    if (!changed.has(name) || !after.has(name)) continue;
    const remedy =
      name === 'index' ? 'Choose the index with "logidx import --index NAME".' : 'Give the new value another name.';
    refuse(`The query changes ${name}, which an export cannot.`, remedy);
  }
  const several = STREAM_FIELDS.find((name) => typeof after.get(name) === 'object');
  if (several) refuse(`The query gives ${several} several values, and an event has one.`, 'Join them with mvjoin.');
}

function microsOf(value: Value | undefined): number {
  const micros = Math.round((numberOf(value) ?? Number.NaN) * MICROS_PER_SECOND);
  if (Number.isSafeInteger(micros)) return micros;
  return refuse(
    'The query gives _time a value that is not a time.',
    'Give it seconds since 1970, or put the text in another field.',
  );
}

/** The indexed fields that the commands left alone, and every field that they set. */
function indexedFieldsAfter({ fields = [] }: Stream, after: Row, changed: ReadonlySet<string>): Pair[] {
  const set = [...changed].filter((name) => !DEFAULT_FIELD_NAMES.includes(name));
  return [
    ...fields.filter(([name]) => !changed.has(visibleName(name))),
    ...set.flatMap((name) => valuesOf(after.get(name)).map((value): Pair => [ownName(name), value])),
  ];
}

/** Undefined if the text no longer fits the table. A hidden column is renamed to its number, as in `field3`. */
function tableAfter(
  table: TableLayout,
  before: string,
  after: string,
  isHidden: (column: string) => boolean,
): TableLayout | undefined {
  const { columns, delimiter } = table;
  if (before !== after && splitCells(before, delimiter).length !== splitCells(after, delimiter).length)
    return undefined;
  return { ...table, columns: columns.map((name, n) => (isHidden(name) ? `field${n + 1}` : name)) };
}

function isSameValue(a: Value | undefined, b: Value | undefined): boolean {
  return a === b || JSON.stringify(valuesOf(a)) === JSON.stringify(valuesOf(b));
}

function isSameEvent(a: EditedEvent, b: EditedEvent): boolean {
  return (
    a.time === b.time && Buffer.compare(a.text, b.text) === 0 && JSON.stringify(a.stream) === JSON.stringify(b.stream)
  );
}

function refuse(message: string, remedy: string): never {
  throw new LogidxError('BAD_QUERY', { message: `${message} Nothing was exported.`, remedy });
}
