/** Reads an `ExportLogsServiceRequest` in protobuf. The field numbers are those of OpenTelemetry's `logs.proto`. */

import type { Reader } from 'protobufjs/minimal.js';
import { asBuffer } from '../../../base/bytes.js';
import { type Members, member, objectOf, quoted, ValueCounter } from '../records/members.js';
import {
  bytesTag,
  fixed64Tag,
  readFixed64,
  readGroup,
  readInt64Text,
  readMessage,
  readNested,
  readRequest,
  varintTag,
} from '../records/protobuf.js';
import type { RecordBatcher } from '../records/record-batcher.js';
import { eventOf, LogRecord, scopeLabels, setBytesBody } from './log-record.js';

const RECORD = {
  time: fixed64Tag(1),
  severityNumber: varintTag(2),
  severityText: bytesTag(3),
  body: bytesTag(5),
  attributes: bytesTag(6),
  traceId: bytesTag(9),
  spanId: bytesTag(10),
  observedTime: fixed64Tag(11),
  eventName: bytesTag(12),
};
const VALUE = {
  string: bytesTag(1),
  bool: varintTag(2),
  int: varintTag(3),
  double: fixed64Tag(4),
  array: bytesTag(5),
  map: bytesTag(6),
  bytes: bytesTag(7),
};
const SCOPE = { name: bytesTag(1), version: bytesTag(2), attributes: bytesTag(3) };
const PAIR = { key: bytesTag(1), value: bytesTag(2) };
/** The items of an array or a map, and a resource's attributes. */
const ITEM = bytesTag(1);

export function readProtobuf(body: Buffer, batcher: RecordBatcher): void {
  readRequest(body, (resourceLogs) =>
    readGroup(resourceLogs, batcher, resourceFrom, (scopeLogs) =>
      readGroup(scopeLogs, batcher, scopeFrom, (record) => batcher.add(() => eventOf(recordFrom(record)))),
    ),
  );
}

function resourceFrom(bytes: Uint8Array): Members {
  const values = new ValueCounter();
  let attributes = '';
  readMessage(bytes, (tag, reader) => {
    if (tag === ITEM) attributes += readPair(reader, values, 1);
    return tag === ITEM;
  });
  return attributes;
}

function scopeFrom(bytes: Uint8Array): Members {
  const values = new ValueCounter();
  let [name, version, attributes] = ['', '', ''];
  readMessage(bytes, (tag, reader) => {
    if (tag === SCOPE.name) name = reader.string();
    else if (tag === SCOPE.version) version = reader.string();
    else if (tag === SCOPE.attributes) attributes += readPair(reader, values, 1);
    else return false;
    return true;
  });
  return scopeLabels(name, version, attributes);
}

function recordFrom(bytes: Uint8Array): LogRecord {
  const values = new ValueCounter();
  const record = new LogRecord(values.topKeys);
  readMessage(bytes, (tag, reader) => {
    if (tag === RECORD.attributes) record.attributes += readPair(reader, values, 1);
    else if (tag === RECORD.time) record.time = readFixed64(reader);
    else if (tag === RECORD.body) readBody(reader, values, record);
    else if (tag === RECORD.observedTime) record.observedTime = readFixed64(reader);
    else if (tag === RECORD.severityNumber) record.severityNumber = reader.int32();
    else if (tag === RECORD.severityText) record.severityText = reader.string();
    else if (tag === RECORD.traceId) record.traceId = asBuffer(reader.bytes()).toString('hex');
    else if (tag === RECORD.spanId) record.spanId = asBuffer(reader.bytes()).toString('hex');
    else if (tag === RECORD.eventName) record.eventName = reader.string();
    else return false;
    return true;
  });
  return record;
}

function readBody(reader: Reader, values: ValueCounter, record: LogRecord): void {
  readNested(reader, (tag) => {
    if (tag === VALUE.string) record.line = reader.string();
    else if (tag === VALUE.bytes) setBytesBody(record, asBuffer(reader.bytes()));
    else if (tag === VALUE.map) record.bodyMembers = readMap(reader, values, 1);
    else {
      const json = readChoice(tag, reader, values, 1);
      if (json === undefined) return false;
      record.bodyMembers = member('body', json);
    }
    return true;
  });
}

function readPair(reader: Reader, values: ValueCounter, depth: number): Members {
  values.add(depth);
  let key = '';
  let json = 'null';
  readNested(reader, (tag) => {
    if (tag === PAIR.key) key = reader.string();
    else if (tag === PAIR.value) json = readValue(reader, values, depth);
    else return false;
    return true;
  });
  return values.member(key, json, depth);
}

function readValue(reader: Reader, values: ValueCounter, depth: number): string {
  let json = 'null';
  readNested(reader, (tag) => {
    const chosen = readChoice(tag, reader, values, depth);
    json = chosen ?? json;
    return chosen !== undefined;
  });
  return json;
}

/** Reads whichever field an `AnyValue` has, as JSON. Undefined for an unknown one. */
function readChoice(tag: number, reader: Reader, values: ValueCounter, depth: number): string | undefined {
  if (tag === VALUE.string) return quoted(reader.string());
  if (tag === VALUE.int) return readInt64Text(reader);
  if (tag === VALUE.bool) return String(reader.bool());
  if (tag === VALUE.bytes) return `"${asBuffer(reader.bytes()).toString('base64')}"`;
  if (tag === VALUE.map) return objectOf(readMap(reader, values, depth + 1));
  if (tag === VALUE.array) return readArray(reader, values, depth + 1);
  if (tag !== VALUE.double) return undefined;
  const number = reader.double();
  return Number.isFinite(number) ? String(number) : `"${number}"`;
}

function readMap(reader: Reader, values: ValueCounter, depth: number): Members {
  let members = '';
  readNested(reader, (tag) => {
    if (tag === ITEM) members += readPair(reader, values, depth);
    return tag === ITEM;
  });
  return members;
}

function readArray(reader: Reader, values: ValueCounter, depth: number): string {
  const items: string[] = [];
  readNested(reader, (tag) => {
    if (tag !== ITEM) return false;
    values.add(depth);
    return items.push(readValue(reader, values, depth));
  });
  return `[${items.join()}]`;
}
