/**
 * Reads an `ExportLogsServiceRequest` in JSON. It also takes the spellings of generic protobuf libraries, and keeps a
 * value that is not in OTLP's form as the JSON that was sent.
 */

import { type BodyShape, isObject } from '../records/json-groups.js';
import { Malformed, type Members, member, objectOf, quoted, ValueCounter } from '../records/members.js';
import { nanosFromJson } from '../records/record-time.js';
import { eventOf, LogRecord, scopeLabels, setBytesBody } from './log-record.js';

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;
/** An id of 8 or 16 bytes. */
const BASE64_ID = /^(?:[\w+/-]{11}=|[\w+/-]{22}==)$/;
/** A record's keys, in both spellings. */
const RECORD_KEYS: ReadonlySet<string> = new Set(
  'timeUnixNano observedTimeUnixNano severityNumber severityText eventName traceId spanId body attributes droppedAttributesCount flags'
    .split(' ')
    .flatMap((key) => [key, key.replace(/[A-Z]/g, '_$&').toLowerCase()]),
);
const VALUE_KEY = /^(?:string|bool|int|double|array|kvlist|bytes)(?:Value|_value)$/;

export const JSON_SHAPE: BodyShape = {
  groups: [
    { listKeys: ['resourceLogs', 'resource_logs'] },
    {
      listKeys: ['scopeLogs', 'scope_logs', 'instrumentationLibraryLogs'],
      labelKeys: ['resource'],
      labelsFrom: attributesOf,
    },
    {
      listKeys: ['logRecords', 'log_records', 'logs'],
      labelKeys: ['scope', 'instrumentationLibrary'],
      labelsFrom: (scope) =>
        isObject(scope) ? scopeLabels(textOf(scope.name), textOf(scope.version), attributesOf(scope)) : '',
    },
  ],
  // A member of a map is {"key":"k","value":{"kvlistValue":{"values":[...]}}}.
  overhead: 5,
  eventFrom: (record) => eventOf(recordFrom(record)),
};

function attributesOf(owner: unknown): Members {
  return isObject(owner) ? membersOf(owner.attributes, new ValueCounter(), 1) : '';
}

function recordFrom(given: unknown): LogRecord {
  if (!isObject(given)) throw new Malformed('A log record is not an object.', 'Send {"body":{"stringValue":"..."}}.');
  const values = new ValueCounter();
  const record = new LogRecord(values.topKeys);
  const severity = given.severityNumber ?? given.severity_number;
  record.time = nanosFromJson(given.timeUnixNano ?? given.time_unix_nano);
  record.observedTime = nanosFromJson(given.observedTimeUnixNano ?? given.observed_time_unix_nano);
  record.severityNumber = Number.isInteger(severity) ? (severity as number) : textOf(severity);
  record.severityText = textOf(given.severityText ?? given.severity_text);
  record.eventName = textOf(given.eventName ?? given.event_name);
  record.traceId = idOf(given.traceId ?? given.trace_id);
  record.spanId = idOf(given.spanId ?? given.span_id);
  record.attributes = membersOf(given.attributes, values, 1);
  setBody(record, given.body, values);
  // Unknown keys are ignored beside a body. With no body, they may be all that the record says.
  if (record.line === '' && record.bodyMembers === '') record.bodyMembers = unknownMembersOf(given, values);
  return record;
}

function unknownMembersOf(record: Record<string, unknown>, values: ValueCounter): Members {
  const unknown = Object.entries(record).filter(([key]) => !RECORD_KEYS.has(key));
  return unknown.map(([key, value]) => values.member(key, JSON.stringify(value))).join('');
}

function setBody(record: LogRecord, body: unknown, values: ValueCounter): void {
  const line = isObject(body) ? (body.stringValue ?? body.string_value) : body;
  const bytes = isObject(body) ? (body.bytesValue ?? body.bytes_value) : undefined;
  if (typeof line === 'string') record.line = line;
  else if (typeof bytes === 'string') setBytesBody(record, Buffer.from(bytes, 'base64'));
  else {
    // The members of a body that is a map are at the record's top, as its attributes are.
    const isMap = isObject(body) && (body.kvlistValue ?? body.kvlist_value) !== undefined;
    const json = jsonOf(body, values, isMap ? 0 : 1);
    // An object that is not in OTLP's form is kept as it is.
    if (!isMap && isObject(body)) for (const key of Object.keys(body)) record.keys.push(key);
    if (json !== 'null' && json !== '{}')
      record.bodyMembers = json[0] === '{' ? `,${json.slice(1, -1)}` : member('body', json);
  }
}

function membersOf(pairs: unknown, values: ValueCounter, depth: number): Members {
  if (pairs === undefined || pairs === null) return '';
  if (!Array.isArray(pairs)) return member('attributes', JSON.stringify(pairs));
  let members = '';
  for (const pair of pairs) {
    values.add(depth);
    members += isObject(pair)
      ? values.member(textOf(pair.key), jsonOf(pair.value, values, depth), depth)
      : member('', JSON.stringify(pair));
  }
  return members;
}

/** Converts an `AnyValue` to plain JSON. */
function jsonOf(value: unknown, values: ValueCounter, depth: number): string {
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const plain = value.stringValue ?? value.boolValue ?? value.string_value ?? value.bool_value;
  if (plain !== undefined) return typeof plain === 'string' ? quoted(plain) : JSON.stringify(plain);
  const number = value.intValue ?? value.doubleValue ?? value.int_value ?? value.double_value;
  if (number !== undefined)
    return typeof number === 'string' && JSON_NUMBER.test(number) ? number : JSON.stringify(number);
  const map = value.kvlistValue ?? value.kvlist_value;
  if (isObject(map)) return objectOf(membersOf(map.values, values, depth + 1));
  const array = value.arrayValue ?? value.array_value;
  const items = isObject(array) ? (array.values ?? []) : undefined;
  if (Array.isArray(items)) {
    const itemJson = (item: unknown): string => {
      values.add(depth + 1);
      return jsonOf(item, values, depth + 1);
    };
    return `[${items.map(itemJson).join()}]`;
  }
  // JSON has no NaN or infinity, so JavaScript's exporter sends {"doubleValue":null}.
  const isUnset = Object.entries(value).every(([key, item]) => item === null && VALUE_KEY.test(key));
  return isUnset ? 'null' : JSON.stringify(value.bytesValue ?? value.bytes_value ?? value);
}

function idOf(value: unknown): string {
  const text = textOf(value);
  return text.endsWith('=') && BASE64_ID.test(text) ? Buffer.from(text, 'base64').toString('hex') : text.toLowerCase();
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value);
}
