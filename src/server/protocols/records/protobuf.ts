/**
 * Reads protobuf a field at a time. Decoding a whole request from a schema would let one bad record fail all, and a
 * small body fill the memory with empty messages.
 */

import protobuf, { type Reader } from 'protobufjs/minimal.js';
import { reasonOf } from '../../../base/errors.js';
import { HttpError } from '../../http-error.js';
import { Malformed, type Members } from './members.js';
import type { RecordBatcher } from './record-batcher.js';

/** A field's tag is its number and its wire type. */
export const varintTag = (field: number): number => field * 8;
export const fixed64Tag = (field: number): number => field * 8 + 1;
export const bytesTag = (field: number): number => field * 8 + 2;

const [FIRST, SECOND] = [1, 2].map(bytesTag);

/** Reads the value of the field that has this tag. Returns false, having read nothing, for an unknown field. */
type FieldReader = (tag: number, reader: Reader) => unknown;

/** Reads a message that fills `bytes`. */
export function readMessage(bytes: Uint8Array, readField: FieldReader): void {
  try {
    readFields(protobuf.Reader.create(bytes), readField);
  } catch (error) {
    if (error instanceof HttpError) throw error;
    throw new Malformed(`The protobuf is malformed (${reasonOf(error)}).`, 'Check the Content-Type and the URL.');
  }
}

/** Reads a message that is the value of a field. */
export function readNested(reader: Reader, readField: FieldReader): void {
  const outerEnd = reader.len;
  const size = reader.size();
  if (size > outerEnd - reader.pos) throw new RangeError('a message runs past the end of the one around it');
  reader.len = reader.pos + size;
  readFields(reader, readField);
  reader.len = outerEnd;
}

/** Both protocols' requests are a list of groups in field 1. */
export function readRequest(body: Uint8Array, readItem: (bytes: Uint8Array) => void): void {
  readMessage(body, (tag, reader) => tag === FIRST && readItem(reader.bytes()));
}

/** Each of their groups has its labels in field 1, which may come last, and its items in field 2. */
export function readGroup(
  group: Uint8Array,
  batcher: RecordBatcher,
  labelsFrom: (bytes: Uint8Array) => Members,
  readItem: (bytes: Uint8Array) => void,
): void {
  let labels: Uint8Array | undefined;
  readMessage(group, (tag, reader) => {
    if (tag !== FIRST) return false;
    labels = reader.bytes();
    return true;
  });
  batcher.group(
    () => (labels ? labelsFrom(labels) : ''),
    () => readMessage(group, (tag, reader) => tag === SECOND && readItem(reader.bytes())),
  );
}

export function readFixed64(reader: Reader): bigint {
  const low = reader.fixed32();
  return (BigInt(reader.fixed32()) << 32n) | BigInt(low);
}

/** The library's 64-bit integers are objects, whose text is exact. */
export function readInt64Text(reader: Reader): string {
  return String(reader.int64());
}

function readFields(reader: Reader, readField: FieldReader): void {
  while (reader.pos < reader.len) {
    const tag = reader.tag();
    if (tag < 8) throw new RangeError('a field has the number 0');
    if (readField(tag, reader) === false) reader.skipType(tag & 7);
  }
  if (reader.pos > reader.len) throw new RangeError('a number runs past the end of its message');
}
