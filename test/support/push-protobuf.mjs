// Encodes OTLP's and Loki's requests from their schemas. The server reads them with no schema, so this shares no code.

import { snappyCompress } from 'hysnappy';
import protobuf from 'protobufjs';

const { root } = protobuf.parse(`
  syntax = "proto3";
  message Export { repeated ResourceLogs resource_logs = 1; }
  message ResourceLogs { Resource resource = 1; repeated ScopeLogs scope_logs = 2; string schema_url = 3; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeLogs { Scope scope = 1; repeated LogRecord log_records = 2; }
  message Scope { string name = 1; string version = 2; repeated KeyValue attributes = 3; }
  message LogRecord {
    fixed64 time_unix_nano = 1; int32 severity_number = 2; string severity_text = 3; AnyValue body = 5;
    repeated KeyValue attributes = 6; fixed32 flags = 8; bytes trace_id = 9; bytes span_id = 10;
    fixed64 observed_time_unix_nano = 11; string event_name = 12;
  }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue {
    oneof value {
      string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
      ArrayValue array_value = 5; KeyValueList kvlist_value = 6; bytes bytes_value = 7;
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }
  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected_log_records = 1; string error_message = 2; }
  message Status { int32 code = 1; string message = 2; }

  message Push { repeated Stream streams = 1; }
  message Stream { string labels = 1; repeated Entry entries = 2; }
  message Entry { Timestamp timestamp = 1; string line = 2; repeated Pair metadata = 3; }
  message Timestamp { int64 seconds = 1; int32 nanos = 2; }
  message Pair { string name = 1; string value = 2; }
`);

export function encode(name, object) {
  const type = root.lookupType(name);
  return Buffer.from(type.encode(type.fromObject(object)).finish());
}

export function decode(name, bytes) {
  const type = root.lookupType(name);
  return type.toObject(type.decode(bytes), { longs: String });
}

/** Takes a request in OTLP's JSON form, whose ids are hexadecimal. */
export function otlpProtobuf({ resourceLogs }) {
  const bytes = (id) => id && Buffer.from(id, 'hex');
  const record = (given) => ({ ...given, traceId: bytes(given.traceId), spanId: bytes(given.spanId) });
  const scope = (given) => ({ ...given, logRecords: given.logRecords.map(record) });
  return encode('Export', {
    resourceLogs: resourceLogs.map((given) => ({ ...given, scopeLogs: given.scopeLogs.map(scope) })),
  });
}

/** Takes a push in Loki's JSON form. A stream's labels may be their text already. */
export function lokiProtobuf({ streams }) {
  const label = ([name, value]) => `${name}=${JSON.stringify(value)}`;
  const entry = ([nanos, line, metadata = {}]) => ({
    timestamp: { seconds: nanos.slice(0, -9) || '0', nanos: Number(nanos.slice(-9)) },
    line,
    metadata: Object.entries(metadata).map(([name, value]) => ({ name, value })),
  });
  const stream = ({ stream: labels, values }) => ({
    labels: typeof labels === 'string' ? labels : `{${Object.entries(labels).map(label).join(', ')}}`,
    entries: values.map(entry),
  });
  return Buffer.from(snappyCompress(encode('Push', { streams: streams.map(stream) })));
}

/** A field that holds these bytes, with which a test can build what no encoder would. */
export function field(number, ...parts) {
  return Buffer.from(
    protobuf.Writer.create()
      .uint32(number * 8 + 2)
      .bytes(Buffer.concat(parts))
      .finish(),
  );
}

/** Plain values as OTLP's attributes. A bigint is an integer, and a number is a double. */
export function attributesOf(values) {
  return Object.entries(values).map(([key, value]) => ({ key, value: anyValueOf(value) }));
}

export function anyValueOf(value) {
  if (typeof value === 'string') return { stringValue: value };
  if (typeof value === 'boolean') return { boolValue: value };
  if (typeof value === 'bigint') return { intValue: String(value) };
  if (typeof value === 'number') return { doubleValue: value };
  if (value === null) return {};
  if (Buffer.isBuffer(value)) return { bytesValue: value.toString('base64') };
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValueOf) } };
  return { kvlistValue: { values: attributesOf(value) } };
}
