/** Reads posted text with the readers of files: the same formats, line breaking and timestamps. */

import type { StreamLabels } from '../../../event/events.js';
import { detect } from '../../../formats/detect.js';
import type { ParserState } from '../../../formats/reader.js';
import { createParser, READERS, sourcetypeOf } from '../../../formats/readers.js';
import type { ParserContext } from '../../../formats/source.js';
import { Clock } from '../../../formats/timestamps/clock.js';
import { SAMPLE_BYTES } from '../../../ingest/read/source-reader.js';
import type { Settings } from '../../../ingest/settings.js';
import { nowMicros } from '../../../time/calendar.js';
import { zoneNamed } from '../../../time/zone.js';
import type { BatchMaker, Destination } from '../../intake/batch-maker.js';
import { type Defaults, indexDenial } from '../../intake/defaults.js';
import { HecError } from './status.js';

const UNINDENTED_LINE = '^\\S';
/** Detection takes far longer than reading a time, so one request may run it only this many times. */
const MAX_DETECTIONS = 16;

function contextOf({ tz }: Settings): ParserContext {
  return { zone: zoneNamed(tz), modified: nowMicros(), notify: () => {} };
}

function formatOf(text: Buffer, settings: Settings, { modified }: ParserContext): ParserState {
  return detect({ ...settings, name: '', head: text.subarray(0, SAMPLE_BYTES), probes: [], modified }).state;
}

export function readRaw(body: Buffer, defaults: Defaults, settings: Settings, maker: BatchMaker): void {
  const { index, source } = defaults;
  const error = indexDenial(index, defaults);
  if (error) throw new HecError('incorrectIndex', error);
  const context = contextOf(settings);
  const named = defaults.sourcetype ?? settings.sourcetype;
  let state = formatOf(body, settings, context);
  // A request may be the middle of a table, whose first row must not be lost as a header.
  if (READERS.get(state.format)?.typesWithHeader?.includes(named ?? '') === false)
    state = formatOf(body, { ...settings, lineBreaker: UNINDENTED_LINE }, context);
  const sourcetype = named ?? sourcetypeOf(state);

  const destinations = new Map<StreamLabels, Destination>();
  const destinationOf = (labels: StreamLabels): Destination => {
    const { table, fields } = labels;
    const host = defaults.host ?? settings.host ?? labels.host ?? defaults.peer;
    const destination = maker.destination(index, { sourceId: '', source, host, sourcetype, table, fields });
    destinations.set(labels, destination);
    return destination;
  };
  createParser(state, context).read(body, true, {
    add(bytes, start, end, time, zone, _line, labels) {
      const destination = destinations.get(labels) ?? destinationOf(labels);
      maker.addCopy(destination, bytes.subarray(start, end), defaults.time ?? time, zone);
    },
  });
}

/** Finds the timestamps in the events of one request, for `auto_extract_timestamp` or a `time` that is a date. */
export class TimeFinder {
  private readonly clocks: Clock[] = [];
  private readonly context: ParserContext;
  private detections = 0;

  constructor(private readonly settings: Settings) {
    this.context = contextOf(settings);
  }

  find(text: Buffer): Pick<Clock, 'time' | 'zone'> | undefined {
    const reads = (clock: Clock): boolean => clock.read(text, 0, text.length);
    const known = this.clocks.find(reads);
    if (known || this.detections++ >= MAX_DETECTIONS) return known;
    const clock = new Clock(formatOf(text, this.settings, this.context).timing, this.context);
    if (!clock.hasPlace || !reads(clock)) return undefined;
    this.clocks.push(clock);
    return clock;
  }
}
