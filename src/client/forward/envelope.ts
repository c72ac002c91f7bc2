/** Events as HEC's envelopes, one a line. */

import { printable } from '../../base/text.js';
import { NO_TIMESTAMP, type Stream, type TableLayout } from '../../event/events.js';
import { visibleName } from '../../fields/event-fields.js';
import { allCells } from '../../formats/csv/cells.js';
import type { FieldValue } from '../../formats/extractor.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import { TIME_RANGE } from '../../time/event-range.js';

/** What only a logidx server reads comes last in an envelope, from this on. Within a string, the quotes would be escaped. */
const OWN_MEMBERS = ',"logidx_source":';

const EXCERPT_LENGTH = 80;

/** Envelopes are made as Latin-1 strings, a character for each byte, so that text that is not UTF-8 passes unchanged. */
export const BYTES = 'latin1';

export class EnvelopeMaker {
  private readonly parts = new WeakMap<Stream, readonly [names: string, origin: string]>();

  constructor(private readonly index: string | undefined) {}

  make(text: string, micros: number, zone: number, line: number, stream: Stream): string {
    const [names, origin] = this.parts.get(stream) ?? this.partsOf(stream);
    // The server would give a time outside its range that of the event's arrival.
    const seconds = Math.min(Math.max(micros / MICROS_PER_SECOND, TIME_RANGE[0]), TIME_RANGE[1]);
    const ending = zone === NO_TIMESTAMP ? '' : `,"logidx_zone":${zone}`;
    return `{"time":${seconds},${names},"event":${JSON.stringify(text)}${OWN_MEMBERS}${origin},"logidx_line":${line}${ending}}\n`;
  }

  private partsOf(stream: Stream): readonly [string, string] {
    const { sourceId: id, host, source, sourcetype, table, fields } = stream;
    const valuesOf = (name: string): string[] =>
      (fields ?? []).filter((field) => field[0] === name).map((field) => field[1]);
    const byName =
      fields &&
      Object.fromEntries(fields.map(([name, value]) => [name, valuesOf(name).length > 1 ? valuesOf(name) : value]));
    const json = (value: object): string => Buffer.from(JSON.stringify(value)).toString(BYTES);
    const parts = [
      json({ host, source, sourcetype, index: this.index, fields: byName }).slice(1, -1),
      json({ id, table }),
    ] as const;
    this.parts.set(stream, parts);
    return parts;
  }
}

/** An envelope's members, with its text as UTF-8 again. */
interface Envelope {
  readonly event: string;
  readonly source: string;
  readonly fields?: Record<string, FieldValue>;
  readonly logidx_source: { readonly table?: TableLayout };
  readonly logidx_line: number;
}

const parsed = (line: string): Envelope => JSON.parse(Buffer.from(line, BYTES).toString());

/** Each with its line feed. */
export function linesOf(envelopes: string): string[] {
  return envelopes.split(/(?<=\n)/);
}

/** Splunk is not sent a table's header, so a row's cells go as indexed fields, as Splunk's own forwarder sends them. */
export function forSplunk(envelopes: string): string {
  return envelopes
    .split('\n')
    .map((line) => {
      if (line === '') return line;
      const own = line.lastIndexOf(OWN_MEMBERS);
      if (!line.includes('"table":', own)) return `${line.slice(0, own)}}`;
      const { event, fields = {}, logidx_source: origin } = parsed(line);
      const named = new Map(Object.entries(fields));
      allCells(event, origin.table as TableLayout, (column, cell) => {
        const name = visibleName(column);
        const before = named.get(name);
        named.set(name, before === undefined ? cell : [before, cell].flat());
      });
      const text = line.lastIndexOf(',"event":"', own);
      const names = line.slice(0, text).split(',"fields":{')[0];
      const cells = Buffer.from(JSON.stringify(Object.fromEntries(named))).toString(BYTES);
      return `${names},"fields":${cells}${line.slice(text, own)}}`;
    })
    .join('\n');
}

/** Says which event it is, for a person. */
export function describeEnvelope(line: string): string {
  const { event, source, logidx_line: number } = parsed(line);
  const excerpt = JSON.stringify(event.slice(0, EXCERPT_LENGTH) + (event.length > EXCERPT_LENGTH ? '…' : ''));
  return printable(`the event at line ${number} of ${source}, ${excerpt}`);
}
