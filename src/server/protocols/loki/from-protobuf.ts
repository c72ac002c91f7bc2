/** Reads a `PushRequest` in protobuf. The field numbers are those of Loki's `push.proto`. */

import type { Reader } from 'protobufjs/minimal.js';
import { asBuffer } from '../../../base/bytes.js';
import { type Members, quoted, ValueCounter } from '../records/members.js';
import {
  bytesTag,
  readGroup,
  readInt64Text,
  readMessage,
  readNested,
  readRequest,
  varintTag,
} from '../records/protobuf.js';
import type { RecordBatcher, RecordEvent } from '../records/record-batcher.js';
import { eventOf } from './entry.js';
import { parseLabelSet } from './label-set.js';

const ENTRY = { timestamp: bytesTag(1), line: bytesTag(2), metadata: bytesTag(3) };
const TIMESTAMP = { seconds: varintTag(1), nanos: varintTag(2) };
const PAIR = { name: bytesTag(1), value: bytesTag(2) };
const NANOS_PER_SECOND = 1_000_000_000n;

export function readProtobuf(body: Buffer, batcher: RecordBatcher): void {
  const labelsFrom = (bytes: Uint8Array): Members => parseLabelSet(asBuffer(bytes).toString());
  readRequest(body, (stream) => readGroup(stream, batcher, labelsFrom, (entry) => batcher.add(() => eventFrom(entry))));
}

function eventFrom(entry: Uint8Array): RecordEvent {
  const values = new ValueCounter();
  let nanos = 0n;
  let line = '';
  let metadata = '';
  readMessage(entry, (tag, reader) => {
    if (tag === ENTRY.timestamp) nanos = readTimestamp(reader);
    else if (tag === ENTRY.line) line = reader.string();
    else if (tag === ENTRY.metadata) metadata += readPair(reader, values);
    else return false;
    return true;
  });
  return eventOf(nanos, line, { members: metadata, keys: values.topKeys });
}

function readTimestamp(reader: Reader): bigint {
  let seconds = 0n;
  let nanos = 0;
  readNested(reader, (tag) => {
    if (tag === TIMESTAMP.seconds) seconds = BigInt(readInt64Text(reader));
    else if (tag === TIMESTAMP.nanos) nanos = reader.int32();
    else return false;
    return true;
  });
  return seconds * NANOS_PER_SECOND + BigInt(nanos);
}

function readPair(reader: Reader, values: ValueCounter): Members {
  values.add();
  let name = '';
  let value = '';
  readNested(reader, (tag) => {
    if (tag === PAIR.name) name = reader.string();
    else if (tag === PAIR.value) value = reader.string();
    else return false;
    return true;
  });
  return values.member(name, quoted(value));
}
