/** Says what is stored for OpenTelemetry's records and resources, whichever encoding they came in. */

import { isUtf8 } from 'node:buffer';
import { type Members, member, objectOf, quoted } from '../records/members.js';
import { type RecordEvent, withoutLineEnd } from '../records/record-batcher.js';
import { type Nanos, recordTime } from '../records/record-time.js';
import { firstLabel, type LabelRules, type Labels, type StreamNames } from '../records/router.js';

/** As in protobuf, a part that is absent is zero or empty. */
export class LogRecord {
  time: Nanos = 0n;
  observedTime: Nanos = 0n;
  /** In JSON it may be the name of the enum's value. */
  severityNumber: number | string = 0;
  severityText = '';
  eventName = '';
  /** The ids are in hexadecimal. */
  traceId = '';
  spanId = '';
  /** The body, if it is text. */
  line = '';
  /** The body's members if it is a map, and otherwise any other value as the member `body`. */
  bodyMembers: Members = '';
  attributes: Members = '';

  /** `keys` are those of the attributes and of the body's members. */
  constructor(readonly keys: string[]) {}
}

export const LABEL_RULES: LabelRules = { namesOf: streamNamesOf, prefixes: ['resource.', 'scope.'] };

const NO_ID = /^0*$/;

/**
 * A record that has only a body is stored as that. Any other becomes one flat object, with OTLP's own keys first. By
 * the first of them `formats/json/records.ts` knows it for a record, and reads its body as a line.
 */
export function eventOf(record: LogRecord): RecordEvent {
  const { severityNumber, severityText, eventName, traceId, spanId, bodyMembers } = record;
  const [timeKey, nanos] =
    record.time === 0n && record.observedTime !== 0n
      ? ['observedTimeUnixNano', record.observedTime]
      : ['timeUnixNano', record.time];
  const { time, invalidTime } = recordTime(nanos);
  const line = withoutLineEnd(record.line);
  const before =
    (severityNumber
      ? `,"severityNumber":${typeof severityNumber === 'number' ? severityNumber : quoted(severityNumber)}`
      : '') +
    (severityText && `,"severityText":${quoted(severityText)}`) +
    (eventName && `,"eventName":${quoted(eventName)}`);
  const after = idMember('traceId', traceId) + idMember('spanId', spanId) + record.attributes + (invalidTime ?? '');
  const own = { members: bodyMembers + record.attributes, keys: record.keys };
  if (before === '' && after === '') return { text: bodyMembers ? objectOf(bodyMembers) : line, own, time };
  const body = bodyMembers || (line && `,"body":${quoted(line)}`);
  return { text: `{"${timeKey}":"${invalidTime ? 0 : nanos}"${before}${body}${after}}`, own, time, invalidTime };
}

/** A body of bytes is usually a line that the shipper did not decode. */
export function setBytesBody(record: LogRecord, bytes: Buffer): void {
  if (isUtf8(bytes)) record.line = bytes.toString();
  else record.bodyMembers = member('body', `"${bytes.toString('base64')}"`);
}

export function scopeLabels(name: string, version: string, attributes: Members): Members {
  const named = (key: string, value: string): Members => value && member(key, quoted(value));
  return named('scope.name', name) + named('scope.version', version) + attributes;
}

/** The `com.splunk` attributes are those that the Collector's own exporter to Splunk obeys. */
function streamNamesOf(labels: Labels): StreamNames {
  return {
    index: firstLabel(labels, 'com.splunk.index'),
    host: firstLabel(labels, 'host.name', 'k8s.node.name'),
    source: firstLabel(labels, 'com.splunk.source', 'service.name'),
    sourcetype: firstLabel(labels, 'com.splunk.sourcetype'),
    fields: labels,
  };
}

function idMember(key: string, id: string): Members {
  return id === '' || NO_ID.test(id) ? '' : `,"${key}":${quoted(id)}`;
}
