/** Events as HEC's envelopes, one a line. */

import { type Stream, UNSTAMPED } from '../../events/events.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import { TIME_RANGE } from '../limits.js';

/** What only a logidx server reads comes last in an envelope, from this on. Within a string, the quotes would be escaped. */
const OWN_MEMBERS = ',"logidx_source":';

/** Envelopes are made as Latin-1 strings, a character for each byte, so that text that is not UTF-8 passes unchanged. */
export const BYTES = 'latin1';

export class EnvelopeMaker {
  private readonly parts = new WeakMap<Stream, readonly [names: string, origin: string]>();

  constructor(private readonly index: string | undefined) {}

  make(text: string, micros: number, zone: number, line: number, stream: Stream): string {
    const [names, origin] = this.parts.get(stream) ?? this.partsOf(stream);
    // A time that the server would refuse would hold up all that comes after it.
    const seconds = Math.min(Math.max(micros / MICROS_PER_SECOND, TIME_RANGE[0]), TIME_RANGE[1]);
    const ending = zone === UNSTAMPED ? '' : `,"logidx_zone":${zone}`;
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

export function forSplunk(envelopes: string): string {
  return envelopes
    .split('\n')
    .map((line) => line && `${line.slice(0, line.lastIndexOf(OWN_MEMBERS))}}`)
    .join('\n');
}
