/** Makes the event that `collect` stores for a row. */

import { LogidxError } from '../../../base/errors.js';
import { formatBytes, formatCount } from '../../../base/text.js';
import { MAX_EVENT_BYTES } from '../../../event/limits.js';
import type { NewEvent } from '../../../event/new-events.js';
import { thisMachine } from '../../../fields/computed-fields.js';
import { DEFAULT_FIELD_NAMES } from '../../../fields/event-fields.js';
import { SourceFormats } from '../../../formats/source-formats.js';
import { MICROS_PER_SECOND } from '../../../time/calendar.js';
import { isInTimeRange } from '../../../time/event-range.js';
import { strftime } from '../../../time/strftime.js';
import type { Environment } from '../../command.js';
import { nominalRange } from '../../context.js';
import { type Row, textOf } from '../../rows/row.js';
import { visibleFields } from '../../runtime/search-text.js';
import { microsOf } from '../../stats/span.js';
import { type Field, fieldsIn, type IndexedField, pairsEvent, unlike } from './pairs.js';

/** A key of the lexicon has 16 bits for its length, and a character can take three bytes. */
export const MAX_INDEXED_LENGTH = 16_000;
const MAX_LABEL_LENGTH = 4096;

const LABELS = ['host', 'source', 'sourcetype'] as const;

export interface EventOptions {
  readonly host?: string;
  readonly source?: string;
  readonly sourcetype?: string;
  readonly marker?: string;
  readonly addtime?: boolean;
  readonly addinfo?: boolean;
  readonly timeformat?: string;
  readonly output_format?: 'raw' | 'hec';
}

export class EventMaker {
  private readonly isHec: boolean;
  /** The time of a row that has none. */
  private readonly usualTime: number;
  private readonly info: readonly Field[];
  private readonly marked: readonly Field[];
  private formats = new SourceFormats({});

  constructor(
    private readonly options: EventOptions,
    private readonly environment: Environment,
  ) {
    const { range, now } = environment;
    const { earliest, latest } = nominalRange(range);
    this.isHec = options.output_format === 'hec';
    this.usualTime = isInTimeRange(earliest) ? earliest : now;
    const times = Object.entries({ info_min_time: earliest, info_max_time: latest, info_search_time: now });
    this.info = times
      .filter(([, micros]) => Number.isFinite(micros) && (options.addinfo ?? !this.isHec))
      .map(([name, micros]) => [name, (micros / MICROS_PER_SECOND).toFixed(3)]);
    this.marked = [...fieldsIn(options.marker ?? '', this.formats)];
  }

  eventOf(row: Row): NewEvent {
    const time = this.timeOf(row);
    const [host, source, sourcetype] = this.labelsOf(row);
    if (this.formats.sourcetype !== sourcetype) this.formats = new SourceFormats({ sourcetype });
    const raw = textOf(row.get('_raw') ?? '');
    const { text, indexed } = raw.trim() === '' ? this.ofFields(row, time) : this.ofText(row, raw);
    checkSizes(text, indexed);
    const zone = Math.trunc(this.environment.zone.offsetAt(Math.floor(time / MICROS_PER_SECOND)) / 60);
    return { text, time, zone, labels: { source, host, sourcetype, ...(indexed.length > 0 && { fields: indexed }) } };
  }

  private timeOf(row: Row): number {
    const given = row.get('_time');
    const micros = given === undefined ? this.usualTime : microsOf(given);
    if (micros !== undefined && isInTimeRange(micros)) return micros;
    return refuse(
      `a row's _time is "${String(given).slice(0, 40)}"`,
      'It must be seconds since 1970, in a year from 1940 to 2199. strptime() makes that of a text.',
    );
  }

  private labelsOf(row: Row): string[] {
    const usual = { host: thisMachine(), source: 'collect', sourcetype: 'stash' };
    return LABELS.map((name) => {
      const own = this.isHec ? row.get(name) : undefined;
      const label = this.options[name] || (own !== undefined && textOf(own)) || usual[name];
      if (label.length <= MAX_LABEL_LENGTH) return label;
      return refuse(`a ${name} has more than ${formatCount(MAX_LABEL_LENGTH)} characters`, 'Shorten it.');
    });
  }

  private ofText(row: Row, raw: string): { text: string; indexed: IndexedField[] } {
    const { marker } = this.options;
    const text = marker ? `${raw}, ${marker}` : raw;
    const own = this.isHec ? visibleFields(row).filter(([name]) => !DEFAULT_FIELD_NAMES.includes(name)) : [];
    // The log's own text could outrank the marker's pairs, or hide them in an open quote.
    const fields = [...new Map([...own, ...this.marked])];
    return { text, indexed: fields.length > 0 ? unlike(fieldsIn(text, this.formats), fields) : [] };
  }

  private ofFields(row: Row, time: number): { text: string; indexed: IndexedField[] } {
    const { addtime = true, timeformat = '%m/%d/%Y %H:%M:%S %z', marker = '' } = this.options;
    const own = visibleFields(row)
      .filter(([name]) => !(this.isHec && LABELS.some((label) => label === name)))
      .map(([name, value]): Field => [storedName(name, row), value]);
    const fields = [...this.info.filter(([name]) => !row.has(name)), ...own];
    // An event cannot be empty.
    const head = addtime || fields.length === 0 ? strftime(timeformat, time, this.environment.zone) : '';
    return pairsEvent(fields, { head, tail: marker }, this.formats);
  }
}

/** The new event has a host, source, source type and index of its own, so the row's get Splunk's prefix. */
function storedName(name: string, row: Row): string {
  if (!DEFAULT_FIELD_NAMES.includes(name)) return name;
  let stored = `orig_${name}`;
  while (row.has(stored)) stored = `orig_${stored}`;
  return stored;
}

function checkSizes(text: string, indexed: readonly IndexedField[]): void {
  let bytes = Buffer.byteLength(text);
  for (const [name, value] of indexed) {
    bytes += name.length + value.length;
    if (name === '' || name.includes('\0')) refuse("a field's name is empty or has a NUL", 'Rename the field.');
    if (name.length + value.length > MAX_INDEXED_LENGTH) {
      refuse(
        `the field "${name.slice(0, 60)}" must be indexed to be kept as it is, and has more than ${formatCount(MAX_INDEXED_LENGTH)} characters`,
        'Shorten it with substr(), or store the row as JSON by putting tojson before collect.',
      );
    }
  }
  if (bytes > MAX_EVENT_BYTES)
    refuse(`a row has more than ${formatBytes(MAX_EVENT_BYTES)}`, 'Keep fewer or shorter fields.');
}

function refuse(cause: string, remedy: string): never {
  throw new LogidxError('BAD_INPUT', { message: `collect stored nothing, because ${cause}.`, remedy });
}
