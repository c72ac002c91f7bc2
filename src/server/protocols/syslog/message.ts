/** Makes events of syslog messages. Each is kept whole, with the time and host that its header gives. */

import { NO_TIMESTAMP } from '../../../event/events.js';
import { RECEIVED } from '../../../formats/syslog/grammar.js';
import { yearByAge } from '../../../formats/timestamps/clock.js';
import { MICROS_PER_SECOND, nowMicros } from '../../../time/calendar.js';
import { isInTimeRange } from '../../../time/event-range.js';
import { TimeFormat } from '../../../time/time-format.js';
import { ABSENT, Timestamp } from '../../../time/timestamp.js';
import type { Zone } from '../../../time/zone.js';
import type { Batch } from '../../intake/batch.js';
import { BatchMaker, type Destination } from '../../intake/batch-maker.js';

const HEADER_BYTES = 320;
const TIME_FORMATS = RECEIVED.timeFormats.map((text) => new TimeFormat(text));
const timestamp = new Timestamp();

export interface SyslogSettings {
  readonly index: string;
  readonly source: string;
  /** The zone of timestamps that name none. */
  readonly zone: Zone;
}

export class SyslogBatch {
  private readonly maker = new BatchMaker();
  private readonly byHost = new Map<string, Destination>();

  constructor(private readonly settings: SyslogSettings) {}

  /** `peer` is the host of a message that names none. */
  add(message: Buffer, peer: string): void {
    const { index, source } = this.settings;
    let end = message.length;
    while (end > 0 && message[end - 1] <= 0x20) end--;
    if (end === 0) return;
    const { host = peer, time, zone } = readHeader(message, this.settings.zone);
    const destination =
      this.byHost.get(host) ?? this.maker.destination(index, { sourceId: '', source, host, sourcetype: 'syslog' });
    this.byHost.set(host, destination);
    this.maker.addCopy(destination, message.subarray(0, end), time, zone);
  }

  /** Returns undefined if there were no messages. */
  finish(): Batch | undefined {
    return this.maker.batches()[0];
  }
}

function readHeader(message: Buffer, localZone: Zone): { host?: string; time: number; zone: number } {
  const now = nowMicros();
  const header = message.toString('latin1', 0, HEADER_BYTES);
  const timeAt = (RECEIVED.beforeTime.exec(header) as RegExpExecArray)[0].length;
  const hostAfter = (at: number): string | undefined => RECEIVED.host.exec(header.slice(at))?.[1];
  if (!TIME_FORMATS.some((format) => format.read(timestamp, message, timeAt, header.length))) {
    // RFC 5424 lets a message have a dash for its time.
    const host = header.endsWith('>1 -', timeAt + 1) ? hostAfter(timeAt + 1) : undefined;
    return { host, time: now, zone: NO_TIMESTAMP };
  }
  const wallSeconds = timestamp.wallSeconds(timestamp.year === ABSENT ? yearByAge(timestamp, now) : timestamp.year);
  const time = timestamp.moment(wallSeconds, localZone);
  const host = hostAfter(timestamp.at);
  if (!isInTimeRange(time)) return { host, time: now, zone: NO_TIMESTAMP };
  return { host, time, zone: Math.round((wallSeconds - Math.floor(time / MICROS_PER_SECOND)) / 60) };
}
